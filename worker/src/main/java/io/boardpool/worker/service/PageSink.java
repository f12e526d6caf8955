package io.boardpool.worker.service;

/** Takes the entries of one answer as they are found, and decides where the answer ends. */
public interface PageSink<T> {
    /** False if the entry does not fit. The first one is always taken, so that paging always advances. */
    boolean offer(T entry);

    /** True once no entry would fit, whatever its size. */
    boolean isFull();
}
