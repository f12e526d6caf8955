package io.boardpool.lab.bench;

import io.boardpool.common.internal.Limit;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The time of one granted permit, in rounds that take the limiters in turn. */
final class DecisionBench {
    private static final int WARM_UPS = 2;
    private static final int ROUNDS = 7;
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

    private DecisionBench() {}

    static void run() throws Exception {
        try (TestRedis redis = TestRedis.start();
                Limiters limiters = new Limiters(redis)) {
            // So wide that every answer is a yes, and so short that few permits are stored.
            Limit wide = new Limit(100_000, Duration.ofMillis(10));
            Map<String, Limiters.Limiter> all = new LinkedHashMap<>();
            all.put("PING", limiters.ping());
            all.put("boardpool", limiters.boardpool(wide, Duration.ofMillis(10)));
            all.put("Bucket4j", limiters.bucket4j(wide));
            all.put("RRateLimiter", limiters.redisson(wide, Duration.ZERO));
            all.put("Resilience4j, no Redis", limiters.resilience4j(new Limit(1_600_000_000, wide.window()), 16));
            Map<String, Samples[]> medians = new LinkedHashMap<>();
            for (int round = -WARM_UPS; round < ROUNDS; round++) {
                for (Map.Entry<String, Limiters.Limiter> entry : all.entrySet()) {
                    double alone = round(entry.getValue(), 1);
                    double together = round(entry.getValue(), 16);
                    if (round >= 0) {
                        Samples[] samples = medians.computeIfAbsent(
                                entry.getKey(), any -> new Samples[] {new Samples(), new Samples()});
                        samples[0].add(alone);
                        samples[1].add(together);
                    }
                }
            }
            Bench.row("", "Round trips", "1 thread, µs", "16 threads, µs");
            all.forEach((name, limiter) -> Bench.row(
                    name, roundTrips(redis, limiter), medians.get(name)[0].spread(0), medians.get(name)[1].spread(0)));
        }
    }

    private static String roundTrips(TestRedis redis, Limiters.Limiter limiter) {
        long before = Rig.info(redis, "total_reads_processed");
        IntStream.range(0, 1000).forEach(any -> take(limiter, 0));
        return Samples.number((Rig.info(redis, "total_reads_processed") - before - 1) / 1000.0, 1);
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
