package io.boardpool.coordinator.redis;

import static io.boardpool.testkit.Await.eventually;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.WorkerIdentity;

/** A worker's part in one board, at any URI and in real time. */
record Member(BoardRedis redis, Membership membership, Budget budget) {
    private static final RateLimitConfig LIMITS = new RateLimitConfig(100_000, 100_000, TestBoard.LONG, TestBoard.LONG);

    static RedisConnections connect(String uri) {
        return new RedisConnections(RedisAddress.parse(uri), Ticker.SYSTEM);
    }

    static Member of(RedisConnections connections, String board, boolean durable) {
        BoardRedis redis = new BoardRedis(connections, board);
        WorkerIdentity identity =
                new WorkerIdentity("ann", "1.0", "http://board.invalid", TestBoard.LONG, false, durable);
        return new Member(redis, new Membership(redis, identity, LIMITS), new Budget(redis, LIMITS, "ann"));
    }

    static Member joined(RedisConnections connections, String board) {
        Member member = of(connections, board, false);
        member.join();
        return member;
    }

    /** Tries until Redis is usable, and returns the epoch. */
    String join() {
        eventually("a join")
                .ignoreExceptionsInstanceOf(RedisUnavailableException.class)
                .until(() -> {
                    redis.useEpoch(membership.join(Checkpoint.NONE));
                    return true;
                });
        return redis.epoch();
    }

    boolean getsPermit() {
        return budget.tryAcquire(Method.GET) instanceof Grant.Granted;
    }
}
