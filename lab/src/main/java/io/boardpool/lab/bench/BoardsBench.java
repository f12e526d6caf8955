package io.boardpool.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.StreamIds;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.lettuce.core.Range;
import io.lettuce.core.ScriptOutputType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Hundreds of quiet 0.3 boards on three workers with the default settings. It reads /proc, so it needs Linux. */
final class BoardsBench {
    private static final int WORKERS = 3;
    private static final Duration WATCHED = Duration.ofMinutes(1);
    private static final Rules RULES = new Rules(Generation.V0_3, 20, 8, Duration.ofSeconds(60));

    private final BenchPool pool;
    private final List<PracticeBoard> boards = new ArrayList<>();
    private final List<Process> workers = new ArrayList<>();

    private BoardsBench(BenchPool pool) {
        this.pool = pool;
    }

    static void run() throws Exception {
        Bench.row(
                "Boards | Commands a second for each | Redis's CPU, % | Redis, MiB | Most MiB | Most threads | Connections a worker | Most led, of its share"
                        + " | Moves while idle | Post sent, ms | Change to stream, s | Request to stream, ms | Led again after SIGKILL, s");
        for (int count : List.of(30, 300, 1000)) {
            try (BenchPool pool = new BenchPool(RULES)) {
                BoardsBench bench = new BoardsBench(pool);
                try {
                    bench.start(count);
                    bench.measure();
                } finally {
                    bench.boards.parallelStream().forEach(PracticeBoard::close);
                }
            }
        }
    }

    /** The first worker starts alone and takes every board, so the others get theirs by handovers. */
    private void start(int count) throws IOException, InterruptedException {
        StringBuilder yaml = new StringBuilder("boards:\n");
        for (int n = 0; n < count; n++) {
            PracticeBoard board = PracticeBoard.start(RULES);
            boards.add(board);
            for (int thread = 0; thread < 20; thread++) {
                board.forum()
                        .reply(board.forum().openThread("ann", "A title", "Some text to read"), "bob", "An answer");
            }
            yaml.append("  b" + n + ": {url: \"" + board.url() + "\"}\n");
        }
        String config = "--config=" + Files.writeString(pool.directory.resolve("boards.yaml"), yaml);
        for (int n = 0; n < WORKERS; n++) {
            workers.add(pool.startOn("b0", "w" + n, "", config).process());
            BenchPool.until(workers.get(n), () -> !fields(Key.FEED, "seq").contains(""));
        }
        // Long enough for the handovers, and for each first scan's aftermath.
        Thread.sleep(30_000);
    }

    private void measure() throws IOException, InterruptedException {
        List<String> fences = fields(Key.LEADER, "fence");
        double cpuBefore = redisCpuSeconds();
        Thread.sleep(WATCHED.toMillis());
        double cpuPercent = 100 * (redisCpuSeconds() - cpuBefore) / WATCHED.toSeconds();
        // Apart from the CPU time, which MONITOR raises.
        double commands = (double) commandsDuring(WATCHED) / WATCHED.toSeconds() / boards.size();
        List<String> laterFences = fields(Key.LEADER, "fence");
        long moves = IntStream.range(0, fences.size())
                .filter(n -> !fences.get(n).equals(laterFences.get(n)))
                .count();
        Map<String, Long> led = fields(Key.LEADER, "worker").stream()
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        long kib = 0;
        long threads = 0;
        for (Process worker : workers) {
            kib = Math.max(kib, BenchPool.status(worker, "VmHWM"));
            threads = Math.max(threads, BenchPool.status(worker, "Threads"));
        }
        long connections = pool.redis
                        .commands()
                        .clientList()
                        .lines()
                        .filter(line -> !line.contains("flags=O"))
                        .count()
                - 1;
        Samples fromChange = new Samples();
        Samples fromRequest = new Samples();
        measureChanges(fromChange, fromRequest);
        Bench.row(
                boards.size(),
                Samples.number(commands, 2),
                Samples.number(cpuPercent, 1),
                Samples.number(BenchPool.info(pool.redis, "used_memory") / 1048576.0, 1),
                kib / 1024,
                threads,
                Samples.number((double) connections / WORKERS, 1),
                Samples.number((double) Collections.max(led.values()) * WORKERS / boards.size(), 2),
                moves,
                postDelays().spread(0),
                fromChange.spread(2),
                fromRequest.spread(0),
                Samples.number(takeoverSeconds(), 1));
    }

