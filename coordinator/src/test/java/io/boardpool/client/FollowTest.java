package io.boardpool.client;

import static io.boardpool.testkit.Await.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Position;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.feed.GroupMember;
import io.boardpool.coordinator.feed.TestLeader;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.Range;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FollowTest {
    private static final FollowerTiming QUICK =
            new FollowerTiming(Duration.ofMinutes(1), Duration.ofMillis(50), Duration.ofMillis(10));

    @AutoClose
    private static final TestRedis SERVER = TestRedis.start();

    @AutoClose
    private final TestBoard board = new TestBoard(SERVER);

    private final TestLeader leader = new TestLeader(board);
    private final Position start = leader.baseline();

    @AutoClose
    private final BoardPool client =
            BoardPool.connect(SERVER.uri(), leader.node().redis.name(), QUICK, board.clock);

    @Test
    void listThenFollowLosesNothingAndReplaysNothing() throws Exception {
        leader.add("listed");
        Listing listing = client.list(Duration.ZERO).orElseThrow();
        leader.add("between");
        Agent agent = Agent.start(client, listing.position(), told -> {});
        agent.awaitTold("between");

        leader.add("after");
        agent.awaitTold("between", "after");
    }

    @Test
    void aSlowMemberKeepsItsChangeWhileADeadOneLosesIt() {
        CountDownLatch finish = new CountDownLatch(1);
        leader.add("slow", "orphan");
        Agent slow = Agent.start(client, start, told -> finish.await());
        slow.awaitTold("slow");
        new GroupMember(leader.node().redis, "g", start, QUICK.lease()).take();
        board.clock.advance(QUICK.lease().dividedBy(2));
        Range<Long> renewed = Range.create(board.nowMs() + QUICK.lease().toMillis(), Long.MAX_VALUE);
        eventually("the slow member's renewal")
                .until(() -> board.commands().zcount(board.key(Key.MEMBERS) + "g", renewed) == 1);
        board.clock.advance(QUICK.lease().dividedBy(2));

        Agent other = Agent.start(client, start, told -> {});
        other.awaitTold("orphan");
        leader.add("next");
        other.awaitTold("orphan", "next");
        finish.countDown();
    }

    @Test
    void aChangeThatKeepsFailingIsSetAsideAndTheRestGoOn() {
        leader.add("bad", "good");
        Agent agent = Agent.start(client, start, told -> {
            if (told.equals("bad")) {
                throw new IOException("cannot");
            }
        });

        agent.awaitTold("bad", "bad", "bad", "bad", "bad", "aside bad", "good");
        assertThat(board.commands().xrange(board.key(Key.ASIDE) + "g", Range.unbounded()))
                .singleElement()
                .satisfies(entry -> assertThat(entry.getBody()).containsEntry("reason", "java.io.IOException: cannot"));
    }

    @Test
    void anEventThatCannotBeReadIsSetAsideAndTheRestGoOn() {
        board.commands().xadd(board.key(Key.CHANGES), Map.of("epoch", start.epoch(), "seq", "2", "type", "mistyped"));
        board.set(Key.FEED, Map.of("seq", "2"));
        leader.add("good");

        Agent.start(client, start, told -> {}).awaitTold("good");
        assertThat(board.commands().xrange(board.key(Key.ASIDE) + "g", Range.unbounded()))
                .singleElement()
                .satisfies(entry -> assertThat(entry.getBody().get("reason")).contains("'mistyped' is not a type"));
    }

    @Test
    void anOutageInsideTheListenerUsesNoAttempt() {
        AtomicInteger calls = new AtomicInteger();
        leader.add("a", "b");
        Agent agent = Agent.start(client, start, told -> {
            if (calls.incrementAndGet() <= 6) {
                throw new PoolUnavailableException("away");
            }
        });
        agent.awaitTold("a", "a", "a", "a", "a", "a", "a", "b");
    }

    @Test
    void aGapIsToldUntilItIsHandled() {
        AtomicInteger calls = new AtomicInteger();
        leader.add("a", "b");
        leader.trimTo(1);
        Agent agent = Agent.start(client, start, told -> {
            if (calls.incrementAndGet() == 1) {
                throw new IOException("cannot");
            }
        });
        agent.awaitTold("TRIMMED", "TRIMMED", "b");

        board.commands().xgroupDestroy(board.key(Key.CHANGES), "g");
        agent.awaitTold("TRIMMED", "TRIMMED", "b", "RESET");
    }

    @Test
    void aMemberRidesOutARedisThatComesBackEmpty() {
        leader.add("before");
        Agent agent = Agent.start(client, start, told -> {});
        agent.awaitTold("before");

        SERVER.stop();
        try {
            assertThatThrownBy(client::status).isInstanceOf(PoolUnavailableException.class);
            assertThatThrownBy(() -> client.list(Duration.ofMillis(50))).isInstanceOf(PoolUnavailableException.class);
        } finally {
            SERVER.restartEmpty();
        }
        leader.newEpoch();
        leader.baseline();
        leader.add("after");
        agent.awaitTold("before", "BASELINE", "after");
    }

    @Test
    void closingFinishesTheChangeInHandAndLeavesTheGroup() throws Exception {
        leader.add("a", "b");
        Agent agent = Agent.start(client, start, told -> {
            client.close();
            assertThat(client.status()).isPresent();
        });

        assertThat(agent.following.get(30, SECONDS)).isTrue();
        assertThat(agent.told).containsExactly("a");
        assertThat(board.commands().xinfoConsumers(board.key(Key.CHANGES), "g")).isEmpty();
        assertThatThrownBy(client::status).hasMessageContaining("closed");
    }

    @Test
    void anInterruptEndsTheMemberAndHandsItsChangeOn() {
        leader.add("a");
        Agent agent = Agent.start(client, start, told -> new CountDownLatch(1).await());
        agent.awaitTold("a");
        agent.thread.interrupt();
        assertThatThrownBy(() -> agent.following.get(30, SECONDS)).hasCauseInstanceOf(InterruptedException.class);

        Agent next = Agent.start(client, start, told -> {});
        next.awaitTold("a");
        eventually()
                .until(() ->
                        board.commands().xpending(board.key(Key.CHANGES), "g").getCount() == 0);
        next.thread.interrupt();
        assertThatThrownBy(() -> next.following.get(30, SECONDS)).hasCauseInstanceOf(InterruptedException.class);
    }

    @Test
    void anotherFormatEndsTheMember() {
        leader.add("a");
        Agent agent = Agent.start(client, start, told -> board.set(Key.META, Map.of("format", "2")));

        assertThatThrownBy(() -> agent.following.get(30, SECONDS))
                .cause()
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("format '2'");
    }

    @Test
    void aMalformedGroupOrPositionIsRefused() {
        Agent agent = Agent.start(client, new Position("e", 1, "$"), told -> {});
        assertThatThrownBy(() -> agent.following.get(30, SECONDS)).hasCauseInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> client.follow("a b", start, agent)).hasMessageStartingWith("group is 'a b'");
    }
}
