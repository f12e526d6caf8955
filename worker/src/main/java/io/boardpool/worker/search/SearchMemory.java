package io.boardpool.worker.search;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** Bounds the memory of all indexes of a process. To make room, it drops those that were used longest ago. */
public final class SearchMemory {
    public static final long STANDARD_BYTES = 96 << 20;

    private record Use(long bytes, long order) {}

    private final long capacity;

    /** Weak, so that a board that is taken out takes its index along. */
    private final Map<BoardSearch, Use> uses = new WeakHashMap<>();

    private long lastOrder;

    public SearchMemory(long capacity) {
        this.capacity = capacity;
    }

    long capacity() {
        return capacity;
    }

    /** Notes that an index has this size, and was just used. The size must be within the capacity. */
    synchronized void use(BoardSearch search, long bytes) {
        uses.put(search, new Use(bytes, ++lastOrder));
        long excess = uses.values().stream().mapToLong(Use::bytes).sum() - capacity;
        while (excess > 0) {
            BoardSearch oldest = Collections.min(
                            uses.entrySet(), comparing(use -> use.getValue().order()))
                    .getKey();
            excess -= requireNonNull(uses.remove(oldest)).bytes();
            oldest.dropIndex();
        }
    }

    synchronized void release(BoardSearch search) {
        uses.remove(search);
    }
}
