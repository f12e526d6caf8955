package io.boardpool.coordinator.membership;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.budget.SpentPermits;
import io.boardpool.coordinator.membership.SetupWarnings.WorkerLimits;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import io.boardpool.coordinator.redis.WrongSchemeException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins one worker to a board's pool, and sends its heartbeats. */
public final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Script JOIN = Script.load("membership/join");
    private static final Script HEARTBEAT = Script.load("membership/heartbeat");
    private static final Duration MIN_SILENCE = Duration.ofSeconds(5);

    private final BoardRedis redis;
    private final WorkerIdentity identity;
    private final RateLimitConfig rateLimits;
    private final SetupWarnings setup;
    private final Supplier<String> warning;
    private boolean joinedBefore;
    private volatile boolean renamed;

    /** For a process with one board. */
    public Membership(BoardRedis redis, WorkerIdentity identity, RateLimitConfig rateLimits) {
        this(redis, identity, rateLimits, new OtherBoards(), () -> "");
    }

    /** {@code warning} is the worker's own for the status, or empty. */
    public Membership(
            BoardRedis redis,
            WorkerIdentity identity,
            RateLimitConfig rateLimits,
            OtherBoards otherBoards,
            Supplier<String> warning) {
        this.warning = warning;
        this.redis = redis;
        this.identity = identity;
        this.rateLimits = rateLimits;
        this.setup = new SetupWarnings(redis, identity.board(), silence(), otherBoards);
    }

    /**
     * Returns the pool's epoch, after starting a new one if Redis does not hold what {@code checkpoint} says.
     *
     * @throws JoinRefusedException if the server, the data's format or the board is the wrong one
     */
    public String join(Checkpoint checkpoint) {
        return join(checkpoint, true);
    }

    /** As {@link #join}, for a command that only needs some permits: the name does not become bound to its board's URL. */
    public String joinWithoutBinding(Checkpoint checkpoint) {
        return join(checkpoint, false);
    }

    private String join(Checkpoint checkpoint, boolean bind) {
        RedisServerInfo server = supportedServer();
        ScriptArgs args = commonArgs()
                .with("judged", redis.followSlot())
                .with("replication_id", redis.address().isCluster() ? server.replicationId() : null)
                .with("board", identity.board())
                .with("bind", bind)
                .with("rejoining", joinedBefore)
                .with("wait", identity.waitOnColdStart())
                .with("renamed", renamed && !joinedBefore)
                .with("durable", identity.durable())
                .with("nonce", UUID.randomUUID().toString().substring(0, 6))
                .with("timeout", rateLimits.requestTimeout())
                // Only a worker restores the permits that are on disk.
                .with("counted", checkpoint.counted() && bind && (joinedBefore || !renamed));
        checkpoint.addTo(args);
        ScriptReply reply = redis.runUnjoined(JOIN, args);
        Fields fields = reply.fields();
        switch (reply.verdict()) {
            case "joined" -> joinedBefore = true;
            case "other_format" -> throw otherFormat(redis, fields.required("format"));
            case "other_board" -> throw otherBoard(fields.required("board"), fields.has("moved"));
            default -> throw reply.unexpected();
        }
        if (bind) {
            redis.useUrl(identity.board());
            redis.warnOnce(server.warnings(), LOG::warn);
        }
        if (bind && fields.has("resumed")) {
            LOG.info("Redis has restarted with all that this worker remembers, so the pool goes on.");
        }
        if (fields.has("lost")) {
            LOG.warn(
                    "{}. Nothing is sent for {}, until any forgotten request has left the board's window.",
                    fields.required("lost"),
                    Durations.format(Duration.ofMillis(fields.requiredNumber("quarantine"))));
        }
        return fields.required("epoch");
    }

    private RedisServerInfo supportedServer() {
        RedisServerInfo server;
        try {
            server = RedisServerInfo.read(redis);
        } catch (WrongSchemeException e) {
            throw new JoinRefusedException(e.getMessage() + ".");
        }
        server.unsupportedReason(identity.durable()).ifPresent(reason -> {
            throw new JoinRefusedException(reason);
        });
        return server;
    }

    /** Makes the first join begin a quarantine, since this name's budget lacks the requests of the board's other name. */
    public void noteRenaming() {
        renamed = true;
    }

    /** Shows this worker as alive, and returns its next checkpoint. */
    public Heartbeat beat() {
        String epoch = redis.epoch();
        String warnings = setup.text(warning.get());
        ScriptArgs args = commonArgs()
                .with("worker", identity.id())
                .with("version", identity.version())
                .with("warning", warnings.isEmpty() ? null : warnings);
        ScriptReply reply = redis.run(HEARTBEAT, args).expect("alive");
        Fields fields = reply.fields();
        Checkpoint checkpoint = Checkpoint.of(epoch, reply);
        List<WorkerLimits> workers = reply.rows("worker").stream()
                .map(row -> new WorkerLimits(row.required("id"), row.required("limits")))
                .toList();
        setup.update(workers, fields.textOr("same_board_as", ""), checkpoint.writtenMs());
        return new Heartbeat(checkpoint, epoch + "/" + fields.textOr("secrets", ""), fields.required("activity"));
    }

    private ScriptArgs commonArgs() {
        return rateLimits.toArgs().with("silence", silence()).with("waited_out", SpentPermits.MAX_QUARANTINED_WINDOW);
    }

    /** How long after its last heartbeat a worker counts as gone. */
    private Duration silence() {
        return Durations.max(identity.lease(), MIN_SILENCE);
    }

    /**
     * For commands that do not join.
     *
     * @throws JoinRefusedException if the pool's data is of a format that this version does not know
     */
    public static void checkFormat(BoardRedis redis) {
        redis.otherFormat().ifPresent(format -> {
            throw otherFormat(redis, format);
        });
    }

    private JoinRefusedException otherBoard(String url, boolean movedThere) {
        String advice = movedThere
                ? "It was moved there with boardpool move. Use that URL."
                : "Use that URL, or another --name. If the board has moved, run boardpool move --name " + redis.name()
                        + " " + identity.board() + " first.";
        return new JoinRefusedException("--board is " + identity.board() + ", but the pool '" + redis.name()
                + "' follows " + Text.printable(url, 200) + ". " + advice);
    }

    public static JoinRefusedException otherFormat(BoardRedis redis, String format) {
        if (format.equals(Key.REMOVING)) {
            return new JoinRefusedException(
                    "The board '" + redis.name() + "' is being removed. If that was interrupted,"
                            + " finish it with boardpool remove --name " + redis.name() + " --yes.");
        }
        return new JoinRefusedException(
                "The pool '" + redis.name() + "' holds data of format " + Text.printable(format, 20)
                        + ", and this boardpool knows format " + Key.FORMAT + ". Upgrade boardpool.");
    }

    /** The URL that the board had before it was last moved. */
    public Optional<String> formerUrl() {
        return Optional.ofNullable(redis.call(Key.META, (commands, key) -> commands.hget(key, "moved_from")));
    }

    /** Returns whether this was the board's last worker. */
    public boolean leave() {
        redis.call(Key.WORKERS, (commands, key) -> commands.zrem(key, identity.id()));
        redis.call(Key.VERSIONS, (commands, key) -> commands.hdel(key, identity.id()));
        redis.call(Key.WORKER_LIMITS, (commands, key) -> commands.hdel(key, identity.id()));
        redis.call(Key.WORKERS_MOVABLE, (commands, key) -> commands.hdel(key, identity.id()));
        return redis.call(Key.WORKERS, (commands, key) -> commands.zcard(key)) == 0;
    }

    /** Whether a restart of Redis is trusted unless a worker remembers a write that it lacks. */
    public boolean trustsRestarts() {
        return identity.durable();
    }
}
