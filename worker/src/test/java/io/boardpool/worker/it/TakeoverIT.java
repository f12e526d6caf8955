package io.boardpool.worker.it;

import static io.boardpool.worker.it.Pool.awaitCallback;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.WorkerProcess;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TakeoverIT {
    @RegisterExtension
    final Pool pool = new Pool();

    private static final int BATCH = 200;
    private static final int THREADS = 2 * BATCH + 50;
    private static final String TITLE = "one of many";

    /** A leader that a stall had deposed would have its first batch refused. */
    private static final String STEADY_LEASE = "--lease=5s";

    @Test
    void aLeaderKilledBetweenTwoBatchesLeavesEveryChangeOnTheStreamOnce() {
        RedisRelay relay = pool.relay();
        WorkerProcess first = pool.start("first", "--redis", relay.uri(), STEADY_LEASE);
        pool.awaitChanges(1);

        CompletableFuture<Void> killed = relay.insteadOfReply(TITLE, first::kill);
        List<String> threads = openManyThreads();
        awaitCallback(killed);
        assertThat(pool.stream(Key.CHANGES)).hasSize(1 + BATCH);

        pool.start("second");
        pool.awaitRead();
        pool.awaitRead();

        assertOneBaselineThenAdded(threads);
    }

    @Test
    void aLeaderKilledDuringTheBaselineLeavesOneBaselineAndNoHistory() {
        openManyThreads();
        RedisRelay relay = pool.relay();
        CompletableFuture<WorkerProcess> first = new CompletableFuture<>();
        CompletableFuture<Void> killed =
                relay.insteadOfReply(TITLE, () -> first.join().kill());
        first.complete(pool.start("first", "--redis", relay.uri(), STEADY_LEASE));
        awaitCallback(killed);
        assertThat(pool.hash(Key.ITEMS)).hasSize(BATCH);
        assertThat(pool.stream(Key.CHANGES)).isEmpty();

        pool.start("second");
        pool.awaitChanges(1);
        assertThat(pool.hash(Key.ITEMS)).hasSize(THREADS);
        String later = openThread("after the baseline");
        pool.awaitRead();

        assertOneBaselineThenAdded(List.of(later));
    }

    @Test
    void aFrozenLeaderThatWakesWithAnOutdatedReadPublishesNothing() {
        RedisRelay relay = pool.relay();
        // The read has to outlast the freeze.
        WorkerProcess first = pool.start("first", "--redis", relay.uri(), "--request-timeout=5m");
        pool.awaitChanges(1);

        // Only this one read shows the thread. The next leader publishes nothing, so only the fence is in the way.
        CompletableFuture<Void> frozen = new CompletableFuture<>();
        pool.board().intercept((arrival, board) -> {
            if (frozen.isDone() || !arrival.target().startsWith("/board.json")) {
                return board.get();
            }
            String thread = openThread("short-lived");
            Answer outdated = board.get();
            pool.board().forum().removeThread(thread);
            first.freeze();
            frozen.complete(null);
            return outdated;
        });
        awaitCallback(frozen);
        pool.awaitLeader(pool.start("second"));
        pool.awaitRead();

        CompletableFuture<Void> tried = relay.insteadOfReply("short-lived", () -> {});
        first.thaw();
        awaitCallback(tried);
        String later = openThread("after the thaw");
        pool.awaitRead();

        assertOneBaselineThenAdded(List.of(later));
        assertThat(first.isAlive()).isTrue();
    }

    @Test
    void sigtermHandsOverWithoutWaitingForTheLease() {
        WorkerProcess a = pool.start("a", "--lease=1h");
        WorkerProcess b = pool.start("b", "--lease=1h");
        pool.awaitJoined(a, b);
        pool.awaitChanges(1);
        WorkerProcess leader = pool.leader().equals(a.id()) ? a : b;
        WorkerProcess follower = leader.equals(a) ? b : a;

        leader.terminate();
        pool.awaitLeader(follower);
        String later = openThread("after the handover");
        pool.awaitRead();

        assertOneBaselineThenAdded(List.of(later));
        assertThat(pool.redis().commands().zrange(pool.key(Key.WORKERS), 0, -1)).containsExactly(follower.id());
    }

    private String openThread(String title) {
        return pool.board().forum().openThread("author", title, "text");
    }

    /** Under the forum's lock, so that one read finds them all. */
    private List<String> openManyThreads() {
        synchronized (pool.board().forum()) {
            return IntStream.range(0, THREADS).mapToObj(n -> openThread(TITLE)).toList();
        }
    }

    private void assertOneBaselineThenAdded(List<String> threads) {
        List<Map<String, String>> changes = pool.stream(Key.CHANGES);
        assertThat(changes.get(0)).containsEntry("type", "baseline");
        assertThat(changes.subList(1, changes.size()))
                .allSatisfy(change -> assertThat(change).containsEntry("type", "added"))
                .extracting(change -> change.get("id"))
                .containsExactlyInAnyOrderElementsOf(threads);
        assertThat(changes)
                .extracting(change -> Integer.valueOf(change.get("seq")))
                .isEqualTo(IntStream.rangeClosed(1, changes.size()).boxed().toList());
    }
}
