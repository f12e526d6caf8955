package io.boardpool.worker.post;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.PollView;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.coordinator.outbox.PostsInDoubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Doubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.EqualPost;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.worker.loop.RepeatingTask;
import io.boardpool.worker.poll.UnstoredRecords;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Settles posts in doubt by looking for them in the board as last read. */
public record ReadBack(WriteProfile profile, PostsInDoubt doubts, Feed feed, RepeatingTask task) {
    /** Whether an item came after a post was submitted. */
    public enum Age {
        NEW,
        OLD,
        UNCLEAR
    }

    /**
     * What a matcher has to go by.
     *
     * @param notBefore the earliest time, by the board's clock, at which the post can have been made
     * @param view what is known of the reads of the post's section
     * @param ageOnStream when the pool first saw an item; it reads the stream of changes
     */
    public record Search(
            Doubt doubt,
            FilledPost post,
            Instant notBefore,
            PollView view,
            Function<Item, Age> ageOnStream,
            Supplier<List<EqualPost>> equalPosts) {

        public StoredCopy copy() {
            return view.copy();
        }

        /** Whether the post may be one of the records that a read could not store. */
        public boolean mayBeAmong(UnstoredRecords records, ItemKind kind, String thread) {
            boolean isNew = Timestamps.parse(records.madeAt() + "Z")
                    .map(made -> !made.isBefore(notBefore))
                    .orElse(records.sinceMs() >= doubt.post().submitted().toEpochMilli());
            return isNew && records.mayBe(kind, thread);
        }
    }

    /** Looks for one post. It is shown every stored item that it wants, and then asked what it found. */
    public interface Matcher {
        /** Sees only an item's collection, ids and authors. */
        default boolean wants(Item head) {
            return false;
        }

        /** May also be shown items that it does not want. */
        default void consider(Item item) {}

        Evidence evidence();

        static Matcher inconclusive(String why) {
            return () -> Evidence.inconclusive(why);
        }
    }

    /** {@code clockOffset} is how far the board's clock is ahead of Redis's, at the least. */
    public void settleSome(Duration clockOffset) {
        PollView view = doubts.pollView();
        Map<Doubt, Matcher> matchers = new LinkedHashMap<>();
        for (Doubt doubt : doubts.ready()) {
            matchers.put(doubt, matcherFor(doubt, view, clockOffset));
        }
        feed.forEachItem(
                head -> {
                    task.progressed();
                    return matchers.values().stream().anyMatch(matcher -> matcher.wants(head));
                },
                item -> matchers.values().forEach(matcher -> matcher.consider(item)));
        // One at a time, so that each post knows which items the earlier ones have taken.
        matchers.forEach((doubt, matcher) -> doubts.resolve(doubt, matcher.evidence()));
    }

    private Matcher matcherFor(Doubt doubt, PollView view, Duration clockOffset) {
        FilledPost post;
        try {
            post = FilledPost.of(profile, doubt.post(), accountOf(doubt));
        } catch (IllegalArgumentException e) {
            return Matcher.inconclusive(String.valueOf(e.getMessage()));
        }
        Instant submitted = doubt.post().submitted();
        Search search = new Search(
                doubt,
                post,
                // The board may write its times without fractions.
                submitted.plus(clockOffset).truncatedTo(ChronoUnit.SECONDS),
                view.section(post.section().name()),
                item -> ageOnStream(submitted, item),
                () -> doubts.equalPosts(doubt));
        return post.write()
                .map(write -> write.readBack().apply(search))
                .orElseGet(() -> Matcher.inconclusive("the pool does not know where this route writes"));
    }

    /** Redis has no account for an attempt that it lost, or that a worker of release 0.1.0 made. */
    private String accountOf(Doubt doubt) {
        String shared = profile.board().account();
        if (!doubt.account().isEmpty()) {
            return doubt.account();
        }
        return doubt.hasSecret() || shared.isEmpty() ? doubt.post().agent() : shared;
    }

    /** An item is old only if the stream has every event since that time, and none of them can have brought it. */
    private Age ageOnStream(Instant since, Item item) {
        long nowMs = doubts.pollView().nowMs();
        Position at = feed.positionAgo(Duration.ofMillis(Math.max(0, nowMs - since.toEpochMilli())));
        boolean complete = feed.positionAgo(Duration.ofMillis(nowMs)).seq() < at.seq();
        while (true) {
            task.progressed();
            Optional<List<Change>> batch = feed.after(at);
            if (batch.isEmpty() || batch.get().isEmpty()) {
                return complete && batch.isPresent() ? Age.OLD : Age.UNCLEAR;
            }
            for (Change change : batch.get()) {
                Item changed = change.item();
                if (changed != null
                        && changed.kind() == item.kind()
                        && changed.id().equals(item.id())) {
                    if (change.type() == ChangeType.ADDED) {
                        return Age.NEW;
                    }
                    // Without a time, the reader may have taken a new item for one that came back into its window.
                    complete &= !item.created().isEmpty();
                }
                at = change.position();
            }
        }
    }
}
