package io.boardpool.worker.post;

/** How a kind of board is written to. */
public interface WriteProfile {}
