package io.boardpool.lab.bench;

import io.boardpool.common.internal.Limit;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The time of one granted permit, in rounds that take the limiters in turn. */
final class DecisionBench {
    private static final int WARM_UPS = 2;
    private static final int ROUNDS = 7;
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

    private record Contender(String name, Limiters.Limiter limiter, Samples alone, Samples together) {
        Contender(String name, Limiters.Limiter limiter) {
            this(name, limiter, new Samples(), new Samples());
        }
    }

    private DecisionBench() {}

    static void run() throws Exception {
        try (TestRedis redis = TestRedis.start();
                Limiters limiters = new Limiters(redis)) {
            // So wide that every answer is a yes, and so short that few permits are stored.
            Limit wide = new Limit(100_000, Duration.ofMillis(10));
            List<Limit> three = Stream.of(10, 20, 30)
                    .map(ms -> new Limit(wide.count(), Duration.ofMillis(ms)))
                    .toList();
            List<Contender> contenders = List.of(
                    new Contender("PING", limiters.ping()),
                    new Contender("boardpool", limiters.boardpool(wide, Duration.ofMillis(10))),
                    new Contender("boardpool, three limits", limiters.boardpool(three, Duration.ofMillis(10))),
                    // A second passes on this ticker between any two calls, so each includes the checks of types and
                    // rights.
                    new Contender(
                            "boardpool, seldom",
                            limiters.boardpool(wide, Duration.ofMillis(10), () -> System.nanoTime() * 100_000)),
                    new Contender("Bucket4j", limiters.bucket4j(wide)),
                    new Contender("RRateLimiter", limiters.redisson(wide, Duration.ZERO)),
                    new Contender("RRateLimiter, three limits", limiters.redisson(three)),
                    new Contender(
                            "Resilience4j, no Redis",
                            limiters.resilience4j(new Limit(1_600_000_000, wide.window()), 16)));
            for (int round = -WARM_UPS; round < ROUNDS; round++) {
                for (Contender contender : contenders) {
                    double alone = round(contender.limiter(), 1);
                    double together = round(contender.limiter(), 16);
                    if (round >= 0) {
                        contender.alone().add(alone);
                        contender.together().add(together);
                    }
                }
            }
            Bench.row(" | Round trips | 1 thread, µs | 16 threads, µs");
            contenders.forEach(it -> Bench.row(
                    it.name(),
                    roundTrips(redis, it.limiter()),
                    it.alone().spread(0),
                    it.together().spread(0)));
        }
    }

    private static String roundTrips(TestRedis redis, Limiters.Limiter limiter) {
        long before = BenchPool.info(redis, "total_reads_processed");
        IntStream.range(0, 1000).forEach(any -> take(limiter, 0));
        return Samples.number((BenchPool.info(redis, "total_reads_processed") - before - 1) / 1000.0, 1);
    }

    private static void take(Limiters.Limiter limiter, int caller) {
        if (limiter.tryAcquire(caller).isEmpty()) {
            throw new IllegalStateException("Denied, so this would time the wrong path.");
        }
    }

    private static double round(Limiters.Limiter limiter, int threads) throws InterruptedException {
        Samples micros = new Samples();
        long end = System.nanoTime() + ROUND_NANOS;
        List<Thread> callers = IntStream.range(0, threads)
                .mapToObj(caller -> new Thread(() -> {
                    for (long began = System.nanoTime();
                            began < end && micros.count() < 50_000;
                            began = System.nanoTime()) {
                        take(limiter, caller);
                        micros.add((System.nanoTime() - began) / 1e3);
                    }
                }))
                .toList();
        callers.forEach(Thread::start);
        for (Thread caller : callers) {
            caller.join();
        }
        return micros.median();
    }
}
