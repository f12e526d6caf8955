package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Ticker;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.Services;
import io.javalin.http.Context;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.io.EndPoint;

/** One subscriber's connection. It holds no thread, and no more than the one write that is under way. */
final class EventStream implements WriteListener, Runnable {
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(10);

    /** Applies while unread writes take up the memory that other subscribers need. */
    private static final Duration WRITE_TIMEOUT_WHEN_FULL = Duration.ofSeconds(1);

    private final EventStreams owner;
    private final String board;
    private final Access access;
    private final Ticker ticker;
    private final ServletOutputStream out;
    private final EndPoint socket;
    private final Subscription subscription;
    private final MemoryLimit.Share unread;
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private long wroteAtNanos;
    private boolean started;
    private boolean unflushed;
    private boolean ended;

    EventStream(EventStreams owner, Services services, Context context, Subscription subscription) throws IOException {
        this.owner = owner;
        this.board = services.board();
        this.access = Access.of(context);
        this.ticker = services.ticker();
        this.out = context.res().getOutputStream();
        this.socket = Requests.socket(context);
        this.subscription = subscription;
        this.unread = owner.unreadWrites.new Share(board);
    }

    /** Begins to write. The response is to end when the result completes. */
    CompletableFuture<Boolean> start() {
        owner.subscribers.add(board, 1);
        owner.open.add(this);
        subscription.hub.addListener(this);
        out.setWriteListener(this);
        return finished;
    }

    /** Schedules one step on the shared threads. Only one, so that a subscriber that is far behind delays nobody. */
    @Override
    public void run() {
        if (scheduled.compareAndSet(false, true)) {
            owner.steps.add(board, this::step);
        }
    }

    /** The head and the first id go out without waiting for a shared thread, or for Redis. */
    @Override
    public void onWritePossible() throws IOException {
        writeFirstId();
        run();
    }

    private synchronized void writeFirstId() throws IOException {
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
            unread.close();
            owner.open.remove(this);
            owner.subscribers.add(board, -1);
            subscription.hub.removeListener(this);
            try {
                if (!out.isReady()) {
                    // Nothing else ends a write that the client does not read.
                    socket.close();
                }
                finished.complete(true);
            } catch (IllegalStateException alreadyOver) {
                socket.close();
            }
        }
    }

    private synchronized void step() {
        scheduled.set(false);
        if (!started || ended) {
            return;
        }
        try {
            if (!finishWrite()) {
                if (lastWriteIsOlderThan(unread.isFull() ? WRITE_TIMEOUT_WHEN_FULL : WRITE_TIMEOUT)) {
                    end();
                }
            } else if (subscription.isOver() || owner.isClosed() || !access.opens(board)) {
                end();
            } else {
                writeNextEvents();
            }
        } catch (IOException | IllegalStateException gone) {
            end();
        }
    }

    private void writeNextEvents() throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        boolean moved = !unread.isFull() && subscription.advance(text);
        if (text.size() > 0) {
            write(text.toByteArray());
        } else if (lastWriteIsOlderThan(KEEP_ALIVE)) {
            write(subscription.keepAlive().getBytes(UTF_8));
        }
        if (moved || subscription.isOver()) {
            run();
        } else if (Requests.hasHungUp(socket, () -> {})) {
            end();
        }
    }

    private boolean lastWriteIsOlderThan(Duration age) {
        return ticker.since(wroteAtNanos).compareTo(age) >= 0;
    }

    private void write(byte[] bytes) throws IOException {
        unread.add(bytes.length);
        out.write(bytes);
        wroteAtNanos = ticker.nanos();
        unflushed = true;
        finishWrite();
    }

    /** Whether the socket has taken all that was written. If not, Jetty calls {@link #onWritePossible} once it has. */
    private boolean finishWrite() throws IOException {
        if (unflushed && out.isReady()) {
            unflushed = false;
            out.flush();
        }
        if (unflushed || !out.isReady()) {
            return false;
        }
        unread.shrinkTo(0);
        return true;
    }
}
