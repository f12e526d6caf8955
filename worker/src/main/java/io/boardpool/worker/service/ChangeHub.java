package io.boardpool.worker.service;

import io.boardpool.common.Change;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.redis.RedisConnection;
import io.boardpool.worker.loop.RepeatingTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

    public final Feed feed;

    private final RedisConnection connection;
    private final RepeatingTask task;
    private final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();

    /** The events that lead up to {@code tail}, without a hole. The tail is null while the stream is not followed. */
    private record Recent(
            List<EncodedChange> events, @Nullable Position tail) {}

    private static final Recent NONE = new Recent(List.of(), null);

    private volatile Recent recent = NONE;

    /** The connection must be the hub's own, since its reads block. */
    public ChangeHub(Feed feed, RedisConnection connection, RepeatingTask task) {
        this.feed = feed;
        this.connection = connection;
        this.task = task;
    }

    /** A listener runs in the hub's task, after new events and about once a second. It must not block. */
    public void addListener(Runnable listener) {
        listeners.add(listener);
        task.wake();
    }

    public void removeListener(Runnable listener) {
        listeners.remove(listener);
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

    /** Waits up to a second for events, if anyone listens. Returns when to call again. */
    public Duration readOnce() {
        if (listeners.isEmpty()) {
            recent = NONE;
            return Duration.ofSeconds(1);
        }
        Recent next = NONE;
        try {
            next = advance(recent);
        } finally {
            recent = next;
            listeners.forEach(Runnable::run);
        }
        return Duration.ZERO;
    }

    private Recent advance(Recent known) {
        Position tail = known.tail();
        if (tail == null) {
            return new Recent(List.of(), feed.head().position());
        }
        List<Change> changes = feed.awaitAfter(connection, tail.streamId());
        if (changes.isEmpty()) {
            // A blocking read never notices that the stream was replaced by one with earlier ids.
            Position head = feed.head().position();
            return head.equals(tail) ? known : new Recent(List.of(), head);
        }
        List<EncodedChange> events = new ArrayList<>(known.events());
        for (Change change : changes) {
            if (!change.position().follows(tail)) {
                events.clear();
            }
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
        connection.close();
    }
}
