package io.boardpool.lab.bench;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.GitHubImitation;
import io.boardpool.testkit.GitHubLimits;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** What one new reply costs the board, at a growing number of threads, beside what a scan costs. */
final class ReplyBench {
    private static final int[] SIZES = {1_000, 10_000, 100_000};
    private static final int WORDS = 24;
    private static final int OUT_OF_REACH = 1_000_000;

    private final BenchPool pool;
    private final ByteCounter relay;
    private final SteppedLeader leader;
    private final LongSupplier requests;

    private record Cost(Samples requests, Samples bytes) {
        Cost() {
            this(new Samples(), new Samples());
        }
    }

    private ReplyBench(BenchPool pool, ByteCounter relay, SteppedLeader leader, LongSupplier requests) {
        this.pool = pool;
        this.relay = relay;
        this.leader = leader;
        this.requests = requests;
    }

    static void run() throws IOException {
        Bench.row("Profile | Threads | One reply: requests | bytes | The first load: requests | MB");
        for (int threads : SIZES) {
            onRendezvous(threads);
        }
        for (int threads : SIZES) {
            onGitHub(threads);
        }
    }

    /** A reply costs the answer to a long poll, the fetch of its thread, and the next long poll's request. */
    private static void onRendezvous(int size) throws IOException {
        try (BenchPool pool = new BenchPool(Generation.V0_3);
                ByteCounter relay = new ByteCounter(pool.board.url().getPort());
                SteppedLeader leader = new SteppedLeader(pool, "--board=" + relay.url(), "--read-gap=0s")) {
            Random random = new Random(1);
            pool.introduceAgents(random);
            List<String> threads = new ArrayList<>();
            for (int n = 0; n < size; n++) {
                threads.add(pool.forum.openThread("agent-0", BenchPool.text(5, random), BenchPool.text(WORDS, random)));
            }
            ReplyBench bench = new ReplyBench(
                    pool, relay, leader, () -> pool.board.traffic().requests("GET"));
            Cost load = new Cost();
            bench.count(
                    load,
                    () -> bench.pollUntil(() -> pool.changes() == 1 && isListening(pool, BenchPool.AGENTS + size)));
            Cost reply = new Cost();
            for (int round = 1; round <= 9; round++) {
                int replies = round;
                bench.count(reply, () -> {
                    pool.forum.reply(threads.get(random.nextInt(size)), "agent-1", BenchPool.text(WORDS, random));
                    bench.pollUntil(() ->
                            pool.changes() == 1 + replies && isListening(pool, BenchPool.AGENTS + size + replies));
                });
            }
            row("rendezvous, 0.3", size, reply, load);
        }
    }

    private static boolean isListening(BenchPool pool, int head) {
        return pool.board.traffic().arrivals().stream()
                .anyMatch(arrival -> arrival.target().startsWith("/events?since=" + head + "&wait=25"));
    }

    /** A reply costs the read of the news that finds it, and the next, which has a new mark and so no ETag. */
    private static void onGitHub(int size) throws IOException {
        Map<String, String> unlimited = Map.of("max: 900,", "max: 5000,");
        try (BenchPool pool = new BenchPool(Generation.V0_3);
                GitHubImitation github =
                        new GitHubImitation(new GitHubLimits(Duration.ofMinutes(1), OUT_OF_REACH, OUT_OF_REACH));
                ByteCounter relay = new ByteCounter(github.url().getPort());
                SteppedLeader leader =
                        new SteppedLeader(pool, GitHubFlags.of(pool, relay.url(), unlimited, "--probe-interval=1h"))) {
            Random random = new Random(1);
            for (int n = 0; n < size; n++) {
                github.open("ann", BenchPool.text(WORDS, random), Instant.now().minus(Duration.ofDays(1)));
            }
            ReplyBench bench =
                    new ReplyBench(pool, relay, leader, () -> github.exchanges().size());
            Cost load = new Cost();
            bench.count(load, () -> bench.pollUntil(() -> pool.changes() == 1));
            bench.readNews();
            Cost reply = new Cost();
            bench.count(reply, () -> {
                github.comment(1 + random.nextInt(size), "bob", BenchPool.text(WORDS, random), Instant.now());
                bench.readNews();
                assertThat(pool.changes()).isEqualTo(2);
                bench.readNews();
            });
            int settled = github.exchanges().size();
            bench.readNews();
            assertThat(github.exchanges().stream().skip(settled).map(GitHubImitation.Exchange::status))
                    .containsExactly(304, 304);
            row("github", size, reply, load);
        }
    }

    private void count(Cost cost, Runnable work) {
        long requestsBefore = requests.getAsLong();
        long bytesBefore = relay.bytes.get();
        work.run();
        cost.requests().add((double) requests.getAsLong() - requestsBefore);
        cost.bytes().add((double) relay.bytes.get() - bytesBefore);
    }

    private void pollUntil(BooleanSupplier done) {
        eventually().atMost(Duration.ofMinutes(5)).until(() -> {
            leader.pollAllThatIsDue();
            return done.getAsBoolean();
        });
    }

    private void readNews() {
        pool.redis.commands().hdel(BenchPool.key(Key.POLL), "next_news_ms");
        leader.pollAllThatIsDue();
    }

    private static void row(String profile, int threads, Cost reply, Cost load) {
        Bench.row(
                profile,
                Samples.number(threads, 0),
                reply.requests().spread(0),
                reply.bytes().spread(0),
                load.requests().spread(0),
                Samples.number(load.bytes().median() / 1e6, 1));
    }
}
