package io.boardpool.coordinator.feed;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.election.NotLeaderException;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The leader's side of the feed. Every call throws {@link NotLeaderException} once the term is over. */
public record FeedWriter(BoardRedis redis, Duration retention) {
    private static final Script POLL = Script.load("feed/poll");
    private static final Script PUBLISH = Script.load("feed/publish");

    public PollState load(Term term) {
        return update(term, new PollUpdate());
    }

    /** Returns the state after the update. */
    public PollState update(Term term, PollUpdate update) {
        ScriptArgs args = new ScriptArgs();
        update.fields().forEach(args::add);
        ScriptReply reply = term.run(redis, POLL, args).expect("state");
        List<Fields> rows = reply.rows();
        return PollState.of(term, rows.get(0), reply.fields(), rows.subList(1, rows.size()), redis.ticker());
    }

    /** Changes the fields of that state's section, and returns the section's state after it. */
    public PollState updateSection(PollState state, PollUpdate update) {
        return update(state.term(), update.in(state.section()))
                .sections(List.of(state.section()))
                .get(0);
    }

    /** Returns the new head, or nothing if the feed was not at {@code expected} and so nothing was written. */
    public Optional<FeedHead> publish(Term term, FeedHead expected, PublishBatch batch) {
        ScriptArgs args = new ScriptArgs()
                .with("seq", expected.position().seq())
                .with("revision", expected.revision())
                .with("retention", retention)
                .with("baseline", batch.baseline())
                .with("poll_fields", batch.pollFields().size());
        batch.pollFields().forEach(args::add);
        for (ItemEdit edit : batch.edits()) {
            StoredItem stored = edit.stored();
            Item item = stored.item();
            args.add(stored.field(), edit.type() == ChangeType.REMOVED ? "" : stored.toJson());
            args.add(
                    edit.announced() ? edit.type().word() : edit.shown() ? "" : "-",
                    item.kind().collection(),
                    item.id(),
                    item.parent());
            args.add(item.agent(), item.threadAgent(), edit.announced() ? item.data() : "");
            JsonCodec.commonFields(item).values().forEach(value -> args.add(edit.announced() ? value : ""));
        }
        ScriptReply reply = term.run(redis, PUBLISH, args);
        return reply.either("published", "conflict") ? Optional.of(FeedHead.of(reply.fields())) : Optional.empty();
    }
}
