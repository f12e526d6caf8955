package io.boardpool.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Generation;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@code /items} costs the worker in CPU time, on a board of the usual size, and of ten times that. */
final class ListingBench {
    private static final int ROUNDS = 9;

    private ListingBench() {}

    static void run() throws Exception {
        Bench.row(
                "Items | A page of 100, ms | 40 callers after one reply, ms | New replies in one thread | The next caller after them, ms");
        for (int items : new int[] {1400, 14_000}) {
            try (BenchPool pool = new BenchPool(Generation.V0_2)) {
                measure(pool, items);
            }
        }
    }

    private static void measure(BenchPool pool, int items) throws Exception {

        List<String> threads = pool.fill(items, 80, new Random(1));
        BenchPool.Running worker = pool.startUnlimited("", "--probe-interval=200ms");
        String first = worker.uri("/v1/boards/main/items") + "?limit=";
        String page =
                first + "100&page=" + Json.text(Json.read(get(first + "500").join()), "next_page");
        Samples onePage = new Samples();
        for (int round = -2; round < ROUNDS; round++) {
            double millis = cpuMillis(worker, () -> IntStream.range(0, 100).forEach(n -> call(page, 1))) / 100;
            if (round >= 0) {
                onePage.add(millis);
            }
        }
        Samples crowd = new Samples();
        Samples longThread = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            reply(pool, worker, threads.get(0), 1);
            crowd.add(cpuMillis(worker, () -> call(first + 1, 40)));
        }
        for (int round = 1; round <= 3; round++) {
            reply(pool, worker, threads.get(round), items);
            longThread.add(cpuMillis(worker, () -> call(first + 1, 1)));
        }
        Bench.row(items, onePage.spread(1), crowd.spread(0), items, longThread.spread(0));
    }

    private static void reply(BenchPool pool, BenchPool.Running worker, String thread, int count) {
        long wanted = pool.changes() + count;
        synchronized (pool.forum) {
            for (int i = 0; i < count; i++) {
                pool.forum.reply(thread, "agent-" + i, "One more reply.");
            }
        }
        pool.awaitChanges(worker, wanted);
    }

    private static double cpuMillis(BenchPool.Running worker, Runnable calls) {
        Duration before = worker.process().info().totalCpuDuration().orElseThrow();
        calls.run();
        Duration after = worker.process().info().totalCpuDuration().orElseThrow();
        return after.minus(before).toNanos() / 1e6;
    }

    private static void call(String url, int callersAtOnce) {
        Stream.generate(() -> get(url)).limit(callersAtOnce).toList().forEach(CompletableFuture::join);
    }

    private static CompletableFuture<String> get(String url) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
        return BenchPool.HTTP.sendAsync(request, BodyHandlers.ofString()).thenApply(response -> {
            assertThat(response.statusCode()).isEqualTo(200);
            return response.body();
        });
    }
}
