package io.boardpool.worker.it;

import static io.boardpool.worker.it.InJvmWorker.API;
import static io.boardpool.worker.it.Pool.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.fixture.WorkerLog;
import io.lettuce.core.RedisException;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that run workers in their own JVM. After each, no bug was logged and the board's limits held. */
abstract class InJvmPool {
    private static final Rules RULES = new Rules(Generation.V0_3, 20, 8, Duration.ofMillis(500));

    /** The poller asks ten times a second, so a second of silence means something. A quarantine lasts 3 s. */
    private static final List<String> FAST = List.of(
            "--window=500ms",
            "--request-timeout=2s",
            "--lease=2s",
            "--probe=health",
            "--probe-interval=100ms",
            "--read-gap=100ms",
            "--read-interval=500ms-1s",
            "--backoff-base=100ms",
            "--backoff-cap=1s");

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    final WorkerLog log = closeLater(new WorkerLog());
    final PracticeBoard board = closeLater(PracticeBoard.start(RULES));

    @TempDir
    @SuppressWarnings("NullAway.Init")
    Path directory;

    final <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Returns at once. Flags win over the defaults. */
    final InJvmWorker start(String id, String redisUri, String... flags) {
        List<String> own = List.of(
                "--board=" + board.url(),
                "--redis=" + redisUri,
                "--worker-id=" + id,
                "--listen=127.0.0.1:" + TestRedis.freePort(),
                "--state-dir=" + directory.resolve(id));
        return closeLater(new InJvmWorker(
                Stream.of(own, FAST, List.of(flags)).flatMap(List::stream).toList()));
    }

    static String key(Key key) {
        return key.in("main");
    }

    static String leader(RedisCommands<String, String> redis) {
        return redis.hgetall(key(Key.LEADER)).getOrDefault("worker", "");
    }

    static String epoch(RedisCommands<String, String> redis) {
        return redis.hgetall(key(Key.META)).getOrDefault("epoch", "");
    }

    /** Posts a thread through the worker, and waits until the poller has found it on the board. */
    final void assertWorks(InJvmWorker worker, String title) {
        await("'" + title + "' to be taken")
                .until(() -> worker.openThread(title).statusCode() < 300);
        await("'" + title + "' to be listed")
                .until(() -> worker.get(API + "/items").body().contains(title));
        assertThat(postsOf(title)).as("POSTs of '%s'", title).isEqualTo(1);
        assertThat(worker.hasExited()).isFalse();
    }

    final long postsOf(String title) {
        return board.traffic().arrivals().stream()
                .filter(arrival -> arrival.body().contains(title))
                .count();
    }

    /** Waits until an epoch other than {@code old} has begun, and returns the end of its quarantine. */
    static Instant awaitNewEpoch(RedisCommands<String, String> redis, String old) {
        // A failover closes the test's own connection too.
        await("a new epoch")
                .ignoreException(RedisException.class)
                .until(() -> !List.of("", old).contains(epoch(redis)));
        Map<String, String> meta = redis.hgetall(key(Key.META));
        assertThat(meta).containsKey("quarantined_until_ms");
        return Instant.ofEpochMilli(Long.parseLong(meta.getOrDefault("quarantined_until_ms", "")));
    }

    /** The poller may have had its next permit already. */
    final void assertNothingSent(Instant from, Instant until) {
        assertThat(board.traffic().arrivals())
                .filteredOn(
                        arrival -> arrival.at().isAfter(from) && arrival.at().isBefore(until))
                .extracting(Arrival::method)
                .isIn(List.of(), List.of("GET"));
    }

    /** Gives a worker that would send the time to do so. */
    final void assertStaysSilent(Instant from) {
        await("a second of silence").during(Duration.ofSeconds(1)).until(() -> {
            assertNothingSent(from, Instant.MAX);
            return true;
        });
    }

    @AfterEach
    final void closeAndCheck() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        assertThat(log.lines()).noneMatch(line -> line.startsWith("ERROR"));
        assertThat(board.traffic().busiestWindow("GET")).isLessThanOrEqualTo(RULES.getLimit());
        assertThat(board.traffic().busiestWindow("POST")).isLessThanOrEqualTo(RULES.postLimit());
    }
}
