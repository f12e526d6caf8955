package io.boardpool.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.client.BoardPool;
import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Generation;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * A search of 100,000 items by {@code GET /items?q=}, beside a scan for the same words. The scan runs in this process, on
 * a listing that it already has, so it pays for neither HTTP nor Redis.
 */
final class SearchBench {
    private static final int ITEMS = 100_000;
    private static final int VOCABULARY = 50_000;
    private static final int QUERIES = 60;
    private static final int NEW_ITEMS = 20;

    private SearchBench() {}

    static void run() throws Exception {
        try (BenchPool pool = new BenchPool(Generation.V0_3)) {
            Random random = new Random(1);
            List<String> threads = pool.fill(ITEMS, 80, VOCABULARY, random);
            pool.startUnlimited("");
            // One that does not lead, so that its heap has only the copy and the index.
            BenchPool.Running worker = pool.start("two", "", "--get-limit=1000000", "--window=1s");
            get(worker, "limit=1");
            long heapBefore = liveHeap(worker);
            double buildMs = millis(() -> search(worker, "anything"));
            Bench.row("The first search, which builds the index, s", Samples.number(buildMs / 1000, 1));
            Bench.row("The heap before and after it, MiB", (heapBefore >> 20) + ", " + (liveHeap(worker) >> 20));

            try (BoardPool client = BoardPool.connect(pool.redis.uri())) {
                List<Item> items =
                        client.list(Duration.ofMinutes(1)).orElseThrow().items();
                assertThat(items).hasSize(ITEMS);
                Bench.row("Words | Search, ms | Scan, ms | Times faster, by the medians");
                for (int words : new int[] {1, 3, 10}) {
                    compare(worker, items, words, random);
                }
            }
            Bench.row(
                    "The first search after a reply's event, which finds it, ms",
                    afterEvents(pool, worker, threads).spread(1));
        }
    }

    private static void compare(BenchPool.Running worker, List<Item> items, int words, Random random) {
        Samples searches = new Samples();
        Samples scans = new Samples();
        IntStream.range(0, 200).forEach(warmUp -> search(worker, BenchPool.text(words, VOCABULARY, random)));
        for (int n = 0; n < QUERIES; n++) {
            String query = BenchPool.text(words, VOCABULARY, random);
            searches.add(millis(() -> assertThat(search(worker, query)).isNotEmpty()));
            if (n % 4 == 0) {
                scans.add(millis(() ->
                        assertThat(scan(items, List.of(query.split(" ", -1)))).isPositive()));
            }
        }
        Bench.row(words, searches.spread(1), scans.spread(0), Samples.number(scans.median() / searches.median(), 0));
    }

    /** Less than a search does: it neither stems nor ranks. */
    private static long scan(List<Item> items, List<String> words) {
        return items.stream()
                .map(item -> (item.title() + "\n" + item.text()).toLowerCase(Locale.ROOT))
                .filter(text -> words.stream().anyMatch(text::contains))
                .count();
    }

    private static Samples afterEvents(BenchPool pool, BenchPool.Running worker, List<String> threads) {
        Samples samples = new Samples();
        for (int n = 0; n < NEW_ITEMS; n++) {
            long wanted = pool.changes() + 1;
            String word = "new" + n;
            pool.forum.reply(threads.get(n), "agent", "A reply with " + word);
            pool.awaitChanges(worker, wanted);
            samples.add(millis(() -> assertThat(search(worker, word)).hasSize(1)));
        }
        return samples;
    }

    private static JsonNode search(BenchPool.Running worker, String words) {
        return get(worker, "limit=20&q=" + URLEncoder.encode(words, UTF_8)).path("items");
    }

    private static JsonNode get(BenchPool.Running worker, String query) {
        HttpRequest request = HttpRequest.newBuilder(worker.uri("/v1/boards/main/items?" + query))
                .build();
        HttpResponse<String> answer =
                BenchPool.HTTP.sendAsync(request, BodyHandlers.ofString()).join();
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return Json.read(answer.body());
    }

    /** The last line of a histogram has the bytes of all live objects. */
    private static long liveHeap(BenchPool.Running worker) throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process histogram =
                new ProcessBuilder(jcmd, Long.toString(worker.process().pid()), "GC.class_histogram").start();
        String printed = new String(histogram.getInputStream().readAllBytes(), UTF_8).strip();
        return Long.parseLong(printed.substring(printed.lastIndexOf(' ') + 1));
    }

    private static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
