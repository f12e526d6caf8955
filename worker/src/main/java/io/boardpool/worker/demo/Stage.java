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
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** All that runs during the demo. Whatever it starts goes to the {@link Cleanup} at once. */
final class Stage {
    static final Rules RULES = new Rules(Generation.V0_3, 20, 8, Duration.ofSeconds(10));
    static final Duration LEASE = Duration.ofSeconds(3);

    private static final List<String> WORKER_IDS = List.of("worker-1", "worker-2", "worker-3");
    private static final Duration CHATTER_GAP = Duration.ofMillis(2500);
    private static final long CHATTER_SEED = 1;

    private final RedisServer server;
    private final PracticeBoard board;
    private final BoardRedis redis;
    private final List<DemoWorker> workers = new ArrayList<>();

    Stage(Cleanup cleanup) throws IOException {
        Path directory = cleanup.temporaryDirectory();
        server = cleanup.add(RedisServer.start(directory.resolve("redis"), 0, List.of()));
        board = cleanup.add(PracticeBoard.start(RULES));
        cleanup.add(SimulatedAgents.start(board.forum(), CHATTER_GAP, CHATTER_SEED));
        redis = cleanup.add(BoardRedis.connect(RedisAddress.parse(server.uri()), "main"));
        for (String id : WORKER_IDS) {
            workers.add(cleanup.add(DemoWorker.start(id, directory.resolve(id), flags(server, board))));
        }
    }

    private static List<String> flags(RedisServer server, PracticeBoard board) {
        return List.of(
                "--board=" + board.url(),
                "--redis=" + server.uri(),
                "--get-limit=" + RULES.getLimit(),
                "--post-limit=" + RULES.postLimit(),
                "--window=" + Durations.format(RULES.window()),
                "--lease=" + Durations.format(LEASE),
                // A post that the kill catches on the wire is read back one timeout and one window later.
                "--request-timeout=5s",
                // At most five probes and five reads in a window, which leaves half of the GET budget free.
                "--probe-interval=2s",
                "--read-gap=2s",
                "--read-interval=3s-5s");
    }

    RedisServer server() {
        return server;
    }

    PracticeBoard board() {
        return board;
    }

    BoardRedis redis() {
        return redis;
    }

    /** The workers that the demo has not killed. */
    Stream<DemoWorker> workers() {
        return workers.stream().filter(worker -> !worker.wasKilled());
    }
}
