package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.common.Change;
import io.boardpool.common.Position;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisConnection;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "tail", description = "Shows the board's latest changes, and follows new ones.")
final class TailCommand extends PoolCommand implements Runnable {
    @Option(
            names = {"-n", "--lines"},
            paramLabel = "N",
            defaultValue = "10",
            description = "How many past changes to start with. Default: 10.")
    private int lines;

    @Option(names = "--json", description = "One JSON object a line, for pipes.")
    private boolean json;

    @Option(names = "--no-follow", description = "End after the past changes.")
    private boolean noFollow;

    private @Nullable Position last;

    @Override
    public void run() {
        require(lines >= 0, "--lines is " + lines + ". Use 0 or more.");
        try (BoardRedis redis = pool.open();
                RedisConnection connection = redis.connections().open()) {
            warnUnlessHasRun(redis);
            Feed feed = new Feed(redis);
            List<Change> past = feed.latest(Math.max(lines, 1));
            if (past.isEmpty()) {
                warn("No changes in the pool '" + redis.name() + "' yet.");
            } else if (lines == 0) {
                last = past.get(0).position();
            } else {
                past.forEach(this::show);
            }
            if (!noFollow) {
                follow(feed, connection);
            }
        }
    }

    /** Ends when the output is closed, as when the next program in a pipe exits. */
    private void follow(Feed feed, RedisConnection connection) {
        boolean redisDown = false;
        while (!out().checkError()) {
            try {
                feed.awaitAfter(connection, last == null ? "0-0" : last.streamId())
                        .forEach(this::show);
                redisDown = false;
            } catch (RedisUnavailableException e) {
                if (!redisDown) {
                    warn(e.getMessage() + ". Trying again.");
                }
                redisDown = true;
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
        }
    }

    private void show(Change change) {
        if (last != null && !change.position().follows(last)) {
            warn("Changes may be missing here: the stream was trimmed, or Redis lost data.");
        }
        last = change.position();
        out().println(json ? Json.write(JsonCodec.json(change)) : ChangeLines.of(change));
    }
}
