package io.boardpool.worker.service;

import io.boardpool.common.Change;
import io.boardpool.common.Position;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.loop.RepeatingTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One reader of the change stream for all of a worker's subscribers. It keeps the latest events, and each
 * subscriber fetches from its own position, so nothing is ever queued for one that is slow.
 */
public final class ChangeHub implements AutoCloseable {
    /** How much one caller reads from Redis at a time, and up to one event more. */
    public static final int STEP_BYTES = 64 * 1024;

    private static final int MOST_EVENTS = 512;
    private static final int MOST_BYTES = 8 << 20;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration TICK = Duration.ofSeconds(1);

    public final Feed feed;

    private final Pace pace;
    private final RepeatingTask task;
    private final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();

    /** The events that lead up to {@code tail}, without a hole. The tail is null while the stream is not followed. */
    private record Recent(
            List<EncodedChange> events, @Nullable Position tail) {}

    private static final Recent NONE = new Recent(List.of(), null);

    private volatile Recent recent = NONE;

    private final AtomicBoolean written = new AtomicBoolean();
    private long readAtNanos;
    private long toldAtNanos;
    private volatile boolean closed;

    public ChangeHub(Feed feed, RepeatingTask task, Pace pace) {
        this.feed = feed;
        this.task = task;
        this.pace = pace;
    }

    /** Does nothing more if it has started already. */
    public void start() {
        task.start(this::readOnce);
    }

    /** Says that the stream may have changed. */
    public void wake() {
        written.set(true);
        if (!listeners.isEmpty()) {
            task.wake();
        }
    }

    /** True once the worker no longer serves the board. The listeners run a last time then. */
    public boolean isClosed() {
        return closed;
    }

    public boolean progressedWithin(Duration limit) {
        return task.progressedWithin(limit);
    }

    /** A listener runs in the hub's task, after new events and about once a second. It must not block. */
    public void addListener(Runnable listener) {
        listeners.add(listener);
        task.wake();
    }

    public void removeListener(Runnable listener) {
        listeners.remove(listener);
    }

    /**
     * Looks at once, after new events and about once a second, until {@code isNews} holds or the caller's wait is over.
     * Returns what it saw last, which is nothing if the board is no longer served.
     */
    <T> Optional<T> awaitNews(
            WaiterLimit waiters, Caller caller, Duration wait, Supplier<T> look, Predicate<T> isNews) {
        Optional<T> seen = Optional.empty();
        Semaphore wakeUps = new Semaphore(1);
        Runnable listener = wakeUps::release;
        try (WaiterLimit.Waiter waiter = waiters.enter(caller, wait)) {
            addListener(listener);
            for (Duration left = wait;
                    seen.filter(isNews).isEmpty() && !left.isZero() && !closed;
                    left = waiter.remaining()) {
                if (wakeUps.tryAcquire(Durations.min(left, TICK).toNanos(), TimeUnit.NANOSECONDS)) {
                    wakeUps.drainPermits();
                    seen = Optional.of(look.get());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            removeListener(listener);
        }
        return seen;
    }

    /** Some of the events after a position, from memory if they are there. It may lag Redis by a moment. */
    public List<EncodedChange> after(Position position) {
        Recent known = recent;
        Position tail = known.tail();
        if (tail != null && tail.epoch().equals(position.epoch())) {
            int size = known.events().size();
            long behind = tail.seq() - position.seq();
            if (behind >= 0 && behind <= size) {
                return known.events().subList(size - (int) behind, size);
            }
        }
        return fetch(position);
    }

    /** As {@link #after}, but from Redis itself. */
    List<EncodedChange> fetch(Position position) {
        return readOrRefuse(position, STEP_BYTES).stream()
                .map(EncodedChange::new)
                .toList();
    }

    public void refuseIfGone(Position position) {
        readOrRefuse(position, 1);
    }

    private List<Change> readOrRefuse(Position position, int bytes) {
        return feed.after(position, bytes)
                .orElseThrow(() -> new ApiException(
                        410,
                        "The changes after this cursor are gone: the stream was trimmed, or Redis lost data."
                                + " List the items again, and follow from the cursor that comes with them."));
    }

    /** Reads any new events, if anyone listens. Returns when to call again. */
    private Duration readOnce() {
        if (listeners.isEmpty()) {
            recent = NONE;
            return Pace.LONGEST;
        }
        Ticker ticker = feed.redis().ticker();
        Duration gap = pace.unlessWatched(POLL_INTERVAL);
        Recent known = recent;
        Recent next = NONE;
        try {
            boolean due = written.getAndSet(false)
                    || known.tail() == null
                    || ticker.since(readAtNanos).compareTo(gap) >= 0;
            readAtNanos = due ? ticker.nanos() : readAtNanos;
            next = due ? advance(known) : known;
        } finally {
            recent = next;
            if (!Objects.equals(next.tail(), known.tail())
                    || ticker.since(toldAtNanos).compareTo(TICK) >= 0) {
                toldAtNanos = ticker.nanos();
                listeners.forEach(Runnable::run);
            }
        }
        if (Objects.equals(next.tail(), known.tail())) {
            return Durations.min(gap, TICK);
        }
        // One step may not have brought all.
        written.set(true);
        return Duration.ZERO;
    }

    private Recent advance(Recent known) {
        Position tail = known.tail();
        List<Change> changes = tail == null ? null : feed.after(tail).orElse(null);
        if (changes == null) {
            return new Recent(List.of(), feed.head().position());
        }
        if (changes.isEmpty()) {
            return known;
        }
        List<EncodedChange> events = new ArrayList<>(known.events());
        for (Change change : changes) {
            events.add(new EncodedChange(change));
            tail = change.position();
        }
        int from = events.size();
        for (long size = 0; from > 0 && events.size() - from < MOST_EVENTS && size < MOST_BYTES; ) {
            size += events.get(--from).heapBytes();
        }
        return new Recent(List.copyOf(events.subList(from, events.size())), tail);
    }

    @Override
    public void close() {
        closed = true;
        task.stop();
        listeners.forEach(Runnable::run);
    }
}
