package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.BoardHistory;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;

/** The run's own way to one board's keys. A fault holds its lock while the keys move or their server is away. */
final class BoardKeys {
    private final String board;
    private final Lock lock = new ReentrantLock(true);
    private final RedisRecorder recorder = new RedisRecorder(this);
    private final List<BoardHistory.Break> breaks = new ArrayList<>();
    private volatile TestRedis server;

    BoardKeys(String board, TestRedis server) {
        this.board = board;
        this.server = server;
    }

    /** Runs a fault while nothing else of the run touches these boards' keys. */
    static void exclusively(List<BoardKeys> boards, BackgroundTasks.Task fault) throws InterruptedException {
        if (boards.isEmpty()) {
            fault.run();
            return;
        }
        Lock first = boards.get(0).lock;
        first.lock();
        try {
            exclusively(boards.subList(1, boards.size()), fault);
        } finally {
            first.unlock();
        }
    }

    String board() {
        return board;
    }

    /** Spelled as the manual does, and not taken from the pool. */
    String key(String name) {
        return "boardpool:{" + board + "}:" + name;
    }

    TestRedis server() {
        return server;
    }

    void moveTo(TestRedis next) {
        server = next;
    }

    <T> T call(Function<RedisCommands<String, String>, T> command) {
        lock.lock();
        try {
            return command.apply(server.commands());
        } finally {
            lock.unlock();
        }
    }

    void record(Consumer<RedisRecorder> step) {
        call(redis -> {
            step.accept(recorder);
            return recorder;
        });
    }

    /** Only for when all else has stopped. */
    RedisRecorder recorder() {
        return recorder;
    }

    /** Returns the entry's id. */
    String append(Map<String, String> entry) {
        return call(redis -> redis.xadd(key("inbox"), entry));
    }

    /** Counts the inbox first, so that a post that moves from it to {@code unfinished} meanwhile is not missed. */
    long backlog() {
        return call(redis -> redis.xlen(key("inbox")) + redis.zcard(key("unfinished")));
    }

    /** The last id that each of the streams of posts has given out on this server, which may be a replica. */
    Map<String, String> lastIdsOn(TestRedis node) {
        Map<String, String> ids = new HashMap<>();
        for (String stream : List.of("inbox", "results")) {
            List<Object> info = node.commands().exists(key(stream)) == 0
                    ? List.of("last-generated-id", "0-0")
                    : node.commands().xinfoStream(key(stream));
            ids.put(stream, String.valueOf(info.get(info.indexOf("last-generated-id") + 1)));
        }
        return ids;
    }

    /** Notes that the next server has all that this one had. */
    void noteBreak() {
        breaks.add(new BoardHistory.Break(System.currentTimeMillis(), false, Map.of()));
    }

    /** Notes that the next server has only the entries up to {@code kept}, of those up to {@code had}. */
    void noteLoss(Map<String, String> kept, Map<String, String> had) {
        Map<String, BoardHistory.Entries> lost = new HashMap<>();
        had.forEach(
                (stream, last) -> lost.put(stream, new BoardHistory.Entries(kept.getOrDefault(stream, "0-0"), last)));
        breaks.add(new BoardHistory.Break(System.currentTimeMillis(), true, lost));
    }

    /** Only for when all else has stopped. */
    List<BoardHistory.Break> breaks() {
        return List.copyOf(breaks);
    }
}
