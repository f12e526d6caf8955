package io.boardpool.coordinator.status;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.agents.UsageDisplay;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What people with only redis-cli see of a board: its {@code status} and {@code usage} hashes, and its line in the list of all boards. */
public final class StatusDisplay {
    private static final Logger LOG = LoggerFactory.getLogger(StatusDisplay.class);
    private static final Script LIST = Script.load("status/list");

    /** The list may have been lost, so a line is written again after this long. */
    private static final Duration REPEAT_AFTER = Duration.ofSeconds(50);

    private static final Duration STALE_AFTER = Duration.ofSeconds(90);

    private final Inspector inspector;
    private final UsageDisplay usage;
    private final BoardRedis pool;

    /** Null after a write that failed, so that a list which hangs delays the leader only once in a while. */
    private @Nullable String written = "";

    private Ticker.Deadline repeat;

    public StatusDisplay(BoardRedis redis) {
        inspector = new Inspector(redis);
        usage = new UsageDisplay(redis);
        pool = BoardRedis.ofPool(redis.connections());
        repeat = redis.ticker().after(Duration.ZERO);
    }

    /** For the leader, on a change and at least every 30 s. It throws only if the board's own keys cannot be used. */
    public synchronized void show() {
        inspector.status().ifPresent(status -> {
            boolean hasUsage = inspector.show(status);
            BoardSummary summary = BoardSummary.of(status);
            String leader = requireNonNullElse(summary.leader(), "none");
            String line = summary.orAt("unknown").board() + " leader=" + leader + " state=" + summary.state();
            // Another leader may have written a line meanwhile, if the fence has moved on.
            String version = line + " " + status.leader();
            if (repeat.hasPassed() || (written != null && !written.equals(version))) {
                written = write(line) ? version : null;
                repeat = pool.ticker().after(REPEAT_AFTER);
            }
            if (hasUsage) {
                usage.show();
            }
        });
    }

    /** For the last worker that leaves the board. It never throws. */
    public synchronized void stopped() {
        written = write(null) ? "" : null;
    }

    private boolean write(@Nullable String line) {
        ScriptArgs args = new ScriptArgs()
                .with("name", inspector.redis().name())
                .with("line", line)
                .with("stale", STALE_AFTER);
        try {
            pool.runQuietly(LIST, args).expect("listed");
            return true;
        } catch (RedisUnavailableException e) {
            LOG.debug("Could not write the list of boards.", e);
            return false;
        }
    }
}
