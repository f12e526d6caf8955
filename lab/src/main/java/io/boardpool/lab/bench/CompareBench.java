package io.boardpool.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.ChangeType;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.rendezvous.Rendezvous;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.io.IOUtils;

/** One new reply on a board of growing size: the comparison alone, and then a whole worker in a small heap. */
final class CompareBench {
    private static final BoardProfile BOARD = BuiltInProfiles.board(BuiltInProfiles.DEFAULT, Map.of());

    private CompareBench() {}

    static void run() throws Exception {
        Bench.row("Items | MB | Jackson tree, ms | Comparison, ms | A new leader's first, ms | Loading its index, ms"
                + " | Bytes to and from Redis | Longest script, ms | In a 256 MiB heap");
        for (int items : new int[] {1_000, 10_000, 100_000}) {
            try (BenchPool pool = new BenchPool(Generation.V0_2)) {
                String thread = pool.fill(items, 24, new Random(1)).get(0);
                Runnable change = () -> pool.forum.reply(thread, "agent-0", "One more reply.");
                byte[] before = body(pool);
                ItemIndex index = indexOf(before);
                change.run();
                byte[] body = body(pool);
                Samples tree = new Samples();
                Samples comparison = new Samples();
                for (int round = -2 - 50_000 / items; round < 9; round++) {
                    double parsed = millis(() -> Json.MAPPER.readTree(body).size());
                    double compared = millis(() -> differences(index, body));
                    if (round >= 0) {
                        tree.add(parsed);
                        comparison.add(compared);
                    }
                }
                Samples first = new Samples();
                for (int round = 0; round < 9; round++) {
                    ItemIndex fresh = indexOf(before);
                    first.add(millis(() -> differences(fresh, body)));
                }
                pool.redis.commands().configSet("slowlog-log-slower-than", "500");
                pool.redis.commands().configSet("slowlog-max-len", "100000");
                String heap = inSmallHeap(pool, change);
                Bench.row(
                        Samples.number(items, 0),
                        Samples.number(body.length / 1e6, 1),
                        tree.spread(1),
                        comparison.spread(1),
                        first.spread(1),
                        loading(pool).spread(0),
                        Samples.number(traffic(pool, change), 0),
                        Samples.number(longestMillis(pool), 1),
                        heap);
            }
        }
    }

    /** What a leader knows once it has published this listing. */
    private static ItemIndex indexOf(byte[] listing) throws PollFailure {
        ItemIndex index = new ItemIndex(Rendezvous.profile(BOARD).reads().indexEntry());
        BoardDiff diff = new BoardDiff(index);
        Rendezvous.compare(BOARD.spec(), listing, diff);
        diff.takeEdits().forEach(index::apply);
        return index;
    }

    private static int differences(ItemIndex index, byte[] listing) throws PollFailure {
        BoardDiff diff = new BoardDiff(index);
        Rendezvous.compare(BOARD.spec(), listing, diff);
        return diff.takeEdits().size() + diff.removed(true, 0).size();
    }

    /** What comes before a new leader's first comparison: it reads all of {@code items} from Redis. */
    private static Samples loading(BenchPool pool) throws Exception {
        Samples times = new Samples();
        try (BoardRedis redis = BoardRedis.connect(RedisAddress.parse(pool.redis.uri()), "main")) {
            for (int round = 0; round < 3; round++) {
                ItemIndex index =
                        new ItemIndex(Rendezvous.profile(BOARD).reads().indexEntry());
                times.add(millis(() -> {
                    new Feed(redis).forEachItem(stored -> index.apply(new ItemEdit(ChangeType.ADDED, stored, false)));
                    return (int) index.all(ItemKind.THREAD).count();
                }));
            }
        }
        return times;
    }

    private static String inSmallHeap(BenchPool pool, Runnable change) throws IOException {
        BenchPool.Running worker = pool.startUnlimited("-Xmx256m", "--probe-interval=200ms", "--request-timeout=60s");
        change.run();
        pool.awaitChanges(worker, 2);
        worker.process().destroy();
        worker.process().onExit().join();
        return "published";
    }

    private static long traffic(BenchPool pool, Runnable change) {
        try (SteppedLeader leader = new SteppedLeader(pool, "--probe=off", "--read-gap=0s")) {
            // A new leader's first read also loads all items from Redis, so the second is the one to count.
            forceRead(pool);
            leader.pollAllThatIsDue();
            long idleStep = bytesOfPolling(pool, leader);
            change.run();
            forceRead(pool);
            long bytes = bytesOfPolling(pool, leader) - idleStep;
            assertThat(pool.changes()).isEqualTo(3);
            return bytes;
        }
    }

    /** Includes the INFO commands, and the last step, which finds nothing due. */
    private static long bytesOfPolling(BenchPool pool, SteppedLeader leader) {
        long before = redisBytes(pool);
        leader.pollAllThatIsDue();
        return redisBytes(pool) - before;
    }

    private static void forceRead(BenchPool pool) {
        pool.redis.commands().hset(BenchPool.key(Key.POLL), "force_read", "1");
    }

    private static long redisBytes(BenchPool pool) {
        return BenchPool.info(pool.redis, "total_net_input_bytes")
                + BenchPool.info(pool.redis, "total_net_output_bytes");
    }

    private static double longestMillis(BenchPool pool) {
        return pool.redis.commands().slowlogGet(100_000).stream()
                .mapToDouble(entry -> (Long) ((List<?>) entry).get(2) / 1000.0)
                .max()
                .orElse(0);
    }

    private static double millis(Callable<Integer> work) throws Exception {
        System.gc();
        long began = System.nanoTime();
        assertThat(work.call()).isPositive();
        return (System.nanoTime() - began) / 1e6;
    }

    private static byte[] body(BenchPool pool) throws IOException {
        return IOUtils.toByteArray(pool.board.url().resolve("/board.json"));
    }
}
