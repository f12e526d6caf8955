package io.boardpool.worker.service;

import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.Replica;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.PoolStatus;

/** All that the ways in share. */
public record Services(
        String pool,
        Items items,
        ChangeHub hub,
        Changes changes,
        Posts posts,
        WaitingRoom room,
        ReadQueue reads,
        Inspector inspector) {

    public static Services over(Redis redis, ChangeHub hub, WaitingRoom room, Runnable wakeSenders) {
        ReadQueue reads = new ReadQueue();
        return new Services(
                redis.pool(),
                new Items(new Replica(new Feed(redis)), reads),
                hub,
                new Changes(hub, room, reads),
                new Posts(new Outbox(redis), room, wakeSenders),
                room,
                reads,
                new Inspector(redis));
    }

    public PoolStatus status() {
        return inspector.status().orElseThrow(() -> Refusal.unavailable("The pool is starting. Try again shortly."));
    }
}
