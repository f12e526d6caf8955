package io.boardpool.worker.it;

import static io.boardpool.worker.it.InJvmWorker.API;
import static io.boardpool.worker.it.Pool.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkerFaultsIT extends InJvmPool {
    private final TestRedis server = closeLater(TestRedis.start());
    private final RedisCommands<String, String> redis = server.commands();

    @Test
    void aLeaderWhosePollLoopHangsGivesWay() {
        InJvmWorker stuck = start("stuck", server.uri());
        assertWorks(stuck, "at first");
        CompletableFuture<Boolean> hanging = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        closeLater(() -> released.complete(true));
        // The poll loop logs the board's wait, and that write never returns.
        log.onLine(line -> {
            if (line.contains("The pool waits") && hanging.complete(true)) {
                released.join();
            }
        });
        AtomicBoolean refused = new AtomicBoolean();
        board.intercept((arrival, answer) -> arrival.method().equals("GET") && !refused.getAndSet(true)
                ? Answer.json(429, "{}").withHeader("Retry-After", "1")
                : answer.get());
        await("the loop to hang").until(hanging::isDone);

        start("other", server.uri());
        await("the other to lead").until(() -> leader(redis).equals("other"));

        assertThat(log.linesWith("stuck no longer leads")).isNotEmpty();
        assertWorks(stuck, "under the next leader");
    }

    @Test
    void aDamagedOrUnwritableStateDirectoryIsReportedOnceAndStopsNothing() throws IOException {
        InJvmWorker earlier = start("damaged", server.uri());
        await("the worker to join").until(() -> earlier.get("/readyz").statusCode() == 200);
        earlier.close();
        Path folder;
        try (Stream<Path> folders = Files.list(directory.resolve("damaged"))) {
            folder = folders.findFirst().orElseThrow();
        }
        Files.writeString(folder.resolve("memory.json"), "{\"format\": 1, \"epo");
        Files.writeString(folder.resolve("secret-1.json"), "");
        Files.writeString(folder.resolve("unrecorded-1.json"), "{\"format\": 1, \"holds\": [7]}");
        // Modes do not stop root, but a file where a directory should be does.
        Files.writeString(directory.resolve("unwritable"), "");

        InJvmWorker damaged = start("damaged", server.uri());
        assertWorks(damaged, "despite the damage");
        damaged.close();
        assertWorks(start("unwritable", server.uri()), "without a directory");

        assertThat(log.linesWith("is damaged. It is kept as")).hasSize(3);
        assertThat(log.linesWith("Cannot write to")).hasSize(1);
        assertThat(Files.readString(folder.resolve("memory.json"))).contains(epoch(redis));
    }

    @Test
    void workersWithDifferentLimitsStayWithinTheLarger() {
        List<InJvmWorker> workers = List.of(
                start("old", server.uri(), "--get-limit=3", "--post-limit=1", "--max-wait=300ms"),
                start("new", server.uri(), "--get-limit=5", "--post-limit=2", "--max-wait=300ms"));
        await("both to join").until(() -> redis.zcard(key(Key.WORKERS)) == 2);
        redis.set(key(Key.PAUSED), "until a backlog has built up");
        for (int n = 0; n < 10; n++) {
            redis.xadd(key(Key.INBOX), "path", "/thread", "body", """
                    {"agent_id": "agent-%1$d", "title": "Thread %1$d", "body": "Some words about it."}""".formatted(n));
        }
        redis.del(key(Key.PAUSED));
        workers.stream()
                .map(worker -> CompletableFuture.runAsync(
                        () -> {
                            for (int n = 0; n < 3; n++) {
                                worker.get(API + "/proxy/whoami?n=" + n + "-" + workers.indexOf(worker));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        await("every post").until(() -> board.forum().threads().size() == 10);

        assertThat(board.traffic().busiestWindow("GET")).isLessThanOrEqualTo(5);
        assertThat(board.traffic().busiestWindow("POST")).isLessThanOrEqualTo(2);
    }

    @Test
    void aNewerFormatIsRefusedUntouchedAlsoByARunningWorker() {
        InJvmWorker running = start("running", server.uri());
        assertWorks(running, "at first");
        InJvmWorker leaving = start("leaving", server.uri());
        await("both to join").until(() -> leaving.get("/readyz").statusCode() == 200);

        redis.hset(key(Key.META), "format", "2");
        Instant since = Instant.now();
        // Sooner than the reminder that an outage gets each minute.
        await("both to say why")
                .atMost(Duration.ofSeconds(45))
                .until(() -> log.linesWith("holds data of format 2").size() == 2);
        await("the lock to lapse").until(() -> redis.exists(key(Key.LOCK)) == 0);
        String writes = writes();

        assertThat(running.openThread("too late").statusCode()).isEqualTo(503);
        assertThat(running.get(API + "/items").statusCode()).isEqualTo(503);
        assertThat(running.get("/livez").statusCode()).isEqualTo(200);
        assertThat(start("late", server.uri()).awaitRefusal()).contains("format 2", "Upgrade boardpool");
        leaving.close();
        assertThat(writes()).isEqualTo(writes);
        assertNothingSent(since, Instant.MAX);

        redis.hset(key(Key.META), "format", "1");
        assertWorks(running, "after the rollback");
    }

    private String writes() {
        return redis.info("persistence")
                .lines()
                .filter(line -> line.startsWith("rdb_changes_since_last_save"))
                .findFirst()
                .orElseThrow();
    }
}
