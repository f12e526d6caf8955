package io.boardpool.worker.it;

import static io.boardpool.worker.it.InJvmWorker.API;
import static io.boardpool.worker.it.Pool.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisUnusableIT extends InJvmPool {
    private final TestRedis server = closeLater(TestRedis.start(
            "--enable-debug-command", "yes",
            "--rdbcompression", "no",
            "--loading-process-events-interval-bytes", "1024"));
    private final RedisCommands<String, String> redis = server.commands();

    @Test
    void aWorkerSendsNothingWhileRedisIsUnusableAndResumesUnaided() throws IOException {
        RedisRelay relay = closeLater(new RedisRelay(server.port()));
        relay.cut();
        InJvmWorker worker = start("only", relay.uri());
        log.awaitLine("is not usable");
        assertThat(worker.get("/readyz").statusCode()).isEqualTo(503);
        assertRidesOut(worker, "down at start", relay::heal);
        String epoch = epoch(redis);

        relay.blackHole();
        assertRidesOut(worker, "a black hole", relay::heal);

        // A primary that never answers, so the data stays.
        ServerSocket silent = closeLater(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
        redis.replicaof(silent.getInetAddress().getHostAddress(), silent.getLocalPort());
        assertRidesOut(worker, "READONLY", redis::replicaofNoOne);

        reloadSlowly();
        assertRidesOut(worker, "LOADING", () -> redis.configSet("key-load-delay", "0"));

        log.awaitLine("Redis is usable again");
        assertThat(epoch(redis)).as("no data was lost").isEqualTo(epoch);
    }

    @Test
    void flushedScriptsAndADeletedLockCostOnlyAnElection() {
        InJvmWorker worker = start("only", server.uri());
        assertWorks(worker, "at first");
        String epoch = epoch(redis);
        long fence = fence();

        redis.scriptFlush();
        assertWorks(worker, "without scripts");

        // Redisson's scripts are gone too, and this is the first time that it needs them.
        redis.del(key(Key.LOCK));
        await("a new term").until(() -> fence() > fence);
        assertWorks(worker, "without the lock");

        assertThat(epoch(redis)).isEqualTo(epoch);
        assertThat(log.linesWith("only no longer leads")).isNotEmpty();
        assertThat(log.lines()).noneMatch(line -> line.contains("NOSCRIPT"));
    }

    private void assertRidesOut(InJvmWorker worker, String fault, Runnable mend) {
        Instant since = Instant.now();
        int logged = log.lines().size();

        var refused = worker.openThread("during " + fault);
        assertThat(refused.statusCode()).as("a post during %s", fault).isEqualTo(503);
        assertThat(refused.headers().firstValue("Retry-After")).isPresent();
        assertThat(worker.get(API + "/proxy/whoami").statusCode())
                .as("a forwarded read during %s", fault)
                .isEqualTo(503);
        assertStaysSilent(since);
        assertThat(worker.get("/livez").statusCode()).isEqualTo(200);
        assertThat(log.lines().stream().skip(logged)).as("the log of %s", fault).hasSizeLessThanOrEqualTo(3);

        mend.run();
        assertWorks(worker, "after " + fault);
        assertThat(postsOf("during " + fault)).isZero();
    }

    /** Redis answers between two keys, and has enough of them to load for minutes. */
    private void reloadSlowly() throws IOException {
        redis.mset(
                IntStream.range(0, 3000).boxed().collect(Collectors.toMap(n -> "filler" + n, n -> "x".repeat(1100))));
        redis.configSet(Map.of("key-load-delay", "50000"));
        Socket asker = closeLater(new Socket(InetAddress.getLoopbackAddress(), server.port()));
        asker.getOutputStream().write("DEBUG RELOAD\r\n".getBytes(UTF_8));
        await("Redis to load").until(() -> redis.info("persistence").contains("\nloading:1"));
    }

    private long fence() {
        return Long.parseLong(redis.hgetall(key(Key.LEADER)).getOrDefault("fence", "0"));
    }
}
