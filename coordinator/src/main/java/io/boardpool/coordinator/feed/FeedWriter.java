package io.boardpool.coordinator.feed;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The leader's side of the feed. Every call throws {@link DeposedException} once the term is over. */
public final class FeedWriter {
    private static final Script POLL = Script.load("feed/poll");
    private static final Script PUBLISH = Script.load("feed/publish");

    private final BoardRedis redis;
    private final Duration retention;

    public FeedWriter(BoardRedis redis, Duration retention) {
        this.redis = redis;
        this.retention = retention;
    }

    /** Sets fields of {@code poll}, where an empty value deletes one, and returns the state after that. */
    public PollState note(Term term, Map<String, String> notes) {
        ScriptArgs args = new ScriptArgs();
        notes.forEach((name, value) -> args.add(name, value));
        ScriptReply reply = term.run(redis, POLL, args);
        return new PollState(
                reply.rows().get(0),
                reply.fields(),
                redis.ticker(),
                redis.ticker().nanos());
    }

    /** Returns the new head, or nothing if the feed was not at {@code expected} and so nothing was written. */
    public Optional<FeedHead> publish(Term term, FeedHead expected, PublishBatch batch) {
        ScriptArgs args = new ScriptArgs()
                .with("seq", expected.position().seq())
                .with("revision", expected.revision())
                .with("retention", retention)
                .with("baseline", batch.baseline())
                .with("notes", batch.notes().size());
        batch.notes().forEach((name, value) -> args.add(name, value));
        for (ItemEdit edit : batch.edits()) {
            StoredItem stored = edit.stored();
            Item item = stored.item();
            args.add(stored.field(), edit.type() == ChangeType.REMOVED ? "" : stored.toJson());
            args.add(edit.announced() ? edit.type().word() : "", item.kind().collection(), item.id(), item.parent());
            args.add(item.agent(), item.threadAgent(), edit.announced() ? item.data() : "");
        }
        ScriptReply reply = term.run(redis, PUBLISH, args);
        return reply.is("conflict") ? Optional.empty() : Optional.of(Feed.head(reply.fields()));
    }
}
