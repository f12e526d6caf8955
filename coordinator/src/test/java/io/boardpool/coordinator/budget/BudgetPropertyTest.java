package io.boardpool.coordinator.budget;

import static io.boardpool.common.internal.Method.GET;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

class BudgetPropertyTest {
    private static final int CALLERS = 6;
    private static final Duration WINDOW = Duration.ofMillis(80);

    @Property(seed = "2", tries = 4, shrinking = ShrinkingMode.OFF)
    void noWindowHoldsMoreArrivalsThanTheLimit(@ForAll @IntRange(min = 2, max = 6) int limit, @ForAll long seed)
            throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(CALLERS);
        List<Long> arrivals = new ArrayList<>();
        try (TestBoard board = new TestBoard()) {
            RateLimitConfig rateLimits = new RateLimitConfig(limit, limit, WINDOW, Duration.ofMillis(200));
            List<Node> workers = List.of(board.worker("ann", rateLimits), board.worker("bob", rateLimits));
            List<Callable<List<Long>>> callers = new ArrayList<>();
            for (int i = 0; i < CALLERS; i++) {
                Node worker = workers.get(i % 2);
                Random random = new Random(seed + i);
                callers.add(() -> send(worker, limit, random));
            }
            for (Future<List<Long>> caller : threads.invokeAll(callers, 60, TimeUnit.SECONDS)) {
                arrivals.addAll(caller.get());
            }
        } finally {
            threads.shutdownNow();
        }

        Collections.sort(arrivals);
        assertThat(arrivals).hasSize(CALLERS * limit);
        for (int i = limit; i < arrivals.size(); i++) {
            assertThat(Duration.ofNanos(arrivals.get(i) - arrivals.get(i - limit)))
                    .isGreaterThanOrEqualTo(WINDOW);
        }
    }

    /** Returns when each request reached an imagined board. The sleeps are the network's latency. */
    private static List<Long> send(Node worker, int requests, Random random) throws InterruptedException {
        List<Long> arrivals = new ArrayList<>();
        while (arrivals.size() < requests) {
            if (!(worker.budget.tryAcquire(GET) instanceof Grant.Granted granted)) {
                Thread.sleep(2);
                continue;
            }
            Permit permit = granted.permit();
            // The promise ends here, so a thread that stalls for longer must not count against it.
            long latestNanos =
                    System.nanoTime() + permit.remaining().plus(WINDOW).toNanos();
            if (random.nextInt(10) == 0) {
                arrivals.add(latestNanos);
                continue;
            }
            Thread.sleep(random.nextBoolean() ? 0 : random.nextInt(60));
            arrivals.add(Math.min(System.nanoTime(), latestNanos));
            Thread.sleep(random.nextBoolean() ? 0 : random.nextInt(20));
            worker.finish(permit, 200);
        }
        return arrivals;
    }
}
