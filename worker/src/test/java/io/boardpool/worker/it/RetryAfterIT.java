package io.boardpool.worker.it;

import static io.boardpool.worker.it.Pool.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.testkit.WorkerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RetryAfterIT {
    @RegisterExtension
    final Pool pool = new Pool();

    @Test
    void aRetryAfterOutlivesARestartOfEveryWorkerAndOfRedis() {
        AtomicBoolean refused = new AtomicBoolean();
        pool.board()
                .intercept((arrival, board) -> arrival.target().startsWith("/board.json") && !refused.getAndSet(true)
                        ? Answer.json(429, "{}").withHeader("Retry-After", "3600")
                        : board.get());
        WorkerProcess worker = pool.start("only");
        await("the hold")
                .until(() ->
                        pool.hash(Key.BACKOFF_GET).getOrDefault("reason", "").contains("429"));
        String untilMs = pool.hash(Key.BACKOFF_GET).get("until_ms");
        // A draft of the file may vanish while the directory is walked.
        await("the hold to be on disk").ignoreExceptions().until(() -> isOnDisk(untilMs));
        long requests = pool.board().traffic().requests("GET");

        worker.kill();
        worker = restart();
        assertStillHeld(untilMs, requests);

        worker.kill();
        pool.redis().restartEmpty();
        restart();
        // The quarantine would hide a hold that was forgotten.
        pool.redis().commands().del(pool.key(Key.QUARANTINE));
        assertStillHeld(untilMs, requests);

        // And nothing but the hold kept the worker quiet.
        pool.redis().commands().del(pool.key(Key.BACKOFF_GET));
        pool.awaitChanges(1);
    }

    private WorkerProcess restart() {
        WorkerProcess worker = pool.start("only");
        await("the new process to lead").until(() -> worker.log().contains("only leads"));
        return worker;
    }

    private void assertStillHeld(String untilMs, long requests) {
        assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("until_ms", untilMs);
        await("silence for several of the worker's own intervals")
                .during(Duration.ofMillis(1500))
                .failFast("a request came", () -> pool.board().traffic().requests("GET") > requests)
                .until(() -> pool.board().traffic().requests("GET") == requests);
    }

    private boolean isOnDisk(String text) throws IOException {
        try (Stream<Path> files = Files.walk(pool.stateDirectory("only"))) {
            Path memory = files.filter(file -> file.endsWith("memory.json"))
                    .findFirst()
                    .orElseThrow();
            return Files.readString(memory).contains(text);
        }
    }
}
