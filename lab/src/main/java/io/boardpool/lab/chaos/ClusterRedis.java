package io.boardpool.lab.chaos;

import static io.boardpool.testkit.Await.eventually;
import static java.util.Objects.requireNonNull;

import io.boardpool.testkit.TestCluster;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.KillArgs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** A cluster of three shards, each a primary and its replica, whose slots move and whose nodes swap roles. */
final class ClusterRedis implements ChaosRedis {
    private static final int BATCHES = 12;

    /** A move to a node that a worker has not yet seen as a primary may cost an epoch, as the manual says. */
    private static final Duration UNSEEN_AS_PRIMARY = Duration.ofSeconds(5);

    private record Shard(TestRedis primary, TestRedis replica) {
        @SuppressWarnings("ArgumentSelectionDefectChecker") // That is what a failover does.
        Shard swapped() {
            return new Shard(replica, primary);
        }
    }

    private final TestCluster cluster = TestCluster.start();
    private final List<Shard> shards = new ArrayList<>();
    private final Map<String, BoardKeys> boards = new ConcurrentSkipListMap<>();
    private final Map<TestRedis, Instant> promoted = new HashMap<>();
    private final RunLog log;

    ClusterRedis(RunLog log) {
        this.log = log;
        IntStream.range(0, 3).forEach(third -> shards.add(new Shard(cluster.primary(third), cluster.replica(third))));
    }

    @Override
    public BoardKeys keysOf(String board) {
        return boards.computeIfAbsent(board, name -> new BoardKeys(name, cluster.primary(TestCluster.thirdOf(name))));
    }

    @Override
    public String uri() {
        return cluster.uri();
    }

    @Override
    public Optional<TestRedis> single() {
        return Optional.empty();
    }

    @Override
    public synchronized void inject(Fault fault, Random random) throws InterruptedException {
        // A board that no worker serves may lose its epoch in a move, so the one that comes and goes stays where it is.
        List<BoardKeys> lasting = boards.values().stream()
                .filter(keys -> !keys.board().equals(Cast.COMES_AND_GOES))
                .toList();
        BoardKeys board = Choice.of(lasting, random);
        Shard shard = shards.stream()
                .filter(it -> it.primary().equals(board.server()))
                .findAny()
                .orElseThrow();
        switch (fault) {
            case SLOT_MOVE -> move(board, shard, random);
            case FAILOVER_PLANNED, FAILOVER_KILL -> failOver(fault, shard, random);
            case REDIS_DISCONNECT -> {
                log.fault(fault, "the clients of " + shard.primary().port());
                ChaosRedis.disconnect(shard.primary());
            }
            default -> throw new IllegalArgumentException(fault + " is not the cluster's");
        }
    }

    private void move(BoardKeys board, Shard from, Random random) throws InterruptedException {
        TestRedis to = Choice.of(shards.stream().filter(it -> !it.equals(from)).toList(), random)
                .primary();
        Instant seen = promoted.getOrDefault(to, Instant.EPOCH).plus(UNSEEN_AS_PRIMARY);
        Thread.sleep(Math.max(0, Duration.between(Instant.now(), seen).toMillis()));
        // Slow enough that calls meet the keys on two nodes, however many there are.
        long keys = board.call(redis ->
                redis.clusterCountKeysInSlot(redis.clusterKeyslot(board.board()).intValue()));
        int batch = (int) keys / BATCHES + 1;
        long gapNanos = TimeUnit.MILLISECONDS.toNanos(random.nextInt(1_500)) / BATCHES;
        log.fault(Fault.SLOT_MOVE, "%s, with %s keys, to %s".formatted(board.board(), keys, to.port()));
        BoardKeys.exclusively(List.of(board), () -> {
            cluster.moveSlot(board.board(), from.primary(), to, batch, () -> LockSupport.parkNanos(gapNanos));
            board.moveTo(to);
        });
        awaitSeen(board);
    }

    private void failOver(Fault fault, Shard shard, Random random) throws InterruptedException {
        List<BoardKeys> moved = boards.values().stream()
                .filter(board -> board.server().equals(shard.primary()))
                .toList();
        boolean lags = fault == Fault.FAILOVER_KILL && random.nextBoolean();
        if (lags) {
            // With a password that its primary does not have, the replica cannot connect again.
            shard.replica().commands().configSet("masterauth", "wrong");
            shard.primary().commands().clientKill(KillArgs.Builder.typeSlave());
            Thread.sleep(random.nextInt(300, 2_000));
        }
        log.fault(fault, moved.stream().map(BoardKeys::board).toList() + (lags ? ", to a replica that lags" : ""));
        BoardKeys.exclusively(moved, () -> {
            if (fault == Fault.FAILOVER_KILL) {
                kill(shard, moved);
            } else {
                moved.forEach(BoardKeys::noteBreak);
                shard.replica().commands().clusterFailover(false);
            }
            cluster.awaitOwner(moved.get(0).board(), shard.replica());
            moved.forEach(board -> board.moveTo(shard.replica()));
        });
        if (fault == Fault.FAILOVER_KILL) {
            shard.replica().commands().configSet("masterauth", "");
            cluster.restart(shard.primary());
        }
        shards.set(shards.indexOf(shard), shard.swapped());
        cluster.awaitFollowing(shard.swapped().replica(), shard.swapped().primary());
        moved.stream()
                .filter(board -> !board.board().equals(Cast.COMES_AND_GOES))
                .forEach(ClusterRedis::awaitSeen);
        promoted.put(shard.replica(), Instant.now());
    }

    /** Compares the primary's last writes with what its replica has before that is promoted. */
    private void kill(Shard shard, List<BoardKeys> moved) {
        ChaosRedis.pauseAndRecord(shard.primary(), moved);
        Map<BoardKeys, Map<String, String>> had = new HashMap<>();
        moved.forEach(board -> had.put(board, board.lastIdsOn(shard.primary())));
        long written = TestCluster.offsetOf(shard.primary());
        cluster.kill(shard.primary());
        eventually("the replica to lose its primary")
                .until(() -> shard.replica().commands().info("replication").contains("master_link_status:down"));
        boolean behind = TestCluster.offsetOf(shard.replica()) < written;
        shard.replica().commands().readOnly();
        for (BoardKeys board : moved) {
            if (behind) {
                board.noteLoss(board.lastIdsOn(shard.replica()), requireNonNull(had.get(board)));
            } else {
                board.noteBreak();
            }
        }
    }

    /** The manual asks for this wait before the next change of the cluster. */
    private static void awaitSeen(BoardKeys board) {
        eventually("a worker to find " + board.board() + " on its new server")
                .until(() -> board.call(
                        redis -> redis.info("server").contains("run_id:" + redis.hget(board.key("meta"), "run_id"))));
    }

    @Override
    public void close() {
        cluster.close();
    }
}
