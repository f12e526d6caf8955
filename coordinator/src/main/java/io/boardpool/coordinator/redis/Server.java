package io.boardpool.coordinator.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Ticker;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What a process knows of the server behind a {@link NodeConnection}, and how it runs scripts there.
 *
 * <p>A script may not call {@code INFO} on some hosted servers, yet a guarded one must know which server runs it. So
 * the server's id is written into its text. That text is loaded only between two looks that both show this id, and is
 * then called by its SHA alone. Redis neither saves nor replicates its scripts, so a server that has restarted or taken
 * over answers {@code NOSCRIPT}, also behind a proxy that keeps the connection open.
 */
final class Server {
    /** For the memory figures, and for a service that does copy its scripts to the next server. */
    private static final Duration FRESH_FOR = Duration.ofSeconds(2);

    /** {@code sinceNanos} is a time at which the server was a primary already, as it has been ever since. */
    private record Look(ServerInfo info, long sinceNanos) {}

    private record Identity(String id, Map<Script, String> shas) {}

    private final AtomicReference<List<String>> warnings = new AtomicReference<>(List.of());
    private volatile @Nullable Look look;
    private volatile @Nullable Identity identity;
    private volatile Ticker.Deadline freshUntil = Ticker.SYSTEM.after(Duration.ZERO);
    private volatile boolean identityIsFresh;

    ServerInfo freshInfo(NodeConnection.Open open) {
        ServerInfo info = ServerInfo.read(open.node().sync());
        note(info);
        return info;
    }

    ServerInfo recentInfo(NodeConnection.Open open) {
        Look last = look;
        return last == null || freshUntil.hasPassed() ? freshInfo(open) : last.info();
    }

    /** A full server is asked each time, so that the status shows at once when it has room again. */
    ServerInfo memoryInfo(NodeConnection.Open open) {
        ServerInfo recent = recentInfo(open);
        return recent.isFull() ? freshInfo(open) : recent;
    }

    /** Makes the next script look again. */
    void expire() {
        freshUntil = Ticker.SYSTEM.after(Duration.ZERO);
    }

    private synchronized void note(ServerInfo info) {
        Look last = look;
        long since = info.answeredNanos() - info.primaryFor().toNanos();
        boolean same = last != null
                && last.info().isPrimary()
                && last.info().runId().equals(info.runId())
                && !info.replicationId().isEmpty()
                && last.info().replicationId().equals(info.replicationId());
        look = new Look(info, last != null && same && last.sinceNanos() - since < 0 ? last.sinceNanos() : since);
        freshUntil = Ticker.SYSTEM.after(FRESH_FOR);
        identityIsFresh = false;
    }

    /** Since when it has been a primary without a break, on {@link Ticker#SYSTEM}. Empty if it was last seen as none. */
    Optional<Long> primarySince() {
        return Optional.ofNullable(look).filter(last -> last.info().isPrimary()).map(Look::sinceNanos);
    }

    /** Whether these differ from the warnings that were last given of this server. */
    boolean areNew(List<String> current) {
        return !warnings.getAndSet(current).equals(current);
    }

    List<Object> evaluate(NodeConnection.Open open, Script script, String[] keys, String[] values) {
        if (script.isGuarded()) {
            return evaluateGuarded(open, script, keys, values);
        }
        try {
            return evalsha(open, script.sha(), keys, values);
        } catch (RedisNoScriptException flushed) {
            return open.routed().eval(script.source(), ScriptOutputType.MULTI, keys, values);
        }
    }

    private List<Object> evaluateGuarded(NodeConnection.Open open, Script script, String[] keys, String[] values) {
        String known = identify(open, recentInfo(open)).shas().get(script);
        if (known != null) {
            try {
                return evalsha(open, known, keys, values);
            } catch (RedisNoScriptException flushedOrReplaced) {
                // Loaded below, for whichever server this is now.
            }
        }
        return evalsha(open, load(open, script), keys, values);
    }

    /** Lettuce's own {@code evalsha} takes a pooled buffer for each key and value, which costs a permit's 40 about 18 µs. */
    private static List<Object> evalsha(NodeConnection.Open open, String sha, String[] keys, String[] values) {
        CommandArgs<String, String> args =
                new CommandArgs<>(StringCodec.UTF8).add(sha).add(keys.length);
        for (int i = 0; i < keys.length; i++) {
            // A cluster routes by the first key.
            if (i == 0) {
                args.addKey(keys[i]);
            } else {
                args.add(keys[i].getBytes(UTF_8));
            }
        }
        for (String value : values) {
            args.add(value.getBytes(UTF_8));
        }
        return open.routed().dispatch(CommandType.EVALSHA, new NestedMultiOutput<>(StringCodec.UTF8), args);
    }

    private String load(NodeConnection.Open open, Script script) {
        String before = identify(open, freshInfo(open)).id();
        String source = script.sourceFor(before);
        open.node().sync().scriptLoad(source);
        Identity after = identify(open, freshInfo(open));
        if (!after.id().equals(before)) {
            throw new RedisCommandExecutionException("the server was replaced just now");
        }
        return after.shas().computeIfAbsent(script, absent -> Digests.sha1(source));
    }

    private Identity identify(NodeConnection.Open open, ServerInfo info) {
        Identity last = identity;
        Optional<String> runId = info.runId();
        if (last != null && (runId.isEmpty() ? identityIsFresh : runId.get().equals(last.id()))) {
            return last;
        }
        String id = runId.orElseGet(() -> ScriptMarks.idOf(open.node().sync()));
        Identity found = last != null && last.id().equals(id) ? last : new Identity(id, new ConcurrentHashMap<>());
        identity = found;
        identityIsFresh = true;
        return found;
    }
}
