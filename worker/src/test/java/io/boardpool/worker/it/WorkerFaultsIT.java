package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.worker.fixture.RunningWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WorkerFaultsIT extends InJvmTestBase {
    @Test
    void aLeaderWhosePollLoopHangsGivesWay() {
        RunningWorker stuck = pool.startAs("stuck");
        assertWorks(stuck, "at first");
        CompletableFuture<Boolean> hanging = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();

        // The poll task logs the board's Retry-After. Blocking that call makes it hang.
        log.onLine(line -> {
            if (line.contains("The pool waits") && hanging.complete(true)) {
                released.join();
            }
        });
        AtomicBoolean refused = new AtomicBoolean();
        pool.board.intercept((arrival, answer) -> arrival.method().equals("GET") && !refused.getAndSet(true)
                ? Answer.json(429, "{}").withHeader("Retry-After", "1")
                : answer.get());
        try {
            eventually("the loop to hang").until(hanging::isDone);

            pool.startAs("other");
            eventually("the other to lead").until(() -> pool.leader().equals("other"));

            assertThat(log.linesWith("stuck no longer leads")).isNotEmpty();
            assertWorks(stuck, "under the next leader");
        } finally {
            released.complete(true);
        }
    }

    @Test
    void aDamagedOrUnwritableStateDirectoryIsReportedOnceAndStopsNothing() throws IOException {
        RunningWorker earlier = pool.startAs("damaged");
        eventually("the worker to join").until(() -> earlier.get("/readyz").status() == 200);
        earlier.close();
        Path folder = StateFiles.folder(pool.stateDirectory("damaged"));
        Files.writeString(folder.resolve("memory.json"), "{\"format\": 1, \"epo");
        Files.writeString(folder.resolve("secret-1.json"), "");
        Files.writeString(folder.resolve("unrecorded-1.json"), "{\"format\": 1, \"holds\": [7]}");
        // Root ignores file modes, so a file takes the place of the directory.
        Files.writeString(pool.stateDirectory("unwritable"), "");

        RunningWorker damaged = pool.startAs("damaged");
        assertWorks(damaged, "despite the damage");
        damaged.close();
        assertWorks(pool.startAs("unwritable"), "without a directory");

        assertThat(log.linesWith("is damaged. It is kept as")).hasSize(3);
        assertThat(log.linesWith("Cannot write to")).hasSize(1);
        assertThat(Files.readString(folder.resolve("memory.json"))).contains(pool.epoch());
    }

    @Test
    void workersWithDifferentLimitsStayWithinTheLarger() {
        RunningWorker old = pool.startAs("old", "--get-limit=3", "--post-limit=1", "--max-wait=300ms");
        RunningWorker recent = pool.startAs("new", "--get-limit=5", "--post-limit=2", "--max-wait=300ms");
        eventually("both to join").until(() -> redis.zcard(pool.key(Key.WORKERS)) == 2);
        redis.set(pool.key(Key.PAUSED), "until a backlog has built up");
        for (int n = 0; n < 10; n++) {
            pool.submit(Post.thread("agent-" + n, "Thread " + n, "Some words about it."));
        }
        redis.del(pool.key(Key.PAUSED));
        for (int n = 0; n < 3; n++) {
            String read = "proxy/whoami?n=" + n;
            CompletableFuture.allOf(old.getLater(read + "-old"), recent.getLater(read + "-new"))
                    .join();
        }
        eventually("every post").until(() -> pool.forum.threads().size() == 10);

        assertThat(pool.board.traffic().busiestWindow("GET")).isLessThanOrEqualTo(5);
        assertThat(pool.board.traffic().busiestWindow("POST")).isLessThanOrEqualTo(2);
    }

    @Test
    void aNewerFormatIsRefusedUntouchedAlsoByARunningWorker() {
        RunningWorker running = pool.startAs("running");
        assertWorks(running, "at first");
        RunningWorker leaving = pool.startAs("leaving");
        eventually("both to join").until(() -> leaving.get("/readyz").status() == 200);

        redis.hset(pool.key(Key.META), "format", "2");
        Instant since = Instant.now();
        // Within less than a minute, or one worker's reminder of the outage could be the second line.
        eventually("both to say why")
                .atMost(Duration.ofSeconds(45))
                .until(() -> log.linesWith("holds data of format 2").size() == 2);
        eventually("the lock to lapse").until(() -> redis.exists(pool.key(Key.LOCK)) == 0);
        String writes = writeCount();

        assertThat(openThread(running, "too late").status()).isEqualTo(503);
        assertThat(running.get("items").status()).isEqualTo(503);
        assertThat(running.get("/livez").status()).isEqualTo(200);
        assertThat(awaitRefusal(pool.startAs("late"))).contains("format 2", "Upgrade boardpool");
        leaving.close();
        assertThat(writeCount()).isEqualTo(writes);
        assertNothingSent(since, Instant.MAX);

        redis.hset(pool.key(Key.META), "format", "1");
        assertWorks(running, "after the rollback");
    }

    private String writeCount() {
        return redis.info("persistence")
                .lines()
                .filter(line -> line.startsWith("rdb_changes_since_last_save"))
                .findFirst()
                .orElseThrow();
    }
}
