package io.boardpool.coordinator.membership;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.budget.SpentPermits;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker's place in the pool. */
public final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Script JOIN = Script.load("membership/join");
    private static final Script BEAT = Script.load("membership/beat");
    private static final Duration LEAST_SILENCE = Duration.ofSeconds(5);

    private final BoardRedis redis;
    private final WorkerIdentity member;
    private final RateLimitConfig rateLimits;
    private final SetupWarnings setup;
    private List<String> warned = List.of();
    private boolean joinedBefore;

    public Membership(BoardRedis redis, WorkerIdentity member, RateLimitConfig rateLimits) {
        this.redis = redis;
        this.member = member;
        this.rateLimits = rateLimits;
        this.setup = new SetupWarnings(redis, member.board(), silence());
    }

    /**
     * Returns the pool's epoch, after starting a new one if Redis does not hold what {@code memory} says.
     *
     * @throws JoinRefusedException if the server, the data's format or the board is the wrong one
     */
    public String join(Checkpoint memory) {
        return join(memory, false);
    }

    /** As {@link #join}, for a command that only wants some permits: a board that it tries does not become the pool's. */
    public String joinWithoutBinding(Checkpoint checkpoint) {
        return join(checkpoint, true);
    }

    public String visit(Checkpoint memory) {
        return join(memory, true);
    }

    private String join(Checkpoint memory, boolean guest) {
        RedisServerInfo facts = RedisServerInfo.read(redis);
        facts.objection().ifPresent(objection -> {
            throw new JoinRefusedException(objection);
        });
        ScriptArgs args = new ScriptArgs()
                .with("board", member.board())
                .with("guest", guest)
                .with("rejoining", joinedBefore)
                .with("silence", silence())
                .with("wait", member.waitOnColdStart())
                .with("durable", member.durable())
                .with("nonce", UUID.randomUUID().toString().substring(0, 6))
                .with("timeout", rateLimits.requestTimeout())
                .with("window", rateLimits.window())
                .with("waited_out", SpentPermits.LONGEST_WAITED_OUT)
                // A guest does not restore the permits that are on disk.
                .with("counted", memory.counted() && !guest);
        memory.addTo(args);
        ScriptReply reply = redis.runUnjoined(JOIN, args);
        Fields fields = reply.fields();
        if (reply.is("other_format")) {
            throw otherFormat(redis, fields.text("format"));
        }
        if (reply.is("other_board")) {
            throw new JoinRefusedException("--board is " + member.board() + ", but the pool '" + redis.name()
                    + "' follows " + Text.printable(fields.text("board"), 200) + ". Use that URL, or another --name.");
        }
        if (!guest && !facts.warnings().equals(warned)) {
            warned = facts.warnings();
            warned.forEach(LOG::warn);
        }
        joinedBefore = true;
        if (fields.has("resumed") && !guest) {
            LOG.info("Redis has restarted with all that this worker remembers, so the pool goes on.");
        }
        if (fields.has("lost")) {
            LOG.warn(
                    "{}. Nothing is sent for {}, until any forgotten request has left the board's window.",
                    fields.text("lost"),
                    Durations.format(fields.millis("quarantine")));
        }
        return fields.text("epoch");
    }

    /** Shows this worker as alive, and returns what it should remember. */
    public Heartbeat beat() {
        String epoch = redis.epoch();
        ScriptReply reply = redis.run(
                BEAT,
                new ScriptArgs()
                        .with("worker", member.id())
                        .with("version", member.version())
                        .with("silence", silence())
                        .with("waited_out", SpentPermits.LONGEST_WAITED_OUT)
                        .with("warning", setup.text().isEmpty() ? null : setup.text())
                        .with("get", rateLimits.gets())
                        .with("post", rateLimits.posts())
                        .with("window", rateLimits.window()));
        Fields fields = reply.fields();
        Checkpoint memory = Checkpoint.of(
                epoch, fields, rows(reply, "hold").stream().map(Hold::of).toList());
        setup.update(rows(reply, "worker"), fields.text("twin"), memory.writtenMs());
        return new Heartbeat(memory, epoch + "/" + fields.text("secrets"), fields.text("activity"));
    }

    private static List<Fields> rows(ScriptReply reply, String kind) {
        return reply.rows().stream().filter(row -> row.text("row").equals(kind)).toList();
    }

    private Duration silence() {
        return Durations.max(member.lease(), LEAST_SILENCE);
    }

    /**
     * For commands that do not join.
     *
     * @throws JoinRefusedException if the pool's data is of a format that this version does not know
     */
    public static void checkFormat(BoardRedis redis) {
        String format = redis.call(commands -> commands.hget(redis.key(Key.META), "format"));
        if (format != null && !format.equals(Key.FORMAT)) {
            throw otherFormat(redis, format);
        }
    }

    private static JoinRefusedException otherFormat(BoardRedis redis, String format) {
        return new JoinRefusedException(
                "The pool '" + redis.name() + "' holds data of format " + Text.printable(format, 20)
                        + ", and this boardpool knows format " + Key.FORMAT + ". Upgrade boardpool.");
    }

    public void leave() {
        redis.call(commands -> commands.zrem(redis.key(Key.WORKERS), member.id())
                + commands.hdel(redis.key(Key.VERSIONS), member.id())
                + commands.hdel(redis.key(Key.WORKER_LIMITS), member.id()));
    }

    /** Whether a restart of Redis is trusted unless a worker remembers a write that it lacks. */
    public boolean trustsRestarts() {
        return member.durable();
    }
}