    private double redisCpuSeconds() {
        return Pattern.compile("used_cpu_(?:sys|user):([0-9.]+)")
                .matcher(pool.redis.commands().info("cpu"))
                .results()
                .mapToDouble(found -> Double.parseDouble(found.group(1)))
                .sum();
    }

    /** A new thread on each of 30 boards: the time to its event from when it was made, and from the board's next request. */
    private void measureChanges(Samples fromChange, Samples fromRequest) throws InterruptedException {
        Map<Integer, Instant> made = new HashMap<>();
        for (int n = 0; n < boards.size(); n += (boards.size() + 29) / 30) {
            made.put(n, Instant.now());
            boards.get(n).forum().openThread("ann", "News", "Some text to read");
            Thread.sleep(200);
        }
        made.forEach((n, at) -> {
            String changes = Key.CHANGES.in("b" + n);
            BenchPool.until(workers.get(0), () -> pool.redis.commands().xlen(changes) > 1);
            String entry = pool.redis
                    .commands()
                    .xrange(changes, Range.unbounded())
                    .get(1)
                    .getId();
            long publishedMs = StreamIds.millisOf(entry);
            Instant asked = boards.get(n).traffic().arrivals().stream()
                    .map(Arrival::at)
                    .filter(at::isBefore)
                    .findFirst()
                    .orElseThrow();
            fromChange.add((publishedMs - at.toEpochMilli()) / 1e3);
            fromRequest.add((double) (publishedMs - asked.toEpochMilli()));
        });
    }

    /** What clients send, as MONITOR shows it. The commands inside a script are not counted. */
    private long commandsDuring(Duration length) throws IOException {
        try (Socket monitor = new Socket(InetAddress.getLoopbackAddress(), pool.redis.port())) {
            monitor.getOutputStream().write("MONITOR\r\n".getBytes(UTF_8));
            long endNanos = System.nanoTime() + length.toNanos();
            return new BufferedReader(new InputStreamReader(monitor.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> System.nanoTime() < endNanos)
                    .filter(line -> line.contains(" [0 ") && !line.contains(" [0 lua]"))
                    .count();
        }
    }

    /** From a plain XADD on a sleeping board until the post arrives there. */
    private Samples postDelays() throws InterruptedException {
        Samples delays = new Samples();
        for (int n = 0; n < 21; n++) {
            PracticeBoard board = boards.get(n);
            long beganNanos = System.nanoTime();
            pool.redis
                    .commands()
                    .xadd(
                            Key.INBOX.in("b" + n),
                            Map.of(
                                    "write",
                                    "thread",
                                    "agent",
                                    "cat",
                                    "args",
                                    "{\"title\": \"A question\", \"text\": \"Some words about it.\"}"));
            BenchPool.until(workers.get(0), () -> board.traffic().busiestWindow("POST") > 0);
            delays.add((System.nanoTime() - beganNanos) / 1e6);
            Thread.sleep(200);
        }
        return delays;
    }

    private double takeoverSeconds() {
        long beganNanos = System.nanoTime();
        workers.get(0).destroyForcibly();
        BenchPool.until(workers.get(1), () -> Collections.disjoint(fields(Key.LEADER, "worker"), List.of("", "w0")));
        return (System.nanoTime() - beganNanos) / 1e9;
    }

    /** That field of each board's hash, or the empty string. */
    private List<String> fields(Key key, String field) {
        String[] keys =
                IntStream.range(0, boards.size()).mapToObj(n -> key.in("b" + n)).toArray(String[]::new);
        String script =
                "local all = {} for i, key in ipairs(KEYS) do all[i] = redis.call('HGET', key, ARGV[1]) or '' end return all";
        return pool.redis.commands().eval(script, ScriptOutputType.MULTI, keys, field);
    }
}
