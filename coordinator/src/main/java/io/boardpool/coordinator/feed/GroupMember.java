package io.boardpool.coordinator.feed;

import io.boardpool.common.Position;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisConnection;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import io.lettuce.core.XReadArgs;
import java.time.Duration;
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

    // What this member last saw of the group, from which it can found the group again.
    private Position position;
    private @Nullable String founded;

    /** The group starts after {@code from} if it does not exist yet. */
    public GroupMember(BoardRedis redis, String group, Position from, Duration lease) {
        this.redis = redis;
        this.group = group;
        this.position = from;
        this.lease = lease;
    }

    /** Does not wait. The same work comes again until it is reported as done. */
    public GroupTask take() {
        ScriptReply reply = redis.run(
                TAKE,
                args().with("from_epoch", position.epoch())
                        .with("from_seq", position.seq())
                        .with("from_id", position.streamId())
                        .with("founded", founded));
        Fields cursor = reply.fields();
        if (reply.is("other_format")) {
            return new GroupTask.OtherFormat(cursor.text("format"));
        }
        position = new Position(cursor.text("epoch"), cursor.number("seq"), cursor.text("id"));
        founded = cursor.text("founded");
        return switch (reply.verdict()) {
            case "event", "aside" -> new GroupTask.Event(reply.rows().get(0), reply.is("aside"));
            case "gap" -> new GroupTask.Missed(cursor.text("gap"));
            case "blocked" -> new GroupTask.Blocked();
            default -> new GroupTask.Idle();
        };
    }

    /** Waits until the stream has grown past the group, at most so long. The link must be the caller's own. */
    @SuppressWarnings("unchecked") // Lettuce takes its offsets as generic varargs.
    public void awaitEntry(RedisConnection link, Duration longest) {
        redis.call(
                link,
                commands -> commands.xread(
                        XReadArgs.Builder.block(longest).count(1),
                        XReadArgs.StreamOffset.from(redis.key(Key.CHANGES), position.streamId())));
    }

    public void done(GroupTask.Event event) {
        redis.run(REPORT, says("done").with("entry", event.entry()));
    }

    /** Uses up the event's attempt. The member keeps the event. */
    public void failed(GroupTask.Event event, String reason) {
        redis.run(
                REPORT,
                says("failed")
                        .with("entry", event.entry())
                        .with("attempt", event.attempt())
                        .with("reason", reason));
    }

    public void gapDone() {
        redis.run(REPORT, says("gap_done"));
    }

    public void renewLease() {
        redis.run(REPORT, says("alive"));
    }

    /** Hands on at once whatever the member holds. */
    public void leave() {
        redis.run(REPORT, says("leaving"));
    }

    private ScriptArgs says(String word) {
        return args().with("says", word);
    }

    private ScriptArgs args() {
        return new ScriptArgs()
                .with("group", group)
                .with("member", id)
                .with("lease", lease)
                .with("attempts", ATTEMPTS);
    }
}
