package io.boardpool.worker.post;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.PostsInDoubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Doubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.worker.loop.RepeatingTask;
import io.boardpool.worker.poll.UnstoredRecords;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Settles posts in doubt by looking for them in the board as last read. */
public record ReadBack(WriteProfile profile, PostsInDoubt doubts, Feed feed, RepeatingTask task) {
    /**
     * What a matcher has to go by.
     *
     * @param notBefore the earliest time, by the board's clock, at which the post can have been made
     * @param unstored the records that the last read could not store
     * @param addedLater whether the pool first saw an item after the post was submitted; it reads the stream of changes
     */
    public record Search(Doubt doubt, Instant notBefore, List<UnstoredRecords> unstored, Predicate<Item> addedLater) {}

    /** Looks for one post. It is shown every stored item, and then asked what it found. */
    public interface Matcher {
        default void consider(Item item) {}

        Evidence evidence();

        static Matcher inconclusive(String why) {
            return () -> new Evidence(Finding.INCONCLUSIVE, why);
        }
    }

    /** {@code clockOffset} is how far the board's clock is ahead of Redis's, at the least. */
    public void settleSome(Duration clockOffset) {
        List<UnstoredRecords> unstored = UnstoredRecords.in(doubts.pollView().copy());
        Map<Doubt, Matcher> matchers = new LinkedHashMap<>();
        for (Doubt doubt : doubts.ready()) {
            Instant submitted = doubt.post().submitted();
            // The board may write its times without fractions.
            Instant notBefore = submitted.plus(clockOffset).truncatedTo(ChronoUnit.SECONDS);
            Search search = new Search(doubt, notBefore, unstored, item -> wasAddedSince(submitted, item));
            matchers.put(doubt, profile.writeAt(doubt.post().path()).readBack().apply(search));
        }
        feed.forEachItem(stored -> {
            task.progressed();
            matchers.values().forEach(matcher -> matcher.consider(stored.item()));
        });
        matchers.forEach((doubt, matcher) -> doubts.resolve(doubt, matcher.evidence()));
    }

    private boolean wasAddedSince(Instant since, Item item) {
        long agoMs = Math.max(0, doubts.pollView().nowMs() - since.toEpochMilli());
        Position at = feed.positionAgo(Duration.ofMillis(agoMs));
        while (true) {
            task.progressed();
            List<Change> batch = feed.after(at).orElse(List.of());
            if (batch.isEmpty()) {
                return false;
            }
            if (batch.stream().anyMatch(change -> adds(change, item))) {
                return true;
            }
            at = batch.get(batch.size() - 1).position();
        }
    }

    private static boolean adds(Change change, Item item) {
        Item added = change.item();
        return change.type() == ChangeType.ADDED
                && added != null
                && added.kind() == item.kind()
                && added.id().equals(item.id());
    }
}
