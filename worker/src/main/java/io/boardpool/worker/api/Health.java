package io.boardpool.worker.api;

/** What an orchestrator asks of a worker. Neither answer depends on the board or on leading. */
public interface Health {
    /** Whether the worker's loops turn. It never depends on Redis: a restart would not bring Redis back. */
    boolean isLive();

    /** Whether the worker has joined the pool and is not stopping. */
    boolean isReady();
}
