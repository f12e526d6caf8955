package io.boardpool.coordinator.feed;

import io.boardpool.common.Position;
import io.boardpool.coordinator.redis.Fields;

/**
 * How far the feed has come.
 *
 * @param position the last event; its {@code seq} is 0 until this epoch has its baseline
 * @param revision counts the batches that changed the items, with or without events
 * @param silentRevision the last revision that changed the items in a way that the events do not describe
 */
public record FeedHead(Position position, long revision, long silentRevision) {

    /** Reads the {@code feed} hash, which is empty until the first batch of an epoch. */
    static FeedHead of(Fields feed) {
        return new FeedHead(
                new Position(feed.textOr("epoch", ""), feed.numberOr("seq", 0), feed.textOr("last_id", "0-0")),
                feed.numberOr("revision", 0),
                feed.numberOr("silent_revision", 0));
    }

    public boolean hasBaseline() {
        return position.seq() > 0;
    }
}
