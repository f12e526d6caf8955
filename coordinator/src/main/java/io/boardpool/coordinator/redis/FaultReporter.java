package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.RedisRefusedException.Kind;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Finds out why Redis has refused a call, and tells the log and the status. It is done here because many callers catch
 * the exception and quietly try again.
 */
final class FaultReporter {
    private static final Logger LOG = LoggerFactory.getLogger(FaultReporter.class);
    private static final Script CHECK_KEY = Script.load("redis/check_key");
    private static final Script CHECK_LOCK = Script.load("redis/check_lock");
    private static final Script RECORD = Script.load("redis/record_fault");
    private static final Duration IN_STATUS = Duration.ofSeconds(5);
    private static final Throttle LOGGED = new Throttle(Duration.ofMinutes(1), Ticker.SYSTEM);

    private final BiFunction<Script, ScriptArgs, ScriptReply> scripts;
    private final BooleanSupplier joined;
    private final Throttle recorded;

    /** Only a process that has joined reports: a fault that a command or a client meets may not affect the workers. */
    FaultReporter(BiFunction<Script, ScriptArgs, ScriptReply> scripts, BooleanSupplier joined, Ticker ticker) {
        this.scripts = scripts;
        this.joined = joined;
        this.recorded = new Throttle(Duration.ofSeconds(1), ticker);
    }

    RedisRefusedException withKeyNamed(RedisRefusedException refused, String key) {
        return refused.kind() == Kind.WRONG_TYPE
                ? diagnose(refused, CHECK_KEY, new ScriptArgs().with("key", key))
                : refused.on(Text.printable(key, 300));
    }

    RedisRefusedException withLockNamed(RedisRefusedException refused) {
        return diagnose(refused, CHECK_LOCK, new ScriptArgs());
    }

    /** Returns the same exception, to be thrown. */
    RedisRefusedException report(RedisRefusedException refused) {
        if (joined.getAsBoolean()) {
            log(refused);
            // A full Redis is not recorded, because the status checks the memory itself.
            if (refused.kind() != Kind.FULL && recorded.allows(refused.detail())) {
                record(refused);
            }
        }
        return refused;
    }

    static void log(RedisRefusedException refused) {
        if (LOGGED.allows(String.valueOf(refused.getMessage()))) {
            LOG.atLevel(refused.kind() == Kind.SCRIPT_BUG ? Level.ERROR : Level.WARN)
                    .log("{}. The work that needs it waits, and resumes by itself.", refused.getMessage());
        }
    }

    private void record(RedisRefusedException refused) {
        ScriptArgs args = new ScriptArgs().with("fault", refused.detail()).with("ttl", IN_STATUS);
        try {
            scripts.apply(RECORD, args).expect("recorded");
        } catch (RedisUnavailableException e) {
            LOG.debug("Could not show a fault in the status.", e);
        }
    }

    /** Runs a script that looks for the fault. If it fails in the same way, its error names the key or the right. */
    private RedisRefusedException diagnose(RedisRefusedException refused, Script check, ScriptArgs args) {
        try {
            scripts.apply(check, args).expect("ok");
            return refused;
        } catch (RedisUnavailableException e) {
            return e instanceof RedisRefusedException named && named.kind() == refused.kind() ? named : refused;
        }
    }

    /** Lets each text through once in a period, and at most 50 different texts. */
    private record Throttle(Duration period, Ticker ticker, Map<String, Ticker.Deadline> quietUntil) {
        Throttle(Duration period, Ticker ticker) {
            this(period, ticker, new HashMap<>());
        }

        synchronized boolean allows(String text) {
            quietUntil.values().removeIf(Ticker.Deadline::hasPassed);
            return quietUntil.size() < 50 && quietUntil.putIfAbsent(text, ticker.after(period)) == null;
        }
    }
}
