package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.Optional;

/**
 * What the leader knows about the stored items. A time that is unknown is 0, and a text is empty.
 *
 * @param completeReadMs the items have all that happened before this: when the last complete read began, less its age
 * @param lastSuccessMs when a read of any length last worked
 * @param clockOffsetMs the least that the board's clock was ahead of Redis's at the last complete read
 * @param updatedAt when the board last changed, in its own words
 * @param boardFields the other fields of page one as JSON, with which the proxy answers in the board's shape
 * @param paged whether the board answers in pages
 * @param validators those of each page, as JSON
 * @param noValidatorsUntilMs set when the board changed and its validators did not
 * @param freshness how new the stored pages are, as JSON
 * @param oddWarning the malformed records of the last complete read, in words
 * @param unstored those of them that could not be stored, as JSON
 */
public record StoredCopy(
        long completeReadMs,
        long lastSuccessMs,
        Optional<Long> clockOffsetMs,
        String updatedAt,
        String boardFields,
        boolean paged,
        String validators,
        long noValidatorsUntilMs,
        String freshness,
        String oddWarning,
        String unstored) {

    public StoredCopy(Fields poll) {
        this(
                poll.optionalNumber("complete_read_ms").orElse(0L),
                poll.optionalNumber("last_success_ms").orElse(0L),
                poll.optionalNumber("clock_offset"),
                poll.optional("updated_at").orElse(""),
                poll.optional("board_fields").orElse(""),
                poll.has("paged"),
                poll.optional("validators").orElse(""),
                poll.optionalNumber("no_validators_until_ms").orElse(0L),
                poll.optional("freshness").orElse(""),
                poll.optional("odd_warning").orElse(""),
                poll.optional("unread").orElse(""));
    }

    /** Whether the items show all that had happened on the board by that time. */
    public boolean shows(long timeMs) {
        return timeMs <= completeReadMs;
    }
}
