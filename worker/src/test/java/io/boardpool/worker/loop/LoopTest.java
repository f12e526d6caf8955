package io.boardpool.worker.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.TestWorker;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LoopTest {
    @Test
    void aLoopOutlivesFailingStepsAndEndsOnItsOwnThread() {
        AtomicInteger steps = new AtomicInteger();
        CompletableFuture<String> endedOn = new CompletableFuture<>();
        Loop loop = new Loop(
                "stubborn",
                new Pace(),
                new Outage(),
                () -> switch (steps.incrementAndGet()) {
                    case 1 -> throw new RedisUnavailableException("Redis is away, as this test intends", null);
                    case 2 -> throw new IllegalStateException("A bug, as this test intends");
                    default -> Duration.ofHours(1);
                },
                () -> endedOn.complete(Thread.currentThread().getName()));
        loop.start();
        TestWorker.eventually().until(() -> steps.get() == 3);
        loop.stopAndWait(Duration.ofSeconds(30));

        assertThat(endedOn).isCompletedWithValue("stubborn");
        assertThat(loop.turnedWithin(Duration.ofHours(1))).isFalse();
    }
}
