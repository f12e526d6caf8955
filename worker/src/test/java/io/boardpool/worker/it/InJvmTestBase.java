package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.fixture.WorkerLog;
import io.lettuce.core.RedisException;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;

/** For tests that run workers in their own JVM, on a Redis that they may break. After each, no worker has logged a bug. */
abstract class InJvmTestBase {
    final WorkerLog log = new WorkerLog();
    final TestPool pool;
    final RedisCommands<String, String> redis;

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    /** The poller asks ten times a second, so a second of silence shows that it is held. A quarantine lasts 3 s. */
    InJvmTestBase(String... redisArguments) {
        pool = TestPool.onOwnRedis(new Rules(Generation.V0_3, 20, 8, Duration.ofMillis(500)), redisArguments)
                .with(TestPool.FAST)
                .with("--request-timeout=2s", "--probe-interval=100ms", "--read-gap=100ms");
        redis = pool.redis();
    }

    /** Closes the resource after the test, once the workers have stopped. */
    final <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Safe to repeat, since the title is also the key. */
    static HttpAnswer openThread(RunningWorker worker, String title) {
        return worker.post("posts", """
                {"path": "/thread", "key": "%1$s", "body": {"agent_id": "ann", "title": "%1$s", "body": "Some words about it."}}
                """.formatted(title));
    }

    /** Posts a thread through the worker, and waits until the poller has found it on the board. */
    final void assertWorks(RunningWorker worker, String title) {
        eventually("'" + title + "' to be taken")
                .until(() -> openThread(worker, title).status() < 300);
        eventually("'" + title + "' to be listed")
                .until(() -> worker.get("items").body().contains(title));
        assertThat(pool.arrivalsWith(title)).hasSize(1);
        assertThat(worker.worker.refusal()).isNotDone();
    }

    /** The line that {@code boardpool run} would end with. */
    static String awaitRefusal(RunningWorker worker) {
        return eventually("the worker to be refused")
                .until(worker.worker::refusal, CompletableFuture::isDone)
                .join();
    }

    /** The epoch on this server, or the empty string. */
    final String epochOn(RedisCommands<String, String> server) {
        return server.hgetall(pool.key(Key.META)).getOrDefault("epoch", "");
    }

    /** Waits until an epoch other than {@code old} has begun on this server, and returns the end of its quarantine. */
    final Instant awaitNewEpoch(RedisCommands<String, String> server, String old) {
        // A failover closes the test's own connection too.
        eventually("a new epoch")
                .ignoreException(RedisException.class)
                .until(() -> !List.of("", old).contains(epochOn(server)));
        Map<String, String> meta = server.hgetall(pool.key(Key.META));
        assertThat(meta).containsKey("quarantined_until_ms");
        return Instant.ofEpochMilli(Long.parseLong(meta.get("quarantined_until_ms")));
    }

    /** Allows one GET, for which the poller may have had its permit before {@code from}. */
    final void assertNothingSent(Instant from, Instant until) {
        assertThat(pool.arrivals())
                .filteredOn(
                        arrival -> arrival.at().isAfter(from) && arrival.at().isBefore(until))
                .extracting(Arrival::method)
                .isIn(List.of(), List.of("GET"));
    }

    @AfterEach
    final void closeAndCheckTheLog() throws Exception {
        try (log) {
            pool.close();
        } finally {
            for (AutoCloseable resource : resources) {
                resource.close();
            }
        }
        assertThat(log.lines()).noneMatch(line -> line.startsWith("ERROR"));
    }
}
