package io.boardpool.coordinator.feed;

import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.GroupTask.Missed.Cause;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.RedisConnection;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One member of a consumer group. It holds one piece of work at a time, for as long as its lease is renewed. Every
 * call is safe to repeat. Only {@link #renewLease} may come from a second thread.
 */
public final class GroupMember {
    /** How often a group tries an event before it sets it aside. */
    public static final int ATTEMPTS = 5;

    private static final Script TAKE = Script.load("feed/group_take");
    private static final Script REPORT = Script.load("feed/group_report");

    private final BoardRedis redis;
    private final String group;
    private final String id = ProcessHandle.current().pid() + "-" + UUID.randomUUID();
    private final Duration lease;

    // What this member last saw of the group, from which it can create the group again if Redis loses it.
    private Position position;
    private @Nullable String creationId;

    /** The group starts after {@code from} if it does not exist yet. */
    public GroupMember(BoardRedis redis, String group, Position from, Duration lease) {
        this.redis = redis;
        this.group = group;
        this.position = from;
        this.lease = lease;
    }

    /** Does not wait. The same work comes again until it is reported as done. */
    public GroupTask take() {
        ScriptArgs args = args().with("from_epoch", position.epoch())
                .with("from_seq", position.seq())
                .with("from_id", position.streamId())
                .with("known_founded", creationId);
        ScriptReply reply = redis.run(TAKE, args);
        Fields group = reply.fields();
        if (reply.verdict().equals("other_format")) {
            return new GroupTask.OtherFormat(group.required("format"));
        }
        GroupTask task = switch (reply.verdict()) {
            case "event" -> event(reply.rows().get(0), false);
            case "aside" -> event(reply.rows().get(0), true);
            case "gap" ->
                new GroupTask.Missed(Cause.valueOf(group.required("gap").toUpperCase(Locale.ROOT)));
            case "blocked" -> new GroupTask.Blocked();
            case "idle" -> new GroupTask.Idle();
            default -> throw reply.unexpected();
        };
        position = new Position(group.textOr("epoch", ""), group.numberOr("seq", 0), group.required("id"));
        creationId = group.required("founded");
        return task;
    }

    private static GroupTask event(Fields row, boolean setAside) {
        String entry = row.required("entry");
        return new GroupTask.Event(entry, row.requiredNumber("attempt"), setAside, () -> Feed.change(entry, row));
    }

    /** Waits until the stream has an entry that the group has not had. The connection must be the caller's own. */
    public void awaitEntry(RedisConnection connection, Duration timeout) {
        new Feed(redis).awaitEntry(connection, position.streamId(), timeout);
    }

    public void done(GroupTask.Event event) {
        report("done", args().with("entry", event.entry()));
    }

    /** Uses up the event's attempt. The member keeps the event. */
    public void failed(GroupTask.Event event, String reason) {
        report(
                "failed",
                args().with("entry", event.entry())
                        .with("attempt", event.attempt())
                        .with("reason", reason));
    }

    public void gapDone() {
        report("gap_done", args());
    }

    public void renewLease() {
        report("alive", args());
    }

    /** Lets another member take over at once whatever this one holds. */
    public void leave() {
        report("leaving", args());
    }

    private void report(String report, ScriptArgs args) {
        redis.run(REPORT, args.with("report", report)).expect("recorded");
    }

    private ScriptArgs args() {
        return new ScriptArgs()
                .with("group", group)
                .with("member", id)
                .with("lease", lease)
                .with("attempts", ATTEMPTS);
    }
}
