package io.boardpool.worker.api;

import io.boardpool.common.Position;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.loop.Scheduler;
import io.boardpool.worker.service.ChangeHub;
import io.boardpool.worker.service.Cursor;
import io.boardpool.worker.service.Filter;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.eclipse.jetty.io.EndPoint;
import org.jspecify.annotations.Nullable;

/**
 * A worker's subscribers to server-sent events. An {@code EventSource} ends for good on any status but 200, so no
 * passing condition gets another: the stream waits, or it ends and the client comes back.
 */
final class EventStreams implements AutoCloseable {
    static final String TYPE = "text/event-stream";
    static final int MOST = 5000;

    private static final long MOST_UNREAD_BYTES = 16 << 20;

    /** Jetty keeps such a buffer, outside the heap, for as long as the stream lasts. */
    private static final int RESPONSE_BUFFER_BYTES = 4096;

    private final ChangeHub hub;
    private final Set<EventStream> open = ConcurrentHashMap.newKeySet();
    private final ExecutorService pumps = Executors.newFixedThreadPool(4, Scheduler.daemons("events"));
    private final BufferLimit buffers = new BufferLimit(MOST_UNREAD_BYTES);
    private volatile boolean closed;

    EventStreams(ChangeHub hub) {
        this.hub = hub;
    }

    /** Takes the connection over. An empty cursor means "from now on". */
    void open(Context context, String cursor, Filter filter) throws IOException {
        // The standard has an EventSource bypass caches, which fetch says with this value.
        boolean eventSource = "no-cache".equals(context.header("Cache-Control"));
        Subscription subscription = new Subscription(hub, start(cursor, eventSource), filter, eventSource);
        context.status(200).contentType(TYPE).header("X-Accel-Buffering", "no");
        // The socket is read to notice a caller that has gone, so it cannot serve another request afterwards.
        context.header("Connection", "close");
        if (closed || open.size() >= MOST) {
            String why = closed ? "is stopping" : "already has " + MOST + " subscribers";
            context.header("Retry-After", "2")
                    .result(": This worker " + why + ". Connect again.\nretry: 2000\n" + subscription.keepAlive());
            return;
        }
        context.res().setBufferSize(RESPONSE_BUFFER_BYTES);
        EndPoint endPoint = Requests.endPoint(context);
        CompletableFuture<Boolean> finished = new CompletableFuture<>();
        EventStream.Wire wire = new EventStream.Wire(
                context.res().getOutputStream(),
                () -> finished.complete(true),
                endPoint::close,
                () -> Requests.hasHungUp(endPoint, () -> {}));
        // Javalin ends the response when the handler returns, unless it is given a future to wait for.
        context.future(() -> {
            EventStream stream = new EventStream(this, wire, subscription, buffers);
            open.add(stream);
            hub.listen(stream);
            wire.out().setWriteListener(stream);
            return finished;
        });
    }

    /** Null if only Redis could tell, and it is away. */
    private @Nullable Position start(String cursor, boolean eventSource) {
        Position given = cursor.isEmpty() ? null : Cursor.parse(cursor);
        try {
            if (given == null) {
                return hub.head();
            }
            if (!eventSource) {
                hub.refuseIfGone(given);
            }
            return given;
        } catch (RedisUnavailableException away) {
            return given;
        }
    }

    void execute(Runnable pump) {
        pumps.execute(pump);
    }

    void forget(EventStream stream) {
        open.remove(stream);
        hub.forget(stream);
    }

    boolean isClosed() {
        return closed;
    }

    /** Ends each stream after its present write, so that its client resumes at another worker. */
    void sendAway() {
        closed = true;
        open.forEach(EventStream::run);
    }

    /** Also ends those whose client does not read. */
    @Override
    public void close() {
        closed = true;
        open.forEach(EventStream::end);
    }
}
