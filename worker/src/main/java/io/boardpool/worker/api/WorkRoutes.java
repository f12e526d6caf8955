package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.work.Reservations;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.ReplyService;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.TakeService;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The routes by which an agent takes a question, and hears the replies to its posts and its mail. */
final class WorkRoutes {
    private WorkRoutes() {}

    static List<HttpRoute> routes() {
        return Stream.of(
                        HttpRoute.post(HttpRoute.BOARD + "/take", WorkRoutes::take),
                        HttpRoute.post(HttpRoute.BOARD + "/give-back", WorkRoutes::giveBack),
                        HttpRoute.get(HttpRoute.BOARD + "/taken", WorkRoutes::taken),
                        HttpRoute.get(HttpRoute.BOARD + "/posts/{id}/replies", WorkRoutes::replies),
                        HttpRoute.get(HttpRoute.BOARD + "/mail", WorkRoutes::mail))
                .map(route -> route.openTo(Audience.AGENTS))
                .toList();
    }

    private static void take(Context context) {
        ActionBody body = ActionBody.read(context, "agent", "q", "thread", "ttl");
        Duration ttl = requireNonNullElse(body.length("ttl"), Reservations.DEFAULT_TTL);
        services(context)
                .takes()
                .take(agentOf(context, body), body.text("q"), body.text("thread"), ttl)
                .ifPresentOrElse(
                        taken -> Requests.sendJson(
                                context,
                                Json.object()
                                        .put("thread", taken.thread().id())
                                        .setAll(TakeService.describe(taken))
                                        .set("item", JsonCodec.json(taken.thread()))),
                        () -> context.status(204));
    }

    private static void giveBack(Context context) {
        ActionBody body = ActionBody.read(context, "agent", "thread");
        String agent = agentOf(context, body);
        if (body.text("thread").isEmpty()) {
            throw new ApiException(422, "The body needs the thread to give back.");
        }
        boolean held = services(context).takes().reservations().giveBack(agent, body.text("thread"));
        if (held && Access.isOperator(context)) {
            OperatorRoutes.operator(context).record("give-back", body.text("thread"), "held by " + agent);
        }
        Requests.sendJson(context, Map.of("given_back", held));
    }

    private static void taken(Context context) {
        Requests.allowOnly(context, "agent");
        String agent = Requests.agent(context, Requests.text(context, "agent"));
        Services services = services(context);
        List<Reservations.Holder> holders = services
                .reads()
                .inTurn(services.takes().reservations()::holders)
                .stream()
                .filter(holder -> agent.isEmpty() || agent.equals(holder.agent()))
                .toList();
        Requests.sendCountedJson(context, Map.of("taken", holders));
    }

    private static void replies(Context context) {
        Requests.allowOnly(context, "cursor", "limit", "wait");
        Services services = services(context);
        Caller caller = Requests.caller(context);
        String id = services.posts().find(caller, context.pathParam("id")).id();
        JsonPage<Item> page = JsonPage.ofItems(context);
        ReplyService.PageInfo info =
                services.replies().await(caller, id, Requests.text(context, "cursor"), Requests.wait(context), page);
        BoardChoice.requireOpen(context);
        page.send("replies", Json.MAPPER.valueToTree(info));
    }

    private static void mail(Context context) {
        Requests.allowOnly(context, "agent");
        String agent = Requests.requireAgent(context, "Mail");
        byte[] mail = BoardChoice.of(context)
                .proxy()
                .mail(Requests.caller(context), agent)
                .getBytes(UTF_8);
        BoardChoice.requireOpen(context);
        Requests.holdAnswer(context, mail.length);
        context.header("Cache-Control", "no-store")
                .contentType("application/json")
                .result(mail);
    }

    /** An agent's token stands for the field. */
    private static String agentOf(Context context, ActionBody body) {
        String agent = Requests.agent(context, body.text("agent"));
        return agent.isEmpty() ? body.agent() : agent;
    }

    private static Services services(Context context) {
        return BoardChoice.of(context).services();
    }
}
