package io.boardpool.worker.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Backlog;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.status.Audit;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.status.RequestLog;
import io.boardpool.worker.api.Access;
import io.boardpool.worker.api.BoardChoice;
import io.boardpool.worker.api.HttpRoute;
import io.boardpool.worker.api.Overview;
import io.boardpool.worker.api.Requests;
import io.boardpool.worker.api.ServedBoard;
import io.boardpool.worker.dashboard.DashboardView.ChangeRow;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Services;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The routes {@code /} and {@code /dashboard.json}. Each open page asks once a second, so every read is bounded. */
public record Dashboard(BoardChoice choice, Overview overview) {
    private static final int MOST_REQUESTS = 2000;
    private static final int MOST_CHANGES = 8;
    private static final int MOST_UNFINISHED = 4;
    private static final int MOST_GIVEN_UP = 2;
    private static final int MOST_ACTIONS = 6;
    private static final int POSTS_PER_PAGE = 25;

    private record PostPage(List<PostRow> posts, long total, String next) {
        static PostPage of(Backlog.Slice slice) {
            return new PostPage(slice.posts().stream().map(PostRow::of).toList(), slice.total(), slice.next());
        }
    }

    /** The page has no data, so it can ask for the token, and say when Redis is away. */
    public HttpRoute page() {
        DashboardPage page = DashboardPage.load();
        return HttpRoute.get(
                "/",
                context -> context.header("Content-Security-Policy", page.policy())
                        .contentType("text/html; charset=utf-8")
                        .result(page.html().getBytes(UTF_8)));
    }

    public HttpRoute data() {
        return HttpRoute.get("/dashboard.json", this::send);
    }

    /**
     * Without {@code part}, it sends a board's activity, or the list of boards if there are several and none is named.
     * The part {@code viewer} needs no Redis, so that signing in does not.
     */
    private void send(Context context) {
        context.header("Cache-Control", "no-store");
        String name = parameter(context, "board");
        String part = parameter(context, "part");
        if (part.equals("viewer")) {
            Requests.sendJson(context, Map.of("operator", Access.isOperator(context)));
        } else if (part.isEmpty() && name.isEmpty() && servesSeveral()) {
            ObjectNode list = Json.MAPPER.valueToTree(overview.list());
            Requests.sendCountedJson(context, list.put("operator", Access.isOperator(context)));
        } else {
            ServedBoard board = choice.choose(context, name);
            BoardChoice.requireJoinable(board);
            Requests.sendCountedJson(context, read(context, board, part));
        }
    }

    private Object read(Context context, ServedBoard board, String part) {
        Services services = board.services();
        if (part.equals("post")) {
            return wholePost(context, services);
        }
        Backlog backlog = new Backlog(services.redis());
        String agent = parameter(context, "agent");
        String after = parameter(context, "after");
        return services.reads().inTurn(() -> switch (part) {
            case "" -> view(context, board);
            case "review" -> PostPage.of(backlog.inReview(POSTS_PER_PAGE, after));
            case "failed" -> PostPage.of(backlog.givenUp(POSTS_PER_PAGE, after));
            case "outbox" -> PostPage.of(backlog.open(agent, POSTS_PER_PAGE, after));
            case "agents" -> Map.of("agents", AgentRow.of(services.redis(), services.fleet(), agent));
            default ->
                throw new ApiException(400, Text.quoted(part) + " is not a part of the dashboard. Reload the page.");
        });
    }

    /** Without the token, it shows no more of a post than the API does. It bypasses the read queue, as loading the board's copy can be slow. */
    private static WholePost wholePost(Context context, Services services) {
        String id = parameter(context, "id");
        StoredPost stored = services.posts()
                .outbox()
                .findWhole(id)
                .orElseThrow(() -> new ApiException(404, "There is no post " + Text.quoted(id) + " any more."));
        return WholePost.of(services, stored, Access.isOperator(context) || stored.awaitsReview());
    }

    private DashboardView view(Context context, ServedBoard board) {
        Services services = board.services();
        PoolStatus status = services.status();
        Outbox outbox = services.posts().outbox();
        long nowMs = status.asOf().toEpochMilli();
        long reachMs = status.budget().stream().mapToLong(Plot::reachMs).max().orElse(0);
        RequestLog.Excerpt log = new RequestLog(services.redis()).since(nowMs - reachMs, MOST_REQUESTS);
        return new DashboardView(
                Access.isOperator(context),
                status,
                board.lastHeartbeatWorked(),
                servesSeveral(),
                overview.configProblem().orElse(""),
                status.budget().stream()
                        .map(bucket -> Plot.of(bucket, log, nowMs))
                        .toList(),
                services.hub().feed.latest(MOST_CHANGES).stream()
                        .map(change -> ChangeRow.of(change, services.display()))
                        .toList(),
                Stream.concat(outbox.givenUp(MOST_GIVEN_UP).stream(), outbox.unfinished(MOST_UNFINISHED).stream())
                        .map(PostRow::of)
                        .toList(),
                new Backlog(services.redis()).countInReview(),
                Access.isOperator(context) ? new Audit(services.redis()).latest(MOST_ACTIONS) : List.of());
    }

    private boolean servesSeveral() {
        return choice.boards().all().size() > 1;
    }

    /** Empty if missing. */
    private static String parameter(Context context, String name) {
        return requireNonNullElse(context.queryParam(name), "");
    }
}
