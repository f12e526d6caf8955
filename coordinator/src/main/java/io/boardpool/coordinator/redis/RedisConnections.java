package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Ticker;
import io.lettuce.core.RedisURI;

/** What a process has once for its Redis, however many boards it serves. Safe to share; connects on first use. */
public final class RedisConnections implements AutoCloseable {
    private final RedisAddress address;
    private final Ticker ticker;
    private final Connector connector;
    private final RedisConnection shared;

    public RedisConnections(RedisAddress address, Ticker ticker) {
        this.address = address;
        this.ticker = ticker;
        this.connector = new Connector(address);
        this.shared = open();
    }

    public RedisAddress address() {
        return address;
    }

    public Ticker ticker() {
        return ticker;
    }

    /** A connection of the caller's own, for blocking reads. Keep {@code BLOCK} well below {@link BoardRedis#TIMEOUT}. */
    public RedisConnection open() {
        return new RedisConnection(address, connector);
    }

    /** Moves to the primary that the sentinels name, if that is another one. */
    public void followSentinels() {
        shared.followSentinels();
    }

    /** The server that this process talks to, for a second client that must talk to the same one. */
    public RedisURI primary() {
        return shared.primary();
    }

    RedisConnection shared() {
        return shared;
    }

    @Override
    public void close() {
        shared.close();
        connector.close();
    }
}
