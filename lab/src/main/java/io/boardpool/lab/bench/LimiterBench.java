package io.boardpool.lab.bench;

import io.boardpool.common.internal.Limit;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.local.practice.Traffic;
import io.boardpool.testkit.TestRedis;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Five callers and each limiter against a board of its own, which keeps the count. */
final class LimiterBench {
    static final int LIMIT = 20;

    private static final int CALLERS = 5;
    private static final Duration SLOWEST = Duration.ofMillis(500);

    private record Load(String name, Duration window, int windows, boolean bursty, int runs) {}

    /** One run: the times of all arrivals and of those that were admitted, in seconds from its start. */
    record Run(List<Double> arrivals, List<Double> admitted, int refused, int busiest) {}

    private LimiterBench() {}

    static void run() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (TestRedis redis = TestRedis.start();
                Limiters limiters = new Limiters(redis)) {
            Map<String, Function<Limit, Limiters.Limiter>> all = new LinkedHashMap<>();
            all.put("boardpool", limit -> limiters.boardpool(limit, Duration.ofSeconds(10)));
            all.put("Bucket4j", limiters::bucket4j);
            all.put("Bucket4j, paced", limit -> limiters.bucket4jPaced(limit, SLOWEST));
            all.put("RRateLimiter", limit -> limiters.redisson(limit, Duration.ZERO));
            all.put("RRateLimiter, padded", limit -> limiters.redisson(limit, SLOWEST));
            all.put("Resilience4j per worker", limit -> limiters.resilience4j(limit, CALLERS));
            Bench.row("Load | Limiter | 429s | Busiest window | Budget used, %");
            for (Load load : List.of(
                    new Load("saturating, 2 s", Duration.ofSeconds(2), 10, false, 3),
                    new Load("bursty, 2 s", Duration.ofSeconds(2), 12, true, 3),
                    new Load("saturating, 60 s", Duration.ofSeconds(60), 3, false, 1))) {
                Map<String, List<Future<Run>>> runs = new LinkedHashMap<>();
                all.forEach((name, make) -> runs.put(
                        name,
                        IntStream.range(0, load.runs())
                                .mapToObj(seed -> {
                                    Limiters.Limiter limiter = make.apply(new Limit(LIMIT, load.window()));
                                    return threads.submit(() -> measure(limiter, load, seed, threads));
                                })
                                .toList()));
                Map<String, Run> firsts = new LinkedHashMap<>();
                for (Map.Entry<String, List<Future<Run>>> entry : runs.entrySet()) {
                    report(load, entry.getKey(), entry.getValue());
                    firsts.put(entry.getKey(), entry.getValue().get(0).get());
                }
                if (load.runs() == 1) {
                    Path chart = BenchPool.LAUNCHER.resolveSibling("lab/target/limiters.svg");
                    Files.writeString(chart, WindowChart.draw(firsts, 60));
                    System.out.println("The chart is in " + chart);
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static void report(Load load, String limiter, List<Future<Run>> runs) throws Exception {
        Samples refused = new Samples();
        Samples busiest = new Samples();
        Samples used = new Samples();
        for (Future<Run> future : runs) {
            Run run = future.get();
            refused.add(run.refused());
            busiest.add(run.busiest());
            // At full use, each admitted request comes one window after the twentieth before it.
            List<Double> times = run.admitted();
            double cycle = IntStream.range(LIMIT, times.size())
                    .mapToDouble(i -> times.get(i) - times.get(i - LIMIT))
                    .average()
                    .orElseThrow();
            used.add(100 * load.window().toSeconds() / cycle);
        }
        // Refusals lengthen that cycle, so the figure would be unfair to a limiter that had any.
        boolean meaningful = !load.bursty() && refused.quantile(1) == 0;
        Bench.row(load.name(), limiter, refused.spread(0), busiest.spread(0), meaningful ? used.spread(1) : "");
    }

    private static Run measure(Limiters.Limiter limiter, Load load, int seed, ExecutorService threads)
            throws Exception {
        try (PracticeBoard board = PracticeBoard.start(new Rules(Generation.V0_3, LIMIT, 1, load.window()))) {
            long start = System.nanoTime();
            List<Double> admitted = new CopyOnWriteArrayList<>();
            board.intercept((arrival, own) -> {
                admitted.add((arrival.atNanos() - start) / 1e9);
                return own.get();
            });
            List<Callable<Void>> callers = IntStream.range(0, CALLERS)
                    .<Callable<Void>>mapToObj(caller ->
                            () -> call(limiter, caller, load, board.url(), new Random(seed * 100L + caller), start))
                    .toList();
            for (Future<Void> caller : threads.invokeAll(callers)) {
                caller.get();
            }
            Traffic traffic = board.traffic();
            List<Double> arrivals = traffic.arrivals().stream()
                    .map(arrival -> (arrival.atNanos() - start) / 1e9)
                    .toList();
            return new Run(
                    arrivals, admitted.stream().sorted().toList(), traffic.refused(), traffic.busiestWindow("GET"));
        }
    }

    private static Void call(Limiters.Limiter limiter, int caller, Load load, URI board, Random random, long start)
            throws Exception {
        double end = load.windows() + 1.5 / load.window().toSeconds();
        for (double at = 0;
                at < end;
                at = (double) (System.nanoTime() - start) / load.window().toNanos()) {
            // A burst wants all it can get for a window, and begins at no particular point of the limiter's own.
            boolean resting = load.bursty() && (at + 1) % 2.7 < 1.7;
            Optional<Runnable> permit = resting ? Optional.empty() : limiter.tryAcquire(caller);
            if (permit.isEmpty()) {
                Thread.sleep(40);
                continue;
            }
            Thread.sleep(random.nextInt(50) == 0 ? random.nextLong(100, SLOWEST.toMillis()) : random.nextInt(101));
            HttpURLConnection request =
                    (HttpURLConnection) board.resolve("/a2a/tasks").toURL().openConnection();
            request.getResponseCode();
            request.disconnect();
            permit.get().run();
        }
        return null;
    }
}
