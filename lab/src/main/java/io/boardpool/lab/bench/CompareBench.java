package io.boardpool.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.TestWorker;
import io.boardpool.worker.poll.ComparisonTrial;
import io.boardpool.local.practice.Generation;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/** One new reply on a board of growing size: the comparison alone, and then a whole worker in a small heap. */
final class CompareBench {
    private CompareBench() {}

    static void run() throws Exception {
        Bench.row(
                "Items",
                "MB",
                "Jackson tree, ms",
                "Comparison, ms",
                "A new leader's first, ms",
                "Bytes to and from Redis",
                "Longest script, ms",
                "In a 256 MiB heap");
        for (int items : new int[] {1_000, 10_000, 100_000}) {
            try (Rig rig = new Rig(Rig.unlimited(Generation.V0_2))) {
                String thread =
                        Rig.fill(rig.board.forum(), items, 24, new Random(1)).get(0);
                Runnable change = () -> rig.board.forum().reply(thread, "agent-0", "One more reply.");
                byte[] before = body(rig);
                ComparisonTrial trial = new ComparisonTrial(before);
                change.run();
                byte[] body = body(rig);
                Samples tree = new Samples();
                Samples comparison = new Samples();
                for (int round = -2 - 50_000 / items; round < 9; round++) {
                    double parsed = millis(() -> Json.MAPPER.readTree(body).size());
                    double compared = millis(() -> trial.compare(body));
                    if (round >= 0) {
                        tree.add(parsed);
                        comparison.add(compared);
                    }
                }
                Samples first = new Samples();
                for (int round = 0; round < 9; round++) {
                    ComparisonTrial fresh = new ComparisonTrial(before);
                    first.add(millis(() -> fresh.compare(body)));
                }
                rig.redis.commands().configSet("slowlog-log-slower-than", "500");
                rig.redis.commands().configSet("slowlog-max-len", "100000");
                String heap = inSmallHeap(rig, change);
                Bench.row(
                        Samples.number(items, 0),
                        Samples.number(body.length / 1e6, 1),
                        tree.spread(1),
                        comparison.spread(1),
                        first.spread(1),
                        Samples.number(traffic(rig, change), 0),
                        Samples.number(longestMillis(rig), 1),
                        heap);
            }
        }
    }

    private static String inSmallHeap(Rig rig, Runnable change) throws IOException {
        Process worker = rig.start(
                        "small",
                        "-Xmx256m",
                        "--probe-interval=200ms",
                        "--read-gap=1ms",
                        "--get-limit=1000000",
                        "--window=1s",
                        "--request-timeout=60s")
                .process();
        Rig.until(worker, () -> rig.changes() == 1);
        change.run();
        Rig.until(worker, () -> rig.changes() == 2);
        worker.destroy();
        worker.onExit().join();
        return "published";
    }

    /** With a poller that has no heartbeat, so that only the read is counted. */
    private static long traffic(Rig rig, Runnable change) {
        try (TestWorker worker = TestWorker.start(rig.board.url(), rig.directory, setup -> {
                    setup.server = rig.redis;
                    setup.pool = "main";
                    setup.maxBodyBytes = 1 << 26;
                })
                .lead()) {
            worker.scheduledRead();
            change.run();
            worker.fallDue("next_read_ms");
            long first = redisBytes(rig);
            long before = redisBytes(rig);
            worker.poller.pollOnce();
            long bytes = redisBytes(rig) - before - (before - first);
            assertThat(rig.changes()).isEqualTo(3);
            return bytes;
        }
    }

    private static long redisBytes(Rig rig) {
        return Rig.info(rig.redis, "total_net_input_bytes") + Rig.info(rig.redis, "total_net_output_bytes");
    }

    private static double longestMillis(Rig rig) {
        return rig.redis.commands().slowlogGet(100_000).stream()
                        .mapToLong(entry -> (Long) ((List<?>) entry).get(2))
                        .max()
                        .orElse(0)
                / 1000.0;
    }

    private static double millis(Callable<Integer> work) throws Exception {
        System.gc();
        long began = System.nanoTime();
        assertThat(work.call()).isPositive();
        return (System.nanoTime() - began) / 1e6;
    }

    private static byte[] body(Rig rig) throws IOException {
        try (InputStream in = rig.board.url().resolve("/board.json").toURL().openStream()) {
            return in.readAllBytes();
        }
    }
}
