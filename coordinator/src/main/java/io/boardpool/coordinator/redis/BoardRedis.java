package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Ticker;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One board's keys in Redis, over the connections of the process. Safe to share between threads. */
public final class BoardRedis implements AutoCloseable {
    public static final Duration TIMEOUT = Duration.ofSeconds(2);

    /** How long calls wait for a cluster that moves the board's slot. After that they fail at once, until it is done. */
    private static final Duration LONGEST_MOVE_WAIT = Duration.ofSeconds(10);

    private static final Duration PAUSE = Duration.ofMillis(50);

    /** Commands that are given their key, so that a refusal can name it. Redis's own errors do not. */
    public interface KeyCommands<T> extends BiFunction<RedisClusterCommands<String, String>, String, T> {}

    private record Unsettled(Ticker.Deadline giveUp, Ticker.Deadline forgotten) {}

    private final RedisConnections connections;
    private final String name;
    private final FaultReporter faults;
    private final Map<Script, Ticker.Deadline> checkedUntil = new ConcurrentHashMap<>();
    private boolean ownsConnections;
    private volatile String epoch = "";
    private volatile @Nullable String joinedUrl;
    private volatile @Nullable String blockedBecause;
    private volatile @Nullable Unsettled unsettled;

    public BoardRedis(RedisConnections connections, String name) {
        this.connections = connections;
        this.name = name.equals(Key.POOL) ? name : Key.checkName(name);
        this.faults = new FaultReporter(this::evaluate, () -> !epoch.isEmpty(), connections.ticker());
    }

    /** For a command, which has just this board. It gets connections of its own, and must be closed. */
    public static BoardRedis connect(RedisAddress address, String name) {

        BoardRedis redis = new BoardRedis(new RedisConnections(address, Ticker.SYSTEM), name);
        redis.ownsConnections = true;
        return redis;
    }

    /** The keys that concern all boards. On a cluster they are on one primary, so no board's work may depend on them. */
    public static BoardRedis ofPool(RedisConnections connections) {
        return new BoardRedis(connections, Key.POOL);
    }

    public String key(Key key) {
        return key.in(name);
    }

    /** One of the keys that share a prefix, such as a post's. */
    public String key(Key prefix, String id) {
        return key(prefix) + id;
    }

    public String name() {
        return name;
    }

    public RedisAddress address() {
        return connections.address();
    }

    public Ticker ticker() {
        return connections.ticker();
    }

    public RedisConnections connections() {
        return connections;
    }

    /** The epoch that this process has joined, or empty. Guarded scripts refuse any other than Redis's own. */
    public String epoch() {
        return epoch;
    }

    public void useEpoch(String epoch) {
        this.epoch = epoch;
    }

    /** Makes guarded scripts also refuse this process once the board has another URL. */
    public void useUrl(String url) {
        joinedUrl = url;
    }

    /**
     * Makes {@link #call} and {@link #run} fail with this reason until {@link #unblock}. Not every script checks the
     * epoch, and a process that was refused when it tried to join must not touch the data with any of them.
     */
    public void block(String reason) {
        blockedBecause = reason;
    }

    public void unblock() {
        blockedBecause = null;
    }

    private void throwIfBlocked() {
        String reason = blockedBecause;
        if (reason != null) {
            throw new RedisUnavailableException(reason, null);
        }
    }

    /** The format of the board's data, if it has any and that is not {@link Key#FORMAT}. */
    public Optional<String> otherFormat() {
        return Optional.ofNullable(call(Key.META, (commands, key) -> commands.hget(key, "format")))
                .filter(format -> !format.equals(Key.FORMAT));
    }

    /**
     * The {@code INFO} of the board's server, also while calls are blocked.
     *
     * @throws WrongSchemeException if the URI is not for this kind of server
     */
    public ServerInfo info() {
        ServerInfo info = retryingWhileSlotMoves(() -> {
            NodeConnection node = node();
            return node.send(node.server()::freshInfo);
        });
        if (!address().isCluster() && info.fields().numberOr("cluster_enabled", 0) == 1) {
            throw WrongSchemeException.isCluster(address());
        }
        return info;
    }

    /** Passes on the warnings about the board's server, unless this process has given the same ones already. */
    public void warnOnce(List<String> warnings, Consumer<String> log) {
        NodeConnection node = node();
        if (node.server().areNew(warnings)) {
            warnings.forEach(warning -> log.accept(address().isCluster() ? node.name() + ": " + warning : warning));
        }
    }

    /**
     * Keeps the board's epoch if its slot has moved to another primary with all its data. Returns the id of the server
     * that was judged, or null without a cluster.
     */
    public @Nullable String followSlot() {
        Cluster cluster = connections.cluster();
        try {
            return cluster == null ? null : new SlotMoves(connections, cluster, this::evaluate).follow();
        } catch (RedisRefusedException refused) {
            throw faults.report(refused);
        }
    }

    /** Runs commands on one key. They must be safe to repeat, and must not block. */
    public <T> T call(Key key, KeyCommands<T> commands) {
        return call(key(key), commands);
    }

