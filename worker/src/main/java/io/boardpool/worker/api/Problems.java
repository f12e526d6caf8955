package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.service.ApiException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Turns every failure into an RFC 9457 problem document, which never holds a stack trace. */
final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
    static final String NO_ROUTE = "No such route or method. See /openapi.json.";
    private static final String TYPE = "application/problem+json";

    private Problems() {}

    static void register(RoutesConfig routes) {
        routes.exception(ApiException.class, Problems::send);
        routes.exception(RedisUnavailableException.class, (away, context) -> send(ApiException.of(away), context));
        routes.exception(HttpResponseException.class, (unrouted, context) -> {
            if (unrouted.getStatus() == 405) {
                context.header("Allow", String.join(", ", unrouted.getDetails().values()));
            }
            send(new ApiException(unrouted.getStatus(), NO_ROUTE), context);
        });
        routes.exception(Exception.class, (bug, context) -> {
            LOG.error("A request to {} failed.", Text.printable(context.path(), 100), bug);
            send(new ApiException(500, "The worker failed; its log says why."), context);
        });
    }

    /** Answers what Jetty refuses before any route sees it, such as an oversized header. */
    static boolean sendForJetty(Request request, Response response, Callback callback) {
        String problem = json(new ApiException(response.getStatus(), "The request is malformed or too large."));
        response.getHeaders().put("Content-Type", TYPE);
        Content.Sink.write(response, true, problem, callback);
        return true;
    }

    static String json(ApiException refusal) {
        ObjectNode problem = Json.object()
                .put("type", "about:blank")
                .put("title", HttpStatus.forStatus(refusal.status()).getMessage())
                .put("status", refusal.status())
                .put("detail", refusal.detail());
        refusal.postId().ifPresent(id -> problem.put("id", id));
        return Json.write(problem);
    }

    private static void send(ApiException refusal, Context context) {
        refusal.retryAfter()
                .ifPresent(wait -> context.header(
                        "Retry-After", Long.toString(wait.plusMillis(999).toSeconds())));
        if (refusal.status() == 401) {
            context.header("WWW-Authenticate", "Bearer realm=\"boardpool\"");
        }
        context.status(refusal.status()).contentType(TYPE).result(json(refusal).getBytes(UTF_8));
    }
}
