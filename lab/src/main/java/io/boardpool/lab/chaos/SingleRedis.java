package io.boardpool.lab.chaos;

import io.boardpool.testkit.Await;
import io.boardpool.testkit.TestRedis;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;

/** One server, which syncs every write or saves only when it is told to. */
final class SingleRedis implements ChaosRedis {
    private final TestRedis server;
    private final RunLog log;
    private final Map<String, BoardKeys> boards = new ConcurrentHashMap<>();

    /** By board, the last ids that the snapshot has. Empty if there is none. */
    private final Map<String, Map<String, String>> saved = new HashMap<>();

    SingleRedis(boolean durable, RunLog log) {
        this.server = durable ? TestRedis.start("--appendonly", "yes", "--appendfsync", "always") : TestRedis.start();
        this.log = log;
    }

    @Override
    public BoardKeys keysOf(String board) {
        return boards.computeIfAbsent(board, name -> new BoardKeys(name, server));
    }

    @Override
    public String uri() {
        return server.uri();
    }

    @Override
    public Optional<TestRedis> single() {
        return Optional.of(server);
    }

    @Override
    public synchronized void inject(Fault fault, Random random) throws InterruptedException {
        if (fault == Fault.REDIS_DISCONNECT) {
            log.fault(fault, "all clients");
            ChaosRedis.disconnect(server);
            return;
        }
        List<BoardKeys> all = List.copyOf(boards.values());
        // Otherwise the snapshot is that of an earlier restart, and so of an earlier epoch.
        if (fault == Fault.REDIS_OLD_SNAPSHOT && (random.nextInt(3) > 0 || saved.isEmpty())) {
            BoardKeys.exclusively(all, () -> {
                ChaosRedis.pauseAndRecord(server, all);
                snapshot(all);
                ChaosRedis.client(server, "UNPAUSE");
            });
            Thread.sleep(random.nextInt(1_500, 4_000));
        }
        int downMs = random.nextInt(1_500);
        log.fault(fault, "down for " + downMs + " ms");
        BoardKeys.exclusively(all, () -> {
            // A durable server is killed in the middle of its writes. The recorder finds them afterwards.
            if (fault != Fault.REDIS_KILL) {
                prepare(fault, all);
            }
            server.stop();
            Thread.sleep(downMs);
            if (fault == Fault.REDIS_EMPTY) {
                server.restartEmpty();
            } else {
                server.restart();
            }
            Await.eventually("Redis")
                    .ignoreExceptions()
                    .until(() -> server.commands().dbsize() != null);
        });
    }

    private void prepare(Fault fault, List<BoardKeys> all) {
        ChaosRedis.pauseAndRecord(server, all);
        if (fault == Fault.REDIS_RESTART) {
            snapshot(all);
            all.forEach(BoardKeys::noteBreak);
            return;
        }
        if (fault == Fault.REDIS_EMPTY) {
            saved.clear();
        }
        all.forEach(board -> board.noteLoss(saved.getOrDefault(board.board(), Map.of()), board.lastIdsOn(server)));
    }

    private void snapshot(List<BoardKeys> all) {
        server.commands().save();
        all.forEach(board -> saved.put(board.board(), board.lastIdsOn(server)));
    }

    @Override
    public void close() {
        server.close();
    }
}
