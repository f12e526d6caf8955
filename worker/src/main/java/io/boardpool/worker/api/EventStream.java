package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Position;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.service.ChangeHub;
import io.boardpool.worker.service.Cursor;
import io.boardpool.worker.service.Event;
import io.boardpool.worker.service.Filter;
import io.boardpool.worker.service.Refusal;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** One subscriber's server-sent events. It holds no thread, and no more than the one write that is under way. */
final class EventStream implements WriteListener, Runnable {
    private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(15);
    private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MOST_CHARACTERS = 32 * 1024;

    /** The connection. {@code cut} ends it even in the middle of a write. */
    record Wire(ServletOutputStream out, Runnable finish, Runnable cut, BooleanSupplier hungUp) {}

    private final EventStreams owner;
    private final ChangeHub hub;
    private final Wire wire;
    private final Filter filter;
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private Position position;
    private long wroteAtNanos = System.nanoTime() - KEEP_ALIVE_NANOS;
    private boolean started;
    private boolean unflushed;
    private boolean finishing;
    private boolean ended;

    EventStream(EventStreams owner, ChangeHub hub, Wire wire, Position from, Filter filter) {
        this.owner = owner;
        this.hub = hub;
        this.wire = wire;
        this.position = from;
        this.filter = filter;
    }

    /** The hub's tick. The work happens on another thread, since it may have to ask Redis. */
    @Override
    public void run() {
        if (scheduled.compareAndSet(false, true)) {
            owner.execute(() -> {
                scheduled.set(false);
                pump();
            });
        }
    }

    @Override
    public synchronized void onWritePossible() {
        started = true;
        pump();
    }

    @Override
    public void onError(Throwable failure) {
        end();
    }

    synchronized void end() {
        if (!ended) {
            ended = true;
            owner.forget(this);
            try {
                if (!wire.out().isReady()) {
                    wire.cut().run();
                }
                wire.finish().run();
            } catch (IllegalStateException alreadyOver) {
                wire.cut().run();
            }
        }
    }

    private synchronized void pump() {
        try {
            while (started && !ended && wire.out().isReady()) {
                if (unflushed) {
                    unflushed = false;
                    wire.out().flush();
                    continue;
                }
                String text = finishing ? "" : next();
                if (text.isEmpty()) {
                    if (finishing || wire.hungUp().getAsBoolean()) {
                        end();
                    }
                    return;
                }
                wire.out().write(text.getBytes(UTF_8));
                wroteAtNanos = System.nanoTime();
                unflushed = true;
            }
            if (started && System.nanoTime() - wroteAtNanos > STALLED_NANOS) {
                end();
            }
        } catch (IOException | IllegalStateException gone) {
            end();
        }
    }

    private String next() {
        StringBuilder text = new StringBuilder();
        if (System.nanoTime() - wroteAtNanos >= KEEP_ALIVE_NANOS) {
            // With the id, so that a client resumes from here although its filter has let nothing through.
            text.append(": alive\nid: ").append(Cursor.of(position)).append("\n\n");
        }
        try {
            for (List<Event> step = hub.after(position); !step.isEmpty(); step = hub.after(position)) {
                for (Event event : step) {
                    position = event.change().position();
                    if (filter.accepts(event.change())) {
                        text.append("id: ")
                                .append(event.cursor())
                                .append("\ndata: ")
                                .append(event.json())
                                .append("\n\n");
                    }
                    if (text.length() > MOST_CHARACTERS) {
                        return text.toString();
                    }
                }
            }
        } catch (Refusal gap) {
            finishing = true;
            text.append("event: gap\ndata: ").append(Problems.json(gap)).append("\n\n");
        } catch (RedisUnavailableException away) {
            // The next tick tries again from the same position.
            return text.toString();
        }
        return text.toString();
    }
}
