package io.boardpool.worker.api;

import io.boardpool.common.Position;
import io.boardpool.worker.loop.Threads;
import io.boardpool.worker.service.ChangeHub;
import io.boardpool.worker.service.Filter;
import io.boardpool.worker.service.Refusal;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.eclipse.jetty.io.EndPoint;

/** A worker's subscribers to server-sent events. */
final class EventStreams implements AutoCloseable {
    private static final int MOST = 5000;

    private final ChangeHub hub;
    private final Set<EventStream> open = ConcurrentHashMap.newKeySet();
    private final ExecutorService pumps = Threads.fixed("events", 4);

    EventStreams(ChangeHub hub) {
        this.hub = hub;
    }

    /** Takes the connection over, unless the position is gone or there are too many. */
    void open(Context context, Position from, Filter filter) throws IOException {
        if (open.size() >= MOST) {
            throw Refusal.unavailable(
                    "This worker already has " + MOST + " subscribers. Try again; another may have room.");
        }
        hub.fetch(from);
        context.status(200).contentType("text/event-stream").header("X-Accel-Buffering", "no");
        // The socket is read to notice a caller that has gone, so it cannot serve another request afterwards.
        context.header("Connection", "close");
        EndPoint endPoint = Requests.endPoint(context);
        CompletableFuture<Boolean> finished = new CompletableFuture<>();
        EventStream.Wire wire = new EventStream.Wire(
                context.res().getOutputStream(),
                () -> finished.complete(true),
                endPoint::close,
                () -> Requests.hasHungUp(endPoint, () -> {}));
        // Javalin ends the response when the handler returns, unless it is given a future to wait for.
        context.future(() -> {
            EventStream stream = new EventStream(this, hub, wire, from, filter);
            open.add(stream);
            hub.listen(stream);
            wire.out().setWriteListener(stream);
            return finished;
        });
    }

    void execute(Runnable pump) {
        pumps.execute(pump);
    }

    void forget(EventStream stream) {
        open.remove(stream);
        hub.forget(stream);
    }

    /** Ends each stream, so that its client resumes at another worker. */
    @Override
    public void close() {
        open.forEach(EventStream::end);
    }
}
