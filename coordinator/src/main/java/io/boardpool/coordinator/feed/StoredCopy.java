package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.Optional;

/**
 * What the leader knows about the stored items. A time that is unknown is 0, and a text is empty.
 *
 * @param completeReadMs the items have all that happened before this: when the last complete read began, less its age
 * @param postsShownMs the items have all of the pool's own posts up to this time, by a read of the news
 * @param pages how many the last complete read took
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
        long postsShownMs,
        long pages,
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
                poll.numberOr("complete_read_ms", 0),
                poll.numberOr("posts_shown_ms", 0),
                poll.numberOr("pages", 0),
                poll.numberOr("last_success_ms", 0),
                poll.optionalNumber("clock_offset"),
                poll.textOr("updated_at", ""),
                poll.textOr("board_fields", ""),
                poll.has("paged"),
                poll.textOr("validators", ""),
                poll.numberOr("no_validators_until_ms", 0),
                poll.textOr("freshness", ""),
                poll.textOr("odd_warning", ""),
                poll.textOr("unread", ""));
    }

    /** Whether the items show the posts that the pool had sent by that time. */
    public boolean shows(long timeMs) {
        return timeMs <= Math.max(completeReadMs, postsShownMs);
    }

    public PollUpdate showPostsThrough(long ms) {
        return new PollUpdate().set("posts_shown_ms", ms > 0 ? ms : "");
    }

    public PollUpdate succeedAt(long ms) {
        return new PollUpdate().set("last_success_ms", ms);
    }

    /** The time never moves back, and is never 0, which means that there was no complete read. */
    public PollUpdate completeAt(long ms) {
        return new PollUpdate().set("complete_read_ms", Math.max(Math.max(1, ms), completeReadMs));
    }

    public PollUpdate setUpdatedAt(String time) {
        return new PollUpdate().set("updated_at", time);
    }

    public PollUpdate setBoard(String fields, boolean isPaged) {
        return new PollUpdate().set("board_fields", fields).set("paged", isPaged ? "true" : "");
    }

    public PollUpdate setPages(int count) {
        return new PollUpdate().set("pages", count);
    }

    public PollUpdate setClockOffset(long ms) {
        return new PollUpdate().set("clock_offset", ms);
    }

    public PollUpdate setValidators(String json) {
        return new PollUpdate().set("validators", json);
    }

    public PollUpdate suspendValidators(long untilMs) {
        return new PollUpdate().set("no_validators_until_ms", untilMs);
    }

    public PollUpdate setFreshness(String json) {
        return new PollUpdate().set("freshness", json);
    }

    public PollUpdate setMalformed(String warning, String unstoredJson) {
        return new PollUpdate().set("odd_warning", warning).set("unread", unstoredJson);
    }
}
