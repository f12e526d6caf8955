package io.boardpool.worker.run;

import io.boardpool.coordinator.election.LeaderLocks;
import io.boardpool.coordinator.membership.OtherBoards;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.worker.board.BoardHttpClient;
import io.boardpool.worker.loop.Scheduler;
import io.boardpool.worker.poll.LongPollSlot;
import io.boardpool.worker.proxy.ProxyMemory;
import io.boardpool.worker.search.SearchMemory;
import io.boardpool.worker.service.ReadQueue;
import io.boardpool.worker.service.WaiterLimit;
import java.util.concurrent.Semaphore;

/** What a process has once, and all of its boards share. */
public record ProcessResources(
        RedisConnections redis,
        LeaderLocks locks,
        Scheduler scheduler,
        BoardHttpClient httpClient,
        Semaphore longPollSlots,
        OtherBoards otherBoards,
        WaiterLimit waiters,
        ReadQueue reads,
        SearchMemory searchMemory,
        ProxyMemory proxyMemory)
        implements AutoCloseable {

    /** The connections stay the caller's to close. */
    public static ProcessResources over(RedisConnections redis, BoardHttpClient httpClient) {
        return new ProcessResources(
                redis,
                new LeaderLocks(redis),
                new Scheduler(redis.ticker()),
                httpClient,
                new Semaphore(LongPollSlot.PER_WORKER),
                new OtherBoards(),
                new WaiterLimit(redis.ticker()),
                new ReadQueue(),
                new SearchMemory(SearchMemory.STANDARD_BYTES),
                new ProxyMemory());
    }

    @Override
    public void close() {
        scheduler.close();
        locks.close();
    }
}
