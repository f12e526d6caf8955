package io.boardpool.worker.api;

import io.boardpool.worker.service.Filter;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.SharedLimit;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * What the server-sent event streams of one process share, whichever board they follow. An {@code EventSource} ends for
 * good on any status but 200, so a temporary failure gets a 200 too: the stream waits, or it ends and the client reconnects.
 */
final class EventStreams {
    static final String TYPE = "text/event-stream";
    static final int MOST = 5000;

    /** Jetty keeps such a buffer, outside the heap, for as long as the stream lasts. */
    private static final int RESPONSE_BUFFER_BYTES = 4096;

    final Set<EventStream> open = ConcurrentHashMap.newKeySet();
    final SharedLimit subscribers = new SharedLimit(MOST);
    final StreamSteps steps;
    final MemoryLimit unreadWrites = new MemoryLimit(16 << 20);
    private volatile boolean closed;

    EventStreams(Executor threads) {
        steps = new StreamSteps(threads);
    }

    /** Takes the connection over. An empty cursor means "from now on". */
    void subscribe(Context context, Services board, String cursor, Filter filter) throws IOException {
        Subscription subscription =
                new Subscription(board.hub(), board.ticker(), cursor, filter, isEventSource(context));
        context.status(200).contentType(TYPE).header("X-Accel-Buffering", "no");
        // The socket is read to notice a caller that has gone, so it cannot serve another request afterwards.
        context.header("Connection", "close");
        if (closed || subscribers.room(board.board()) <= 0) {
            String why = closed ? "is stopping" : "has no room for more subscribers";
            context.header("Retry-After", "2")
                    .result(": This worker " + why + ". Connect again.\nretry: 2000\n" + subscription.keepAlive());
            return;
        }
        context.res().setBufferSize(RESPONSE_BUFFER_BYTES);
        // Javalin ends the response when the handler returns, unless it is given a future to wait for.
        context.future(new EventStream(this, board, context, subscription)::start);
    }

    /** The standard makes an EventSource bypass caches, so it is recognised by this header. */
    static boolean isEventSource(Context context) {
        return "no-cache".equals(context.header("Cache-Control"));
    }

    boolean isClosed() {
        return closed;
    }

    /** Ends each stream after its present write, so that its client resumes at another worker. */
    void closeGracefully() {
        closed = true;
        open.forEach(EventStream::run);
    }

    /** Also ends those whose client does not read. */
    void close() {
        closed = true;
        open.forEach(EventStream::end);
    }
}
