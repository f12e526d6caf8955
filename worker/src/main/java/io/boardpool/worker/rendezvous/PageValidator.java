package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.board.HttpDates;
import io.boardpool.worker.board.Outcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What a conditional request for one page needs, and what that page said, since a 304 does not repeat it. */
record PageValidator(long offset, String etag, String lastModified, ListingPage page) {

    static PageValidator of(long offset, Outcome.Answered answer, ListingPage page) {
        // Last-Modified counts whole seconds, so it would hide a second change within the present one.
        boolean settled = HttpDates.parse(answer.header("last-modified"))
                .filter(modified -> answer.date().map(modified::isBefore).orElse(true))
                .isPresent();
        return new PageValidator(offset, answer.header("etag"), settled ? answer.header("last-modified") : "", page);
    }

    Map<String, String> conditions() {
        Map<String, String> conditions =
                new HashMap<>(Map.of("If-None-Match", etag, "If-Modified-Since", lastModified));
        conditions.values().removeIf(String::isEmpty);
        return conditions;
    }

    /** Damaged validators count as none: the read is then unconditional. */
    static List<PageValidator> fromJson(String json) {
        return Json.readList(json, PageValidator.class, PageValidator::isComplete);
    }

    private static boolean isComplete(PageValidator read) {
        return Stream.of(read.etag, read.lastModified, read.page).allMatch(Objects::nonNull)
                && Stream.of(read.page.updatedAt(), read.page.fields()).allMatch(Objects::nonNull);
    }
}
