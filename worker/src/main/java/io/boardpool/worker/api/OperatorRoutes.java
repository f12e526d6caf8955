package io.boardpool.worker.api;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.outbox.Outbox.Effect;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.Audit;
import io.boardpool.coordinator.status.Operator;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.PostService;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The routes by which an operator acts on a board, and sees what was done. An agent may only cancel its own posts. */
final class OperatorRoutes {
    private static final String POST = HttpRoute.BOARD + "/posts/{id}";

    private OperatorRoutes() {}

    static List<HttpRoute> routes() {
        return List.of(
                HttpRoute.post(HttpRoute.BOARD + "/pause", OperatorRoutes::pause),
                HttpRoute.post(HttpRoute.BOARD + "/resume", OperatorRoutes::resume),
                HttpRoute.post(HttpRoute.BOARD + "/mute", OperatorRoutes::mute),
                HttpRoute.post(HttpRoute.BOARD + "/unmute", OperatorRoutes::unmute),
                HttpRoute.post(POST + "/approve", OperatorRoutes::approve),
                HttpRoute.post(POST + "/retry", OperatorRoutes::retry),
                HttpRoute.post(POST + "/cancel", OperatorRoutes::cancel).openTo(Audience.ANY_TOKEN),
                HttpRoute.get(HttpRoute.BOARD + "/audit", OperatorRoutes::audit).openTo(Audience.POOL_TOKEN));
    }

    private static void pause(Context context) {
        ActionBody body = ActionBody.read(context, "reason", "for");
        operator(context).pause(body.reason("by an operator"), body.length("for"));
        Requests.sendJson(context, Map.of("paused", true));
    }

    private static void resume(Context context) {
        ActionBody.read(context);
        operator(context).resume();
        Requests.sendJson(context, Map.of("paused", false));
    }

    private static void mute(Context context) {
        ActionBody body = ActionBody.read(context, "agent", "reason");
        if (body.agent().equals(Fleet.OTHERS)) {
            throw new ApiException(422, Operator.NO_WILDCARD);
        }
        operator(context).mute(body.agent(), body.reason("by an operator"));
        Requests.sendJson(context, Json.object().put("agent", body.agent()).put("muted", true));
    }

    private static void unmute(Context context) {
        String agent = ActionBody.read(context, "agent").agent();
        operator(context).unmute(agent);
        Requests.sendJson(context, Json.object().put("agent", agent).put("muted", false));
    }

    private static void approve(Context context) {
        ActionBody.read(context);
        change(context, operator(context)::approve, "Only a post that waits for review can be approved.");
    }

    private static void retry(Context context) {
        ActionBody.read(context);
        change(context, operator(context)::retry, "Only a failed or unknown post can be retried.");
    }

    /** An agent's own cancels are not recorded, or it could push what operators did out of the capped stream. */
    private static void cancel(Context context) {
        ActionBody body = ActionBody.read(context, "reason");
        Function<String, Effect> action;
        if (Access.isOperator(context)) {
            action = id -> operator(context).cancel(id, body.reason("cancelled by an operator"));
        } else {
            String reason = body.reason("");
            action = id -> posts(context)
                    .outbox()
                    .cancel(id, "cancelled by its agent" + (reason.isEmpty() ? "" : ": " + reason));
        }
        change(context, action, "It is too late to cancel it.");
    }

    private static void change(Context context, Function<String, Effect> action, String rule) {
        Caller caller = Requests.caller(context);
        String id = posts(context).find(caller, context.pathParam("id")).id();
        Effect effect = action.apply(id);
        StoredPost after = posts(context).find(caller, id);
        if (effect == Effect.UNCHANGED || effect == Effect.MISSING) {
            String state = after.result().state().word() + (after.isApproved() ? ", and was approved" : "");
            throw new ApiException(
                    409, "The post " + Text.quoted(id) + " has the state " + state + ". " + rule, null, id);
        }
        context.status(effect == Effect.DEFERRED ? 202 : 200);
        BoardRoutes.sendPost(context, after);
    }

    private static void audit(Context context) {
        Requests.allowOnly(context, "limit");
        Requests.sendCountedJson(context, Map.of("audit", new Audit(redis(context)).latest(Requests.limit(context))));
    }

    static Operator operator(Context context) {
        return new Operator(redis(context), "http " + context.req().getRemoteAddr());
    }

    private static PostService posts(Context context) {
        return BoardChoice.of(context).services().posts();
    }

    private static BoardRedis redis(Context context) {
        return BoardChoice.of(context).services().redis();
    }
}
