package io.boardpool.worker.poll;

/** How a kind of board is read. */
public interface ReadProfile {}
