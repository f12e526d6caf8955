package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.agents.AgentReport;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.worker.service.AgentStatus;
import io.boardpool.worker.service.Services;
import io.javalin.http.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The routes for the status, the agents' usage and posts. */
final class BoardRoutes {
    private BoardRoutes() {}

    static List<HttpRoute> routes() {
        return Stream.of(
                        HttpRoute.get(HttpRoute.BOARD + "/status", BoardRoutes::status),
                        HttpRoute.get(HttpRoute.BOARD + "/agents", BoardRoutes::agents),
                        HttpRoute.get(HttpRoute.BOARD + "/posts", BoardRoutes::openPosts),
                        HttpRoute.post(HttpRoute.BOARD + "/posts", BoardRoutes::post),
                        HttpRoute.get(HttpRoute.BOARD + "/posts/{id}", BoardRoutes::onePost))
                .map(route -> route.openTo(Audience.AGENTS))
                .toList();
    }

    /** Answers with one post. One that waits for its agent's share says when to ask again. */
    static void sendPost(Context context, StoredPost stored) {
        Services services = BoardChoice.of(context).services();
        ObjectNode json = services.posts().describe(stored);
        if (json.hasNonNull("not_before")) {
            Duration left = Duration.between(services.status().asOf(), Instant.parse(Json.text(json, "not_before")));
            context.header(
                    "Retry-After",
                    Long.toString(Math.max(1, left.plusMillis(999).toSeconds())));
        }
        Requests.sendJson(context, json);
    }

    private static void status(Context context) {
        PoolStatus status = BoardChoice.of(context).services().status();
        Requests.sendJson(context, AgentStatus.shownTo(Requests.caller(context), status));
    }

    private static void agents(Context context) {
        Services services = BoardChoice.of(context).services();
        Requests.allowOnly(context, "agent");
        String agent = Requests.agent(context, Requests.text(context, "agent"));
        List<AgentReport> rows = services.reads()
                .inTurn(() -> agent.isEmpty()
                        ? AgentReport.of(services.redis(), services.fleet())
                        : List.of(AgentReport.ofAgent(services.redis(), services.fleet(), agent)));
        Requests.sendCountedJson(context, Map.of("agents", rows));
    }

    private static void openPosts(Context context) {
        Services services = BoardChoice.of(context).services();
        Requests.allowOnly(context, "agent", "key", "limit");
        String agent = Requests.agent(context, Requests.text(context, "agent"));
        int limit = Requests.limit(context);
        byte[] answer = services.reads().inTurn(() -> {
            Outbox outbox = services.posts().outbox();
            Outbox.Page open =
                    context.queryParamMap().containsKey("key") ? withKey(context, outbox) : outbox.open(agent, limit);
            ObjectNode json = Json.object();
            json.putArray("posts")
                    .addAll(open.posts().stream().map(StoredPost::toJson).toList());
            byte[] bytes = Json.write(json.put("total", open.total())).getBytes(UTF_8);
            RequestLimits.usageOf(context).hold(bytes.length);
            return bytes;
        });
        context.contentType("application/json").result(answer);
    }

    private static Outbox.Page withKey(Context context, Outbox outbox) {
        List<StoredPost> found =
                outbox.findByKey(Requests.requireAgent(context, "A key"), Requests.text(context, "key")).stream()
                        .toList();
        return new Outbox.Page(found, found.size());
    }

    private static void post(Context context) {
        Services services = BoardChoice.of(context).services();
        Requests.allowOnly(context, "wait");
        Post post = PostBody.parse(
                services.posts().writes(), Requests.body(context), Requests.header(context, "Idempotency-Key"));
        StoredPost stored = services.posts().submit(Requests.caller(context), post, Requests.wait(context));
        context.status(stored.result().state().isResult() ? 200 : 202);
        context.header("Location", services.routeOfPost(stored.result().id()));
        sendPost(context, stored);
    }

    private static void onePost(Context context) {
        Services services = BoardChoice.of(context).services();
        Requests.allowOnly(context, "wait");
        StoredPost stored =
                services.posts().await(Requests.caller(context), context.pathParam("id"), Requests.wait(context));
        BoardChoice.requireOpen(context);
        sendPost(context, stored);
    }
}
