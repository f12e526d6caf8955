package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.service.ApiException;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Answers what Jetty refuses before any route sees it, such as an oversized header, with a problem document too. */
final class EarlyErrors implements Request.Handler {
    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        String problem =
                Problems.json(new ApiException(response.getStatus(), "The request is malformed or too large."));
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/problem+json");
        response.write(true, ByteBuffer.wrap(problem.getBytes(UTF_8)), callback);
        return true;
    }
}
