package io.boardpool.coordinator.feed;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Reply;
import io.boardpool.coordinator.redis.Script;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The leader's side of the feed. Every call throws {@link DeposedException} once the term is over. */
public final class FeedWriter {
    private static final Script POLL = Script.load("feed/poll");
    private static final Script PUBLISH = Script.load("feed/publish");

    private final Redis redis;
    private final Duration retention;

    public FeedWriter(Redis redis, Duration retention) {
        this.redis = redis;
        this.retention = retention;
    }

    /** Sets fields of {@code poll}, where an empty value deletes one, and returns the state after that. */
    public PollState note(Term term, Map<String, String> notes) {
        Args args = new Args();
        notes.forEach((name, value) -> args.add(name, value));
        Reply reply = term.run(redis, POLL, args);
        return new PollState(reply.rows().get(0), reply.fields(), System.nanoTime());
    }

    /** Returns the new head, or nothing if the feed was not at {@code expected} and so nothing was written. */
    public Optional<Head> publish(Term term, Head expected, Batch batch) {
        Args args = new Args()
                .with("seq", expected.position().seq())
                .with("revision", expected.revision())
                .with("retention", retention)
                .with("baseline", batch.baseline())
                .with("notes", batch.notes().size());
        batch.notes().forEach((name, value) -> args.add(name, value));
        for (Edit edit : batch.edits()) {
            StoredItem stored = edit.stored();
            Item item = stored.item();
            args.add(stored.field(), edit.type() == ChangeType.REMOVED ? "" : stored.toJson());
            args.add(edit.announced() ? edit.type().word() : "", item.kind().collection(), item.id(), item.parent());
            args.add(item.agent(), item.threadAgent(), edit.announced() ? item.data() : "");
        }
        Reply reply = term.run(redis, PUBLISH, args);
        return reply.is("conflict") ? Optional.empty() : Optional.of(Feed.head(reply.fields()));
    }
}
