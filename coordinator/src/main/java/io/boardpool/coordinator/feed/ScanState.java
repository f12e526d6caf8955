package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;

/**
 * An unfinished scan.
 *
 * @param steps how many of them {@link SavedScans} has; 0 if there is no scan to go on with
 * @param progress for people, or empty
 * @param again whether a complete read was asked for after it began
 * @param forPost whether it has to show a post that no read of the news can
 */
public record ScanState(long steps, String progress, boolean again, boolean forPost) {
    ScanState(Fields poll) {
        // A leader of release 0.1.0 knows no steps, but deletes retry_read_ms when it has read the board itself.
        this(
                poll.has("retry_read_ms") ? poll.numberOr("scan_steps", 0) : 0,
                poll.textOr("scan_progress", ""),
                poll.has("scan_again"),
                poll.has("scan_for_post"));
    }

    public PollUpdate begin(boolean showsPost) {
        return end().clear("scan_again").set("scan_for_post", showsPost || forPost ? "1" : "");
    }

    /** Takes over a request for a complete read, which this scan began too early to serve. */
    public PollUpdate postponeForcedRead() {
        return new PollUpdate().clear("force_read").set("scan_again", 1);
    }

    public PollUpdate show(String newProgress) {
        return new PollUpdate().set("scan_progress", newProgress);
    }

    public PollUpdate complete() {
        return end().clear("scan_again", "scan_for_post");
    }

    PollUpdate saved(int count) {
        return new PollUpdate().set("scan_steps", count);
    }

    PollUpdate end() {
        return new PollUpdate().clear("scan_steps", "scan_progress");
    }
}