    public <T> T call(String key, KeyCommands<T> commands) {
        throwIfBlocked();
        return call(connections.shared(), key, commands);
    }

    /** Runs commands, which may block, on a connection of the caller's own. */
    public <T> T call(RedisConnection connection, String key, KeyCommands<T> commands) {
        try {
            return send(connection, key, commands);
        } catch (RedisRefusedException refused) {
            throw faults.report(faults.withKeyNamed(refused, key));
        }
    }

    /** As {@link #call}, for what the pool can do without: a refusal reaches neither the log nor the status. */
    public <T> T callQuietly(String key, KeyCommands<T> commands) {
        throwIfBlocked();
        return send(connections.shared(), key, commands);
    }

    /** Throws {@link RedisUnavailableException} for the verdict {@code stale_epoch}. The caller checks any other. */
    @CheckReturnValue
    public ScriptReply run(Script script, ScriptArgs args) {
        throwIfBlocked();
        return runUnjoined(script, args);
    }

    /** As {@link #run}, but also while calls are blocked: for the script that decides whether it may join. */
    @CheckReturnValue
    public ScriptReply runUnjoined(Script script, ScriptArgs args) {
        ScriptReply reply;
        try {
            reply = evaluate(script, args);
            if (reply.verdict().equals("stale_epoch") && followSlot() != null) {
                reply = evaluate(script, args);
            }
        } catch (RedisRefusedException refused) {
            throw faults.report(refused);
        }
        if (reply.verdict().equals("stale_epoch")) {
            throw new RedisUnavailableException(
                    "Redis at " + address() + " is in an epoch that this worker has not joined yet", null);
        }
        return reply;
    }

    /** As {@link #run}, for what the pool can do without: a refusal reaches neither the log nor the status. */
    @CheckReturnValue
    public ScriptReply runQuietly(Script script, ScriptArgs args) {
        return evaluate(script, args);
    }

    private ScriptReply evaluate(Script script, ScriptArgs args) {
        String[] keys = keysOf(script);
        Ticker.Deadline checked = checkedUntil.get(script);
        boolean checkedLately = checked != null && !checked.hasPassed();
        try {
            List<Object> raw = retryingWhileSlotMoves(() -> {
                NodeConnection node = node();
                return node.send(open -> {
                    ScriptArgs all =
                            script.needsMemory() ? args.withMemory(node.server().memoryInfo(open)) : args;
                    return node.server()
                            .evaluate(
                                    open,
                                    script,
                                    keys,
                                    all.toArray(epoch, joinedUrl, checkedLately, ticker().offset()));
                });
            });
            unsettled = null;
            if (script.checksOnceASecond() && !checkedLately) {
                checkedUntil.put(script, ticker().after(Duration.ofSeconds(1)));
            }
            return ScriptReply.of(script, raw);
        } catch (RedisRefusedException refused) {
            checkedUntil.remove(script);
            throw refused.in(script, keys);
        }
    }

    /**
     * While a slot moves, its keys are split between two servers, and a script would take one that it builds from a prefix
     * for missing. Neither server runs a script then that names several keys of which one is absent. So on a cluster each
     * script also names two prefixes, which are never keys.
     */
    private String[] keysOf(Script script) {
        String[] keys = script.keysIn(name);
        return address().isCluster()
                ? Stream.concat(Stream.of(keys), Stream.of(key(Key.POST), key(Key.QUEUE)))
                        .toArray(String[]::new)
                : keys;
    }

    private <T> T send(RedisConnection connection, String key, KeyCommands<T> commands) {
        return retryingWhileSlotMoves(() -> connection.nodeFor(key).send(open -> commands.apply(open.routed(), key)));
    }

    private NodeConnection node() {
        return connections.shared().nodeFor(key(Key.META));
    }

    private <T> T retryingWhileSlotMoves(Supplier<T> call) {
        for (int tries = 1; ; tries++) {
            try {
                return call.get();
            } catch (ClusterUnsettledException e) {
                Unsettled last = unsettled;
                Ticker.Deadline giveUp = last == null || last.forgotten().hasPassed()
                        ? Ticker.SYSTEM.after(LONGEST_MOVE_WAIT)
                        : last.giveUp();
                unsettled = new Unsettled(giveUp, Ticker.SYSTEM.after(LONGEST_MOVE_WAIT));
                // The first redirect to a server fails, because Lettuce is still connecting to it.
                if ((giveUp.hasPassed() && tries > 1) || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    /** What to throw when Redisson fails. Its own errors name neither the key nor the right that is at fault. */
    public RedisUnavailableException lockFailure(Throwable failure) {
        RedisUnavailableException plain = RedisUnavailableException.of(address(), failure);
        return plain instanceof RedisRefusedException refused ? faults.report(faults.withLockNamed(refused)) : plain;
    }

    @Override
    public void close() {
        if (ownsConnections) {
            connections.close();
        }
    }
}
