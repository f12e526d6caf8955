package io.boardpool.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Generation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** Crowds of callers on one leader in the launcher's heap, with a board of 60 MB that keeps changing. */
final class CrowdBench {
    private static final int REPLIES = 6000;
    private static final int CALLERS = 1000;
    private static final String BOARD = "/v1/boards/main/";
    private static final Pattern FULL_COLLECTION = Pattern.compile("Pause Full .*->([0-9]+)M");

    /** One letter outside Latin-1 makes Java keep two bytes for every character, which is the worst case. */
    private static final String LONGEST = "я" + "x".repeat(9999);

    private final BenchPool pool;
    private final BenchPool.Running worker;
    private final Path gcLog;
    private final List<String> threads = new ArrayList<>();

    private CrowdBench(BenchPool pool) throws IOException {
        this.pool = pool;
        gcLog = pool.directory.resolve("gc.log");
        while (threads.size() < 1500) {
            threads.add(pool.forum.openThread("ann", "A long thread", "Write at length."));
        }
        worker = pool.startUnlimited("-Xlog:gc:file=" + gcLog);
    }

    static void run() throws Exception {
        try (BenchPool pool = new BenchPool(Generation.V0_3)) {
            new CrowdBench(pool).measure();
        }
    }

    private void measure() throws Exception {
        String cursor = Json.text(Json.read(IOUtils.toString(worker.uri(BOARD + "changes"), UTF_8)), "cursor");
        synchronized (pool.forum) {
            for (int i = 0; i < REPLIES; i++) {
                pool.forum.reply(threads.get(i % threads.size()), "bob", LONGEST);
            }
        }
        pool.awaitChanges(worker, 1 + REPLIES);
        String items = BOARD + "items?collection=replies&limit=1000";
        String changes = BOARD + "changes?limit=1000&cursor=" + cursor;
        String readThread = """
                {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
                 "params": {"name": "read_thread", "arguments": {"thread_id": "%s"}}}""".formatted(threads.get(0));

        Bench.row("Callers | Answers | Seconds | /livez meanwhile, ms | Most heap after a full collection so far, MiB");
        crowd("/items", get(items));
        crowd("/changes", get(changes));
        crowd("/changes, with a filter that nothing passes", get(changes + "&agent=nobody"));
        crowd("/dashboard.json", get("/dashboard.json"));
        crowd("MCP read_thread", post("/mcp", readThread));
        crowd("MCP, with bodies of 256 KiB", post("/mcp", readThread + " ".repeat(256 * 1024)));
        notReading("/items", CALLERS, raw(items, "*/*").repeat(10));
        notReading("event streams", 5000, raw(changes, "text/event-stream"));
    }

    private void crowd(String name, HttpRequest request) throws Exception {
        long began = System.nanoTime();
        long changes = changeBoard();
        List<CompletableFuture<String>> answers =
                Stream.generate(() -> status(request)).limit(CALLERS).toList();
        double probe = probeMillis();
        Map<String, Long> counts = answers.stream()
                .collect(Collectors.groupingBy(CompletableFuture::join, TreeMap::new, Collectors.counting()));
        report(CALLERS + " of " + name, counts, began, probe, changes);
    }

    private void notReading(String name, int callers, String request) throws Exception {
        long began = System.nanoTime();
        List<Socket> sockets = new ArrayList<>();
        try {
            while (sockets.size() < callers) {
                Socket socket = new Socket();
                sockets.add(socket);
                socket.setReceiveBufferSize(4096);
                socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), worker.port()));
                socket.getOutputStream().write(request.getBytes(UTF_8));
            }
            long changes = changeBoard();
            Thread.sleep(10_000);
            report(callers + " of " + name + " that never read", "", began, probeMillis(), changes);
        } finally {
            sockets.forEach(IOUtils::closeQuietly);
        }
    }

    /** Makes the leader read the board, and the worker list its copy again. Returns the count of changes after it. */
    private long changeBoard() {
        long before = pool.changes();
        pool.forum.removeReply(threads.get(1), 0);
        pool.forum.reply(threads.get(1), "bob", LONGEST);
        return before + 2;
    }

    private void report(String name, Object answers, long began, double probe, long changes) throws Exception {
        String seconds = Samples.number((System.nanoTime() - began) / 1e9, 1);
        pool.awaitChanges(worker, changes);
        int heap = FULL_COLLECTION
                .matcher(Files.readString(gcLog))
                .results()
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .max()
                .orElse(0);
        Bench.row(name, answers, seconds, Samples.number(probe, 0), heap);
    }

    private double probeMillis() throws Exception {
        long began = System.nanoTime();
        IOUtils.toByteArray(worker.uri("/livez"));
        return (System.nanoTime() - began) / 1e6;
    }

    private CompletableFuture<String> status(HttpRequest request) {
        return BenchPool.HTTP
                .sendAsync(request, HttpResponse.BodyHandlers.discarding())
                .handle((response, failure) -> response == null ? failure.toString() : "" + response.statusCode());
    }

    private HttpRequest get(String path) {
        return HttpRequest.newBuilder(worker.uri(path))
                .timeout(Duration.ofMinutes(2))
                .build();
    }

    private HttpRequest post(String path, String json) {
        return HttpRequest.newBuilder(get(path), (name, value) -> true)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArrays(List.of(json.getBytes(UTF_8))))
                .build();
    }

    private static String raw(String path, String accept) {
        return "GET " + path + " HTTP/1.1\r\nHost: localhost\r\nAccept: " + accept + "\r\n\r\n";
    }
}
