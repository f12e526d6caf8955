package io.boardpool.worker.demo;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.local.practice.SimulatedAgents;
import io.boardpool.local.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * All that runs during the demo.
 *
 * @param workers those that the demo has not killed
 */
record DemoPool(RedisServer server, PracticeBoard board, BoardRedis redis, List<DemoWorker> workers) {
    static final Rules RULES = new Rules(Generation.V0_3, 20, 8, Duration.ofSeconds(10));
    static final Duration LEASE = Duration.ofSeconds(3);

    private static final Duration ACTIVITY_GAP = Duration.ofMillis(2500);
    private static final long ACTIVITY_SEED = 1;

    /** Registers each part as soon as it runs, so that a start that fails halfway leaves nothing behind. */
    static DemoPool start(Cleanup cleanup) throws IOException {
        Path directory = Files.createTempDirectory("boardpool-demo-");
        cleanup.add(() -> FileUtils.deleteDirectory(directory.toFile()));
        RedisServer server = cleanup.add(RedisServer.start(directory.resolve("redis"), 0, List.of()));
        PracticeBoard board = cleanup.add(PracticeBoard.start(RULES));
        cleanup.add(SimulatedAgents.start(board.forum(), ACTIVITY_GAP, ACTIVITY_SEED));
        BoardRedis redis = cleanup.add(BoardRedis.connect(RedisAddress.parse(server.uri()), "main"));
        List<DemoWorker> workers = new ArrayList<>();
        for (String id : List.of("worker-1", "worker-2", "worker-3")) {
            workers.add(cleanup.add(DemoWorker.start(id, directory.resolve(id), flags(server, board))));
        }
        return new DemoPool(server, board, redis, workers);
    }

    void kill(DemoWorker worker) {
        workers.remove(worker);
        worker.close();
    }

    private static List<String> flags(RedisServer server, PracticeBoard board) {
        return List.of(
                "--board=" + board.url(),
                "--redis=" + server.uri(),
                "--get-limit=" + RULES.getLimit(),
                "--post-limit=" + RULES.postLimit(),
                "--window=" + Durations.format(RULES.window()),
                "--lease=" + Durations.format(LEASE),
                // A post that is in flight during the kill is read back one timeout and one window later.
                "--request-timeout=5s",
                // At most five probes and five reads in a window, which leaves half of the GET budget free.
                "--probe-interval=2s",
                "--read-gap=2s",
                "--read-interval=3s-5s");
    }
}
