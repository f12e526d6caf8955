package io.boardpool.worker.api;

import static java.util.Objects.requireNonNull;

import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.WaiterLimit;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the threads and the bytes that requests hold. It is a servlet filter because Javalin writes an answer after
 * the route has returned, and a slow reader holds both until that write ends.
 */
final class RequestLimits implements Filter {
    /** More than can wait at once, so that waiting callers never take all threads. */
    static final int POSTS_AT_ONCE = WaiterLimit.MAX_WAITERS + 100;

    static final int READS_AT_ONCE = WaiterLimit.MAX_WAITERS + 200;

    private static final long MOST_BYTES = 32 << 20;
    private static final String ATTRIBUTE = Usage.class.getName();

    private final Semaphore posts = new Semaphore(POSTS_AT_ONCE);
    private final Semaphore reads = new Semaphore(READS_AT_ONCE);
    private final MemoryLimit buffers = new MemoryLimit(MOST_BYTES);

    static Usage usageOf(Context context) {
        return requireNonNull(context.attribute(ATTRIBUTE));
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try (Usage usage = new Usage()) {
            request.setAttribute(ATTRIBUTE, usage);
            chain.doFilter(request, response);
        }
    }

    /** What one request holds. */
    final class Usage implements AutoCloseable {
        private final MemoryLimit.Share share = buffers.new Share();
        private @Nullable Semaphore counted;

        /** Counts the request's thread, or refuses the request. */
        void admit(HandlerType method) {
            boolean post = !method.equals(HandlerType.GET) && !method.equals(HandlerType.HEAD);
            Semaphore threads = post ? posts : reads;
            if (!threads.tryAcquire()) {
                throw ApiException.unavailable("This worker is already serving "
                        + (post ? POSTS_AT_ONCE + " POSTs" : READS_AT_ONCE + " reads") + ". Try again shortly.");
            }
            counted = threads;
        }

        /** Counts bytes that the request cannot do without, or refuses the request. */
        void hold(long bytes) {
            if (buffers.isFull()) {
                throw ApiException.unavailable("This worker's memory for callers is in use. Try again shortly.");
            }
            share.add(bytes);
        }

        /** Counts bytes that could as well wait for the next page. They leave half of the room to {@link #hold}. */
        boolean tryHoldMore(long bytes) {
            if (buffers.isHalfFull()) {
                return false;
            }
            share.add(bytes);
            return true;
        }

        @Override
        public void close() {
            share.close();
            if (counted != null) {
                counted.release();
            }
        }
    }
}
