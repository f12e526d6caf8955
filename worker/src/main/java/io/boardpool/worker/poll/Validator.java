package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.board.HttpDates;
import io.boardpool.worker.board.Outcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.type.TypeReference;

/** What a conditional request for one page needs, and what that page said, since a 304 does not repeat it. */
record Validator(long offset, String etag, String lastModified, ScanPage page) {

    static Validator of(long offset, Outcome.Answered answer, ScanPage page) {
        // Last-Modified counts whole seconds, so it would hide a second change within the present one.
        boolean settled = HttpDates.parse(answer.header("last-modified"))
                .filter(modified -> answer.date().map(modified::isBefore).orElse(true))
                .isPresent();
        return new Validator(offset, answer.header("etag"), settled ? answer.header("last-modified") : "", page);
    }

    Map<String, String> conditions() {
        Map<String, String> conditions =
                new HashMap<>(Map.of("If-None-Match", etag, "If-Modified-Since", lastModified));
        conditions.values().removeIf(String::isEmpty);
        return conditions;
    }

    /** Whether there are validators, and both lists would ask for their pages on the same conditions. */
    static boolean areAlike(List<Validator> some, List<Validator> others) {
        return !some.isEmpty()
                && some.stream()
                        .map(Validator::conditions)
                        .toList()
                        .equals(others.stream().map(Validator::conditions).toList());
    }

    static String toJson(List<Validator> validators) {
        return validators.isEmpty() ? "" : Json.write(validators);
    }

    /** Damaged validators are as good as none: the read is then unconditional. */
    static List<Validator> fromJson(String json) {
        try {
            List<Validator> all = json.isEmpty() ? null : Json.MAPPER.readValue(json, new TypeReference<>() {});
            return all != null && all.stream().allMatch(Validator::isWhole) ? all : List.of();
        } catch (JacksonException e) {
            return List.of();
        }
    }

    private static boolean isWhole(@Nullable Validator read) {
        return read != null
                && Stream.of(read.etag, read.lastModified, read.page).allMatch(Objects::nonNull)
                && Stream.of(read.page.updatedAt(), read.page.fields()).allMatch(Objects::nonNull);
    }
}
