package io.boardpool.coordinator.feed;

import io.boardpool.common.Position;

/**
 * How far the feed has come.
 *
 * @param position the last event; its {@code seq} is 0 until this epoch has its baseline
 * @param revision counts the batches that changed the items, with or without events
 * @param silentRevision the last revision that changed the items in a way that the events do not tell
 */
public record FeedHead(Position position, long revision, long silentRevision) {

    public boolean hasBaseline() {
        return position.seq() > 0;
    }
}
