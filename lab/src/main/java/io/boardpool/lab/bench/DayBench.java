package io.boardpool.lab.bench;

import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.TestWorker;
import io.boardpool.worker.poll.ProbeMode;
import io.boardpool.local.practice.Generation;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * A day of 100 changes, beside agents that each poll the whole board once a minute.
 *
 * <p>The real poller runs on its own schedule with the default settings, and the waits are skipped by moving the
 * times in Redis back. Empty long polls and the agents' polls are counted from the clock, at the measured size of a
 * real one.
 */
final class DayBench {
    private static final long DAY_MS = 86_400_000;
    private static final int CHANGES = 100;

    private final Rig rig;
    private final ByteCounter wire;
    private final TestWorker worker;
    private long skippedMs;

    private DayBench(Rig rig, ByteCounter wire, TestWorker worker) {
        this.rig = rig;
        this.wire = wire;
        this.worker = worker;
    }

    static void run() throws Exception {
        Bench.row("Board", "Who polls", "Requests", "MB", "Delay, s");
        for (Generation generation : Generation.values()) {
            try (Rig rig = new Rig(Rig.unlimited(generation));
                    ByteCounter wire = new ByteCounter(rig.board.url().getPort());
                    TestWorker worker = TestWorker.start(wire.url(), rig.directory, setup -> {
                        setup.server = rig.redis;
                        setup.probe = ProbeMode.AUTO;
                        setup.readGap = Duration.ofSeconds(10);
                        setup.probeInterval = Duration.ofSeconds(30);
                        setup.readMin = Duration.ofMinutes(5);
                    })) {
                new DayBench(rig, wire, worker.lead()).play(generation);
            }
        }
    }

    private void play(Generation generation) throws Exception {
        Random random = new Random(1);
        List<String> threads = Rig.fill(rig.board.forum(), 1400, 80, random);
        long start = nowMs();
        long[] changes =
                random.longs(CHANGES, 60_000, DAY_MS - 120_000).sorted().toArray();
        Samples delays = new Samples();
        List<Long> unheard = new ArrayList<>();
        long emptyPolls = 0;
        long lastChange = 0;
        for (int next = 0; nowMs() - start < DAY_MS; ) {
            pollAllThatIsDue();
            if (!unheard.isEmpty() && worker.commands().xlen(worker.redis.key(Key.CHANGES)) == next + 1) {
                unheard.forEach(made -> delays.add((nowMs() - made) / 1000.0));
                unheard.clear();
            }
            long untilChange = (next < CHANGES ? changes[next] : DAY_MS) - (nowMs() - start);
            long untilDue = untilDueMs();
            skip(Math.max(0, Math.min(untilChange, untilDue)));
            if (untilChange <= untilDue && next < CHANGES) {
                emptyPolls += (changes[next] - lastChange) / 25_000;
                lastChange = changes[next++];
                unheard.add(nowMs());
                change(threads, random);
            }
        }
        long requests = rig.board.traffic().requests("GET");
        long bytes = wire.bytes.get();
        String name = generation == Generation.V0_2 ? "0.2" : "0.3";
        if (generation == Generation.V0_3) {
            emptyPolls += (DAY_MS - lastChange) / 25_000;
            requests += emptyPolls;
            bytes += emptyPolls
                    * fetch("/events?since=999999&wait=0&limit=100", null).bytes();
        }
        Bench.row(
                name,
                "the pool, for any number",
                Samples.number(requests, 0),
                Samples.number(bytes / 1e6, 1),
                delays.spread(2));
        reportAgents(name, changes, random);
    }

    private void change(List<String> threads, Random random) {
        String before = worker.hash(Key.POLL).get("probe_seen");
        if (random.nextInt(5) == 0) {
            threads.add(rig.board.forum().openThread("agent-0", Rig.text(5, random), Rig.text(80, random)));
        } else {
            rig.board.forum().reply(threads.get(random.nextInt(threads.size())), "agent-0", Rig.text(80, random));
        }
        Map<String, String> poll = worker.hash(Key.POLL);
        if (poll.get("probe").equals("events") && before.equals(poll.get("probe_value"))) {
            worker.pollUntil(() -> !before.equals(worker.hash(Key.POLL).get("probe_seen")));
        }
    }

    private void reportAgents(String board, long[] changes, Random random) throws IOException {
        Fetched whole = fetch("/board.json?limit=500", null);
        long unchanged = fetch("/board.json?limit=500", whole.etag()).bytes();
        for (int agents : new int[] {5, 50}) {
            Samples delays = new Samples();
            long fresh = 0;
            for (int agent = 0; agent < agents; agent++) {
                long phase = random.nextInt(60_000);
                LongStream.of(changes).forEach(at -> delays.add(Math.floorMod(phase - at, 60_000) / 1000.0));
                fresh += 1
                        + LongStream.of(changes)
                                .map(at -> Math.floorDiv(at - phase, 60_000))
                                .distinct()
                                .count();
            }
            long polls = agents * 1440L;
            long withEtags = fresh * whole.bytes() + (polls - fresh) * unchanged;
            Bench.row(
                    board,
                    agents + " agents",
                    Samples.number(polls, 0),
                    Samples.number(polls * whole.bytes() / 1e6, 1),
                    delays.spread(0));
            Bench.row(
                    board,
                    agents + " agents with ETags",
                    Samples.number(polls, 0),
                    Samples.number(withEtags / 1e6, 1),
                    delays.spread(0));
        }
    }

    private record Fetched(long bytes, String etag) {}

    private Fetched fetch(String target, String etag) throws IOException {
        long before = wire.bytes.get();
        HttpURLConnection request =
                (HttpURLConnection) URI.create(wire.url() + target).toURL().openConnection();
        request.setRequestProperty("Accept-Encoding", "gzip");
        if (etag != null) {
            request.setRequestProperty("If-None-Match", etag);
        }
        request.getInputStream().readAllBytes();
        request.disconnect();
        return new Fetched(wire.bytes.get() - before, request.getHeaderField("ETag"));
    }

    private void pollAllThatIsDue() {
        for (Duration wait = Duration.ZERO; wait.isZero(); ) {
            wait = worker.poller.pollOnce();
        }
    }

    private long untilDueMs() {
        Fields poll = new Fields(worker.hash(Key.POLL));
        long read = poll.text("probe_seen").equals(poll.text("probe_value")) ? poll.number("next_read_ms") : 0;
        long probe = poll.text("probe").equals("events") ? Long.MAX_VALUE : poll.number("next_probe_ms");
        return Math.min(probe, Math.max(read, poll.number("earliest_read_ms"))) - System.currentTimeMillis() + 1;
    }

    private void skip(long millis) {
        skippedMs += millis;
        Map<String, String> moved = new HashMap<>();
        worker.hash(Key.POLL).forEach((field, value) -> {
            if (field.endsWith("_ms")) {
                moved.put(field, Long.toString(Long.parseLong(value) - millis));
            }
        });
        worker.commands().hset(worker.redis.key(Key.POLL), moved);
    }

    private long nowMs() {
        return System.currentTimeMillis() + skippedMs;
    }
}
