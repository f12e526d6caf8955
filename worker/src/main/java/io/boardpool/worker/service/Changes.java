package io.boardpool.worker.service;

import io.boardpool.common.Position;
import io.boardpool.common.internal.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The long poll on the change stream. */
public final class Changes {
    private static final Duration GLANCE = Duration.ofSeconds(1);

    /** Some changes, and the cursor to go on from, which also lies past those that the filter left out. */
    public record Batch(List<Event> events, String cursor) {}

    private final ChangeHub hub;
    private final WaitingRoom room;

    public Changes(ChangeHub hub, WaitingRoom room) {
        this.hub = hub;
        this.room = room;
    }

    /** An empty cursor means "from now on". */
    public Position start(String cursor) {
        return cursor.isEmpty() ? hub.head() : Cursor.parse(cursor);
    }

    /** Returns as soon as there is a change that passes the filter, or else when the wait is over. */
    public Batch await(Caller caller, String cursor, Filter filter, int limit, Duration wait) {
        List<Event> found = new ArrayList<>();
        Position at = collect(start(cursor), hub::fetch, filter, limit, found);
        if (!found.isEmpty() || wait.isZero()) {
            return new Batch(found, Cursor.of(at));
        }
        Semaphore news = new Semaphore(1);
        Runnable listener = news::release;
        try (WaitingRoom.Seat seat = room.enter(caller, wait)) {
            hub.listen(listener);
            for (Duration left = wait; found.isEmpty() && !left.isZero(); left = seat.remaining()) {
                if (news.tryAcquire(Durations.min(left, GLANCE).toNanos(), TimeUnit.NANOSECONDS)) {
                    at = collect(at, hub::after, filter, limit, found);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            hub.forget(listener);
        }
        return new Batch(found, Cursor.of(at));
    }

    private static Position collect(
            Position from, Function<Position, List<Event>> source, Filter filter, int limit, List<Event> found) {
        Position at = from;
        for (List<Event> step = source.apply(at); !step.isEmpty(); step = source.apply(at)) {
            for (Event event : step) {
                at = event.change().position();
                if (filter.accepts(event.change()) && found.add(event) && found.size() == limit) {
                    return at;
                }
            }
        }
        return at;
    }
}
