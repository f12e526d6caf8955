package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.Validator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What a conditional request for one page needs, and what that page said, since a 304 does not repeat it. */
record PageValidator(long offset, String etag, String lastModified, ListingPage page) {

    static PageValidator of(long offset, Outcome.Answered answer, ListingPage page) {
        Validator validator = Validator.of(answer);
        return new PageValidator(offset, validator.etag(), validator.lastModified(), page);
    }

    Map<String, String> conditions() {
        return new Validator(etag, lastModified).conditions();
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
