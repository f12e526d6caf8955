package io.boardpool.worker.search;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The search of one board. Each call first brings the index up to the board's copy, so it finds all that has had its event. */
public final class BoardSearch {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    /** Entries, with the copy of the board that they are of. */
    public record Found(BoardSnapshot board, List<Entry> entries) {}

    /** The search cannot be made. If {@link #isTemporary}, it is worth trying again. */
    public static final class RefusedException extends RuntimeException {
        public final boolean isTemporary;

        private RefusedException(String message, boolean isTemporary) {
            super(message, null, false, false);
            this.isTemporary = isTemporary;
        }
    }

    private final Supplier<BoardSnapshot> copy;
    private final Set<ItemKind> kinds;
    private final SearchMemory memory;
    private final Lock lock = new ReentrantLock(true);
    private final AtomicReference<@Nullable WordIndex> index = new AtomicReference<>();
    private long bytes;

    /** How many items the board had when its index outgrew the memory. It is not built again until a tenth of them are gone. */
    private long tooMany = Long.MAX_VALUE;

    public BoardSearch(Supplier<BoardSnapshot> copy, Set<ItemKind> kinds, SearchMemory memory) {
        this.copy = copy;
        this.kinds = kinds;
        this.memory = memory;
    }

    /** Up to {@code most} of the wanted items that have any of the words, the best first. */
    public Found find(String words, BiPredicate<BoardSnapshot, Entry> wanted, int most) {
        awaitTurn();
        try {
            BoardSnapshot board = copy.get();
            return new Found(board, indexOf(board).best(words, entry -> wanted.test(board, entry), most));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            lock.unlock();
        }
    }

    /** The next search builds it again. If it is being built now, that stops. */
    void dropIndex() {
        index.set(null);
    }

    private WordIndex indexOf(BoardSnapshot board) throws IOException {
        long items =
                kinds.stream().mapToLong(kind -> board.newestFirst(kind).size()).sum();
        if (items > tooMany * 0.9) {
            throw tooLarge();
        }
        try {
            WordIndex kept = index.get();
            WordIndex current = kept == null ? new WordIndex(this::resize) : kept;
            index.set(current);
            current.update(board, kinds);
            resize(bytes);
            return current;
        } catch (IOException | RuntimeException halfway) {
            dropIndex();
            memory.release(this);
            tooMany = bytes > memory.capacity() ? items : tooMany;
            bytes = 0;
            throw halfway;
        }
    }

    private void resize(long size) {
        bytes = size;
        if (size > memory.capacity()) {
            throw tooLarge();
        }
        if (index.get() == null) {
            throw new RefusedException(
                    "Other boards' indexes have just taken this worker's memory for searches. Try again shortly.",
                    true);
        }
        memory.use(this, size);
    }

    private RefusedException tooLarge() {
        return new RefusedException(
                "This board has too much text to search: its index would take more than " + (memory.capacity() >> 20)
                        + " MiB. Leave the words out, and use the filters.",
                false);
    }

    private void awaitTurn() {
        try {
            if (lock.tryLock(LONGEST_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new RefusedException("This worker is busy with its index of the board. Try again shortly.", true);
    }
}
