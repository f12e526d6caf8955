package io.boardpool.worker.it;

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

class TakeoverIT extends ProcessTestBase {
    private static final int BATCH = 200;
    private static final int THREADS = 2 * BATCH + 50;
    private static final String TITLE = "one of many";

    /** Long enough that a stalled machine does not cost the leader its lock, which would get its first batch refused. */
    private static final String STEADY_LEASE = "--lease=5s";

    @Test
    void aLeaderKilledBetweenTwoBatchesLeavesEveryChangeOnTheStreamOnce() {
        RedisRelay relay = pool.relay();
        WorkerProcess first = pool.launch("first", "--redis", relay.uri(), STEADY_LEASE);
        pool.awaitChanges(1);

        CompletableFuture<Void> killed = relay.insteadOfReply(TITLE, first::kill);
        List<String> threads = openManyThreads();
        awaitCallback(killed);
        assertThat(pool.entries(Key.CHANGES)).hasSize(1 + BATCH);

        pool.launch("second");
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
        first.complete(pool.launch("first", "--redis", relay.uri(), STEADY_LEASE));
        awaitCallback(killed);
        assertThat(pool.hash(Key.ITEMS)).hasSize(BATCH);
        assertThat(pool.entries(Key.CHANGES)).isEmpty();

        pool.launch("second");
        pool.awaitChanges(1);
        assertThat(pool.hash(Key.ITEMS)).hasSize(THREADS);
        String later = openThread("after the baseline");
        pool.awaitRead();

        assertOneBaselineThenAdded(List.of(later));
    }

    @Test
    void aFrozenLeaderThatWakesWithAnOutdatedReadPublishesNothing() {
        RedisRelay relay = pool.relay();
        // The read must not time out while the worker is frozen.
        WorkerProcess first = pool.launch("first", "--redis", relay.uri(), "--request-timeout=5m");
        pool.awaitChanges(1);

        // Only this one read shows the thread. The next leader publishes nothing, so the feed stays where the
        // frozen leader expects it, and only the fence can refuse its batch.
        CompletableFuture<Void> frozen = new CompletableFuture<>();
        pool.board.intercept((arrival, board) -> {
            if (frozen.isDone() || !arrival.target().startsWith("/board.json")) {
                return board.get();
            }
            String thread = openThread("short-lived");
            Answer outdated = board.get();
            pool.forum.removeThread(thread);
            first.freeze();
            frozen.complete(null);
            return outdated;
        });
        awaitCallback(frozen);
        pool.awaitLeader(pool.launch("second"));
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
        WorkerProcess a = pool.launch("a", "--lease=1h");
        WorkerProcess b = pool.launch("b", "--lease=1h");
        pool.awaitJoined(a, b);
        pool.awaitChanges(1);
        WorkerProcess leader = pool.leader().equals(a.id()) ? a : b;
        WorkerProcess follower = leader.equals(a) ? b : a;

        leader.terminate();
        pool.awaitLeader(follower);
        String later = openThread("after the handover");
        pool.awaitRead();

        assertOneBaselineThenAdded(List.of(later));
        assertThat(pool.redis().zrange(pool.key(Key.WORKERS), 0, -1)).containsExactly(follower.id());
    }

    private String openThread(String title) {
        return pool.forum.openThread("author", title, "text");
    }

    /** Under the forum's lock, so that one read finds them all. */
    private List<String> openManyThreads() {
        synchronized (pool.forum) {
            return IntStream.range(0, THREADS).mapToObj(n -> openThread(TITLE)).toList();
        }
    }

    private void assertOneBaselineThenAdded(List<String> threads) {
        List<Map<String, String>> changes = pool.entries(Key.CHANGES);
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
