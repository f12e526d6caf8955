package io.boardpool.coordinator.redis;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.testkit.TestCluster.nameIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.testkit.TestCluster;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.Range;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each test tells one story, since a cluster takes seconds to form. */
class ClusterTest {
    private static final Script READ_POST = Script.load("faulty/read_post");

    @AutoClose
    private final TestCluster cluster = TestCluster.start();

    @AutoClose
    private final RedisConnections connections = Member.connect(cluster.uri());

    private final String name = nameIn(0, "board");
    private final Member ann = Member.joined(connections, name);
    private final String epoch = ann.redis().epoch();

    @Test
    void aMovedSlotKeepsItsEpochAndNoCallTakesAMovedKeyForAMissingOne() {
        Member other = Member.joined(connections, nameIn(1, "other"));
        assertThat(BoardNames.names(ann.redis()))
                .containsExactly(name, other.redis().name());
        String post = ann.redis().key(Key.POST, "1");
        cluster.primary(0).commands().hset(post, "state", "sent");
        ann.membership().beat();
        CompletableFuture<String> read = new CompletableFuture<>();
        AtomicInteger moved = new AtomicInteger();

        cluster.moveSlot(name, cluster.primary(0), cluster.primary(1), () -> {
            assertThat(ann.redis().<String>call(post, (commands, key) -> commands.hget(key, "state")))
                    .isEqualTo("sent");
            if (moved.getAndIncrement() == 0) {
                long before = redirects(cluster.primary(0));
                read.completeAsync(
                        () -> ann.redis().run(READ_POST, new ScriptArgs()).verdict());
                eventually("the script to be put off").until(() -> redirects(cluster.primary(0)) > before + 1);
            }
            assertThat(read).isNotDone();
        });

        assertThat(read.join()).isEqualTo("sent");
        assertThat(ann.getsPermit()).isTrue();
        assertThat(ann.join()).isEqualTo(epoch);

        // A process that starts after a move has seen nothing of it.
        cluster.moveSlot(name, cluster.primary(1), cluster.primary(2), () -> {});
        try (RedisConnections later = Member.connect(cluster.uri())) {
            assertThat(Member.joined(later, name).redis().epoch()).isEqualTo(epoch);
        }

        // A primary that has given away its last slot becomes a replica, here without getting the data yet.
        TestRedis emptied = cluster.primary(2);
        for (TestRedis node : List.of(emptied, cluster.primary(0))) {
            node.commands().clusterDelSlotsRange(Range.create(2 * SlotHash.SLOT_COUNT / 3, SlotHash.SLOT_COUNT - 1));
        }
        cluster.primary(0).commands().configSet("repl-diskless-sync-delay", "60");
        cluster.moveSlot(name, emptied, cluster.primary(0), () -> {});
        assertThat(emptied.commands().info("replication")).contains("role:slave");
        assertThat(ann.getsPermit()).isTrue();
    }

    @Test
    void aFailoverIsNeverTakenForAMove() {
        // The former primary goes on running, as a replica.
        cluster.awaitReplicated(0);
        promote(cluster.replica(0));
        assertNewEpoch(ann, epoch);

        // A move to a promoted replica is trusted, since this process has seen it as a primary before the last write.
        Member second = Member.joined(connections, nameIn(1, "second"));
        second.membership().beat();
        cluster.moveSlot(second.redis().name(), cluster.primary(1), cluster.replica(0), () -> {});
        assertThat(second.getsPermit()).isTrue();

        // The target fails over before any worker has seen the move.
        Member third = Member.joined(connections, nameIn(1, "third"));
        cluster.moveSlot(third.redis().name(), cluster.primary(1), cluster.primary(2), () -> {});
        cluster.awaitReplicated(2);
        cluster.replica(2).commands().clusterFailover(false);
        cluster.awaitOwner(third.redis().name(), cluster.replica(2));
        assertNewEpoch(third, third.redis().epoch());

        // The source fails over, and the slot then moves to a primary that has been one all along.
        Member fourth = Member.joined(connections, nameIn(1, "fourth"));
        cluster.awaitReplicated(1);
        cluster.replica(1).commands().clusterFailover(false);
        cluster.awaitOwner(fourth.redis().name(), cluster.replica(1));
        cluster.moveSlot(fourth.redis().name(), cluster.replica(1), cluster.replica(0), () -> {});
        assertNewEpoch(fourth, fourth.redis().epoch());
    }

    @Test
    void aMoveRightAfterAFailoverCostsNoSecondEpochUnlessTheSourceFailedOverAgain() {
        cluster.awaitReplicated(0);
        promote(cluster.replica(0));
        String second = ann.join();
        // The other processes have not seen the promoted node before the board's last write.
        cluster.moveSlot(name, cluster.replica(0), cluster.primary(1), () -> {});
        try (RedisConnections other = Member.connect(cluster.uri())) {
            assertThat(Member.joined(other, name).redis().epoch())
                    .isEqualTo(second)
                    .isNotEqualTo(epoch);
        }

        // The source is the server that the board joined, and a primary again, but was a replica in between.
        Member twice = Member.joined(connections, nameIn(2, "twice"));
        for (TestRedis next : List.of(cluster.replica(2), cluster.primary(2))) {
            cluster.awaitFollowing(next, next == cluster.replica(2) ? cluster.primary(2) : cluster.replica(2));
            next.commands().clusterFailover(false);
            cluster.awaitOwner(twice.redis().name(), next);
        }
        cluster.moveSlot(twice.redis().name(), cluster.primary(2), cluster.primary(1), () -> {});
        try (RedisConnections other = Member.connect(cluster.uri())) {
            assertThat(Member.joined(other, twice.redis().name()).redis().epoch())
                    .isNotEqualTo(twice.redis().epoch());
        }
    }

    @Test
    void aHungPrimaryCostsOnlyItsOwnBoards() {
        Member other = Member.joined(connections, nameIn(1, "other"));
        KeyWatchTest.Heard heard = new KeyWatchTest.Heard();
        KeyWatch watch = new KeyWatch(connections, heard);
        KeyWatchTest.awaitWatching(watch);
        cluster.awaitReplicated(0);

        cluster.freeze(cluster.primary(0));
        CompletableFuture<String> rejoined = CompletableFuture.supplyAsync(ann::join);
        eventually("a new epoch").until(() -> {
            assertThat(other.getsPermit()).isTrue();
            return rejoined.isDone();
        });

        assertThat(rejoined.join()).isNotEqualTo(epoch);
        assertThat(ann.getsPermit()).isFalse();
        assertThat(other.redis().epoch()).isEqualTo(other.join());
        KeyWatchTest.awaitWatching(watch);
        cluster.replica(0).commands().set(Key.PAUSED.in(name), "");
        eventually().until(() -> heard.all.contains(name + " paused"));
    }

    private void promote(TestRedis replica) {
        replica.commands().clusterFailover(false);
        cluster.awaitOwner(name, replica);
    }

    private static void assertNewEpoch(Member member, String old) {
        assertThatThrownBy(member::getsPermit).hasMessageContaining("has not joined yet");
        assertThat(member.join()).isNotEqualTo(old);
        assertThat(member.getsPermit()).isFalse();
    }

    private static long redirects(TestRedis node) {
        return node.commands()
                .info("commandstats")
                .lines()
                .filter(line -> line.startsWith("cmdstat_evalsha:"))
                .mapToLong(line -> Long.parseLong(line.replaceFirst(".*rejected_calls=(\\d+).*", "$1")))
                .sum();
    }
}
