package io.boardpool.worker.poll;

import io.boardpool.worker.board.HttpDates;
import io.boardpool.worker.board.Outcome;
import java.util.HashMap;
import java.util.Map;

/** What a conditional request for a page needs. Either may be empty. */
public record Validator(String etag, String lastModified) {
    public static Validator of(Outcome.Answered answer) {
        // Last-Modified counts whole seconds, so it would hide a second change within the present one.
        boolean settled = HttpDates.parse(answer.header("last-modified"))
                .filter(modified -> answer.date().map(modified::isBefore).orElse(true))
                .isPresent();
        return new Validator(answer.header("etag"), settled ? answer.header("last-modified") : "");
    }

    public Map<String, String> conditions() {
        Map<String, String> conditions =
                new HashMap<>(Map.of("If-None-Match", etag, "If-Modified-Since", lastModified));
        conditions.values().removeIf(String::isEmpty);
        return conditions;
    }
}
