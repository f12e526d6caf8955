package io.boardpool.worker.board;

import io.boardpool.coordinator.budget.Permit;
import java.io.IOException;
import java.util.function.BiConsumer;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.Response;

/**
 * Lets one call write to the socket once. OkHttp sends requests of its own accord, even with
 * retries off; here the permit is spent just before the write, so a second or late write is refused.
 */
final class SendOnceInterceptor implements Interceptor {
    private final Permit permit;
    private final BiConsumer<Integer, Headers> onHeaders;
    private volatile boolean written;
    private volatile int status;

    SendOnceInterceptor(Permit permit, BiConsumer<Integer, Headers> onHeaders) {
        this.permit = permit;
        this.onHeaders = onHeaders;
    }

    @Override
    public Response intercept(Chain chain) throws IOException {
        if (!permit.trySpend()) {
            throw new PermitRefusedException();
        }
        written = true;
        Response response = chain.proceed(chain.request());
        status = response.code();
        onHeaders.accept(status, response.headers());
        // OkHttp would repeat a 503 with "Retry-After: 0", and throws on a number beyond an int.
        return response.newBuilder().removeHeader("Retry-After").build();
    }

    /** Whether the request may have been written. */
    boolean written() {
        return written;
    }

    /** The response's status, or 0 if none came. */
    int status() {
        return status;
    }

    static final class PermitRefusedException extends IOException {
        PermitRefusedException() {
            super("its token was spent or too old");
        }
    }
}
