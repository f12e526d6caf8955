package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.testkit.WorkerProcess;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class RetryAfterIT extends ProcessTestBase {
    @Test
    void aRetryAfterOutlivesARestartOfEveryWorkerAndOfRedis() {
        AtomicBoolean refused = new AtomicBoolean();
        pool.board.intercept((arrival, board) -> arrival.target().startsWith("/board.json") && !refused.getAndSet(true)
                ? Answer.json(429, "{}").withHeader("Retry-After", "3600")
                : board.get());
        WorkerProcess worker = pool.launch("only");
        eventually("the hold").until(() -> pool.field(Key.BACKOFF_GET, "reason").contains("429"));
        String untilMs = pool.field(Key.BACKOFF_GET, "until_ms");
        StateFiles.awaitInMemoryFile(pool.stateDirectory("only"), untilMs);
        long requests = pool.board.traffic().requests("GET");

        worker.kill();
        worker = restart();
        assertStillHeld(untilMs, requests);

        worker.kill();
        pool.server.restartEmpty();
        restart();
        // The quarantine would keep the worker silent even if it had forgotten the hold.
        pool.redis().del(pool.key(Key.QUARANTINE));
        assertStillHeld(untilMs, requests);

        // The worker reads once the hold is deleted, so nothing else had kept it silent.
        pool.redis().del(pool.key(Key.BACKOFF_GET));
        pool.awaitChanges(1);
    }

    private WorkerProcess restart() {
        WorkerProcess worker = pool.launch("only");
        eventually("the new process to lead").until(() -> worker.log().contains("only leads"));
        return worker;
    }

    private void assertStillHeld(String untilMs, long requests) {
        assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("until_ms", untilMs);
        eventually("silence for several of the worker's own intervals")
                .during(Duration.ofMillis(1500))
                .failFast("a request came", () -> pool.board.traffic().requests("GET") > requests)
                .until(() -> pool.board.traffic().requests("GET") == requests);
    }
}
