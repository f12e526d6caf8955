package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisUnusableIT extends InJvmTestBase {
    RedisUnusableIT() {
        super(
                "--enable-debug-command", "yes",
                "--rdbcompression", "no",
                "--loading-process-events-interval-bytes", "1024");
    }

    @Test
    void aWorkerSendsNothingWhileRedisIsUnusableAndResumesUnaided() throws IOException {
        RedisRelay relay = pool.relay();
        relay.cut();
        RunningWorker worker = pool.startAs("only", "--redis=" + relay.uri());
        log.awaitLine("is not usable");
        assertThat(worker.get("/readyz").status()).isEqualTo(503);
        assertWaitsAndResumes(worker, "down at start", relay::heal);
        String epoch = pool.epoch();

        relay.blackHole();
        assertWaitsAndResumes(worker, "a black hole", relay::heal);

        // Redis becomes the replica of a primary that never answers, so it is read-only and keeps its data.
        ServerSocket silent = closeLater(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
        redis.replicaof(silent.getInetAddress().getHostAddress(), silent.getLocalPort());
        assertWaitsAndResumes(worker, "READONLY", redis::replicaofNoOne);

        reloadSlowly();
        assertWaitsAndResumes(worker, "LOADING", () -> redis.configSet("key-load-delay", "0"));

        log.awaitLine("Redis is usable again");
        assertThat(pool.epoch()).as("no data was lost").isEqualTo(epoch);
    }

    @Test
    void flushedScriptsAndADeletedLockCostOnlyAnElection() {
        RunningWorker worker = pool.startAs("only");
        assertWorks(worker, "at first");
        String epoch = pool.epoch();
        long fence = pool.number(Key.LEADER, "fence");

        redis.scriptFlush();
        assertWorks(worker, "without scripts");

        // Redisson's scripts are gone too, and this is the first time that it needs them.
        redis.del(pool.key(Key.LOCK));
        eventually("a new term").until(() -> pool.number(Key.LEADER, "fence") > fence);
        assertWorks(worker, "without the lock");

        assertThat(pool.epoch()).isEqualTo(epoch);
        assertThat(log.linesWith("only no longer leads")).isNotEmpty();
        assertThat(log.lines()).noneMatch(line -> line.contains("NOSCRIPT"));
    }

    private void assertWaitsAndResumes(RunningWorker worker, String fault, Runnable repair) {
        Instant since = Instant.now();
        int logged = log.lines().size();

        HttpAnswer refused = openThread(worker, "during " + fault);
        assertThat(refused.status()).as("a post during %s", fault).isEqualTo(503);
        assertThat(refused.headers().firstValue("Retry-After")).isPresent();
        assertThat(worker.get("proxy/whoami").status())
                .as("a forwarded read during %s", fault)
                .isEqualTo(503);
        eventually("a second of silence").during(Duration.ofSeconds(1)).until(() -> {
            assertNothingSent(since, Instant.MAX);
            return true;
        });
        assertThat(worker.get("/livez").status()).isEqualTo(200);
        assertThat(log.lines().stream().skip(logged)).as("the log of %s", fault).hasSizeLessThanOrEqualTo(3);

        repair.run();
        assertWorks(worker, "after " + fault);
        assertThat(pool.arrivalsWith("during " + fault)).isEmpty();
    }

    /** Makes Redis load for minutes. It still answers between two keys, so the test can end the delay. */
    private void reloadSlowly() throws IOException {
        redis.mset(
                IntStream.range(0, 3000).boxed().collect(Collectors.toMap(n -> "filler" + n, n -> "x".repeat(1100))));
        redis.configSet(Map.of("key-load-delay", "50000"));
        Socket reloader = closeLater(new Socket(InetAddress.getLoopbackAddress(), pool.server.port()));
        reloader.getOutputStream().write("DEBUG RELOAD\r\n".getBytes(UTF_8));
        eventually("Redis to load").until(() -> redis.info("persistence").contains("\nloading:1"));
    }
}
