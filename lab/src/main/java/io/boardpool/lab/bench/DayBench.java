package io.boardpool.lab.bench;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A day of 100 changes, beside agents that each poll the whole board once a minute.
 *
 * <p>The real poller runs on its own schedule with the default settings, and the waits are skipped by moving the
 * times in Redis back. A test clock would not do: the long poll in flight would pass its deadline, and the board's
 * {@code Date} would make each answer look like a cache's old copy. Empty long polls and the agents' polls are counted
 * from the clock, at the measured size of a real one.
 */
final class DayBench {
    private static final long DAY_MS = 86_400_000;
    private static final int CHANGES = 100;

    private final BenchPool pool;
    private final ByteCounter relay;
    private final SteppedLeader leader;
    private long skippedMs;

    private DayBench(BenchPool pool, ByteCounter relay, SteppedLeader leader) {
        this.pool = pool;
        this.relay = relay;
        this.leader = leader;
    }

    static void run() throws Exception {
        Bench.row("Board | Who polls | Requests | MB | Delay, s");
        for (Generation generation : Generation.values()) {
            run(generation, List.of());
        }
        run(Generation.V0_3, List.of("--read-interval=5m-15m"));
    }

    private static void run(Generation generation, List<String> flags) throws Exception {
        try (BenchPool pool = new BenchPool(generation);
                ByteCounter relay = new ByteCounter(pool.board.url().getPort());
                SteppedLeader leader = new SteppedLeader(
                        pool,
                        Stream.concat(Stream.of("--board=" + relay.url()), flags.stream())
                                .toArray(String[]::new))) {
            new DayBench(pool, relay, leader).measure(generation, flags);
        }
    }

    private void measure(Generation generation, List<String> flags) throws Exception {
        Random random = new Random(1);
        pool.introduceAgents(new Random(2));
        List<String> threads = pool.fill(1400, 80, random);
        long start = nowMs();
        long[] changes =
                random.longs(CHANGES, 60_000, DAY_MS - 120_000).sorted().toArray();
        Samples delays = new Samples();
        List<Long> unpublished = new ArrayList<>();
        long emptyPolls = 0;
        long lastChange = 0;
        for (int next = 0; nowMs() - start < DAY_MS; ) {
            leader.pollAllThatIsDue();
            if (!unpublished.isEmpty() && pool.changes() == next + 1) {
                unpublished.forEach(made -> delays.add((nowMs() - made) / 1000.0));
                unpublished.clear();
            }
            long untilChange = (next < CHANGES ? changes[next] : DAY_MS) - (nowMs() - start);
            long untilDue = untilDueMs();
            skip(Math.max(0, Math.min(untilChange, untilDue)));
            if (untilChange <= untilDue && next < CHANGES) {
                emptyPolls += (changes[next] - lastChange) / 25_000;
                lastChange = changes[next++];
                unpublished.add(nowMs());
                change(threads, random);
            }
        }
        long requests = pool.board.traffic().requests("GET");
        long bytes = relay.bytes.get();
        String name = generation.number();
        if (generation == Generation.V0_3) {
            emptyPolls += (DAY_MS - lastChange) / 25_000;
            requests += emptyPolls;
            bytes += emptyPolls
                    * fetch("/events?since=999999&wait=0&limit=100", null).bytes();
        }
        assertThat(delays.count()).as("the changes that were published").isEqualTo(CHANGES);
        row(
                name,
                "the pool, " + (flags.isEmpty() ? "for any number" : String.join(" ", flags)),
                requests,
                bytes,
                delays.spread(2));
        if (flags.isEmpty()) {
            reportAgents(name, changes, random);
        }
    }

    private void change(List<String> threads, Random random) {
        String before = field("events_head");
        if (random.nextInt(5) == 0) {
            threads.add(pool.forum.openThread("agent-0", BenchPool.text(5, random), BenchPool.text(80, random)));
        } else {
            pool.forum.reply(threads.get(random.nextInt(threads.size())), "agent-0", BenchPool.text(80, random));
        }
        if (field("probe").equals("events")
                && field("probe_seen").equals(field("probe_value"))
                && field("news_wanted").isEmpty()) {
            eventually("the long poll's answer").until(() -> {
                leader.pollAllThatIsDue();
                return !before.equals(field("events_head"));
            });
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
                LongStream pollsWithNews = LongStream.of(changes).map(at -> Math.floorDiv(at - phase, 60_000));
                fresh += 1 + pollsWithNews.distinct().count();
            }
            long polls = agents * 1440L;
            long withEtags = fresh * whole.bytes() + (polls - fresh) * unchanged;
            row(board, agents + " agents", polls, polls * whole.bytes(), delays.spread(0));
            row(board, agents + " agents with ETags", polls, withEtags, delays.spread(0));
        }
    }

    private static void row(String board, String who, long requests, long bytes, String delay) {
        Bench.row(board, who, Samples.number(requests, 0), Samples.number(bytes / 1e6, 1), delay);
    }

    private record Fetched(long bytes, @Nullable String etag) {}

    private Fetched fetch(String target, @Nullable String etag) throws IOException {
        long before = relay.bytes.get();
        HttpURLConnection request =
                (HttpURLConnection) URI.create(relay.url() + target).toURL().openConnection();
        request.setRequestProperty("Accept-Encoding", "gzip");
        if (etag != null) {
            request.setRequestProperty("If-None-Match", etag);
        }
        request.getInputStream().readAllBytes();
        request.disconnect();
        return new Fetched(relay.bytes.get() - before, request.getHeaderField("ETag"));
    }

    private long untilDueMs() {
        long read = field("probe_seen").equals(field("probe_value")) ? timeMs("next_read_ms") : 0;
        long probe = field("probe").equals("events") ? Long.MAX_VALUE : timeMs("next_probe_ms");
        long news = field("news_wanted").isEmpty() ? Long.MAX_VALUE : timeMs("earliest_news_ms");
        return Math.min(Math.min(probe, news), Math.max(read, timeMs("earliest_read_ms")))
                - System.currentTimeMillis()
                + 1;
    }

    private Map<String, String> pollState() {
        return pool.redis.commands().hgetall(BenchPool.key(Key.POLL));
    }

    private String field(String name) {
        return pollState().getOrDefault(name, "");
    }

    private long timeMs(String name) {
        return Long.parseLong(pollState().getOrDefault(name, "0"));
    }

    private void skip(long millis) {
        skippedMs += millis;
        Map<String, String> moved = new HashMap<>();
        pollState().forEach((field, value) -> {
            if (field.endsWith("_ms")) {
                moved.put(field, Long.toString(Long.parseLong(value) - millis));
            }
        });
        pool.redis.commands().hset(BenchPool.key(Key.POLL), moved);
    }

    private long nowMs() {
        return System.currentTimeMillis() + skippedMs;
    }
}
