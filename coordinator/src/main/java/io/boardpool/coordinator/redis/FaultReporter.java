package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Text;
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
    private static final Throttle LOGGED = new Throttle(Duration.ofMinutes(1));

    private final BiFunction<Script, ScriptArgs, ScriptReply> scripts;
    private final BooleanSupplier joined;
    private final Throttle recorded = new Throttle(Duration.ofSeconds(1));

    /** Only a process that has joined reports: a command's or a client's trouble is not the pool's. */
    FaultReporter(BiFunction<Script, ScriptArgs, ScriptReply> scripts, BooleanSupplier joined) {
        this.scripts = scripts;
        this.joined = joined;
    }

    RedisRefusedException withKeyNamed(RedisRefusedException refused, String key) {
        return refused.kind() == Kind.WRONG_TYPE
                ? checked(refused, CHECK_KEY, new ScriptArgs().with("key", key))
                : refused.on(Text.printable(key, 300));
    }

    RedisRefusedException withLockNamed(RedisRefusedException refused) {
        return checked(refused, CHECK_LOCK, new ScriptArgs());
    }

    /** Returns the same exception, to be thrown. */
    RedisRefusedException report(RedisRefusedException refused) {
        if (joined.getAsBoolean()) {
            log(refused);
            // The status sees for itself whether Redis is full.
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
        try {
            ScriptReply unused = scripts.apply(
                    RECORD, new ScriptArgs().with("fault", refused.detail()).with("life", IN_STATUS));
        } catch (RedisUnavailableException e) {
            LOG.debug("Could not show a fault in the status.", e);
        }
    }

    /** The check's own error if it meets the same kind of fault, since that one has the name. */
    private RedisRefusedException checked(RedisRefusedException refused, Script check, ScriptArgs args) {
        try {
            ScriptReply unused = scripts.apply(check, args);
            return refused;
        } catch (RedisUnavailableException e) {
            return e instanceof RedisRefusedException named && named.kind() == refused.kind() ? named : refused;
        }
    }

    /** Lets each text through once in a period, and only so many different ones. */
    private static final class Throttle {
        private static final int MOST = 50;

        private final Map<String, Long> passedAtNanos = new HashMap<>();
        private final Duration period;

        Throttle(Duration period) {
            this.period = period;
        }

        synchronized boolean allows(String text) {
            long now = System.nanoTime();
            passedAtNanos.values().removeIf(at -> now - at > period.toNanos());
            return passedAtNanos.size() < MOST && passedAtNanos.putIfAbsent(text, now) == null;
        }
    }
}
