package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** One subscriber's connection. It holds no thread, and no more than the one write that is under way. */
final class EventStream implements WriteListener, Runnable {
    private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(15);
    private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** While unread writes take up the room that other subscribers need. */
    private static final long STALLED_WHEN_FULL_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The connection. {@code cut} ends it even in the middle of a write. */
    record Wire(ServletOutputStream out, Runnable finish, Runnable cut, BooleanSupplier hungUp) {}

    private final EventStreams owner;
    private final Wire wire;
    private final Subscription subscription;
    private final BufferLimit buffers;
    private final BufferLimit.Share unread;
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private long wroteAtNanos;
    private boolean started;
    private boolean unflushed;
    private boolean ended;

    EventStream(EventStreams owner, Wire wire, Subscription subscription, BufferLimit buffers) {
        this.owner = owner;
        this.wire = wire;
        this.subscription = subscription;
        this.buffers = buffers;
        this.unread = buffers.new Share();
    }

    /** Asks for a turn on the owner's few threads. A turn is one step, so a subscriber that is behind delays nobody. */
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
    public void onWritePossible() throws IOException {
        start();
        run();
    }

    /** The head and the first id go out without waiting for a turn, or for Redis. */
    private synchronized void start() throws IOException {
        if (!started && !ended) {
            started = true;
            write(subscription.keepAlive().getBytes(UTF_8));
        }
    }

    @Override
    public void onError(Throwable failure) {
        end();
    }

    synchronized void end() {
        if (!ended) {
            ended = true;
            unread.release();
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
        if (!started || ended) {
            return;
        }
        try {
            if (!finishWrite()) {
                if (System.nanoTime() - wroteAtNanos > (buffers.isFull() ? STALLED_WHEN_FULL_NANOS : STALLED_NANOS)) {
                    end();
                }
            } else if (subscription.isOver() || owner.isClosed()) {
                end();
            } else {
                step();
            }
        } catch (IOException | IllegalStateException gone) {
            end();
        }
    }

    private void step() throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        boolean moved = !buffers.isFull() && subscription.advance(text);
        if (text.size() == 0 && System.nanoTime() - wroteAtNanos >= KEEP_ALIVE_NANOS) {
            text.writeBytes(subscription.keepAlive().getBytes(UTF_8));
        }
        if (text.size() > 0) {
            write(text.toByteArray());
        }
        if (moved || subscription.isOver()) {
            run();
        } else if (wire.hungUp().getAsBoolean()) {
            end();
        }
    }

    private void write(byte[] bytes) throws IOException {
        unread.add(bytes.length);
        wire.out().write(bytes);
        wroteAtNanos = System.nanoTime();
        unflushed = true;
        finishWrite();
    }

    /** Whether the socket has taken all that was written. If not, Jetty calls {@link #onWritePossible} once it has. */
    private boolean finishWrite() throws IOException {
        if (unflushed && wire.out().isReady()) {
            unflushed = false;
            wire.out().flush();
        }
        if (unflushed || !wire.out().isReady()) {
            return false;
        }
        unread.release();
        return true;
    }
}
