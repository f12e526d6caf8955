package io.boardpool.worker.api;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.service.EncodedChange;
import io.boardpool.worker.service.Filter;
import io.boardpool.worker.service.ItemService;
import io.boardpool.worker.service.Services;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;

/** The routes that list the items and follow the changes. */
record FeedRoutes(EventStreams streams) {
    private static final String CHANGES = HttpRoute.BOARD + "/changes";

    List<HttpRoute> routes() {
        return List.of(
                HttpRoute.get(HttpRoute.BOARD + "/items", this::items).openTo(Audience.AGENTS),
                HttpRoute.get(CHANGES, this::changes).openTo(Audience.AGENTS));
    }

    static boolean opensStream(HttpRoute route, Context context) {
        return route.path().equals(CHANGES) && wantsStream(context);
    }

    private static boolean wantsStream(Context context) {
        return Requests.header(context, "Accept").contains(EventStreams.TYPE);
    }

    private void items(Context context) {
        Services services = BoardChoice.of(context).services();
        Requests.allowOnly(
                context,
                "collection",
                "thread",
                "agent",
                "to",
                "q",
                "status",
                "unanswered",
                "since",
                "order",
                "section",
                "limit",
                "page");
        JsonPage<Item> page = JsonPage.ofItems(context);
        ItemService.Listing listing = services.items()
                .list(
                        services.query(name -> Requests.text(context, name)),
                        Requests.text(context, "page"),
                        Requests.limit(context),
                        page);
        page.send("items", Json.object().put("cursor", listing.cursor()).put("next_page", listing.nextPage()));
    }

    private void changes(Context context) throws IOException {
        Services services = BoardChoice.of(context).services();
        Requests.allowOnly(context, "cursor", "type", "collection", "thread", "agent", "to", "own", "limit", "wait");
        String cursor = Requests.text(context, "cursor");
        Filter filter = Filter.of(name -> Requests.text(context, name));
        if (wantsStream(context)) {
            // A client that reconnects repeats its first URL, so the header is the newer of the two.
            String resumed = Requests.header(context, "Last-Event-ID");
            streams.subscribe(context, services, resumed.isEmpty() ? cursor : resumed, filter);
            return;
        }
        JsonPage<EncodedChange> page = new JsonPage<>(context, EncodedChange::json);
        String next = services.changes()
                .await(Requests.caller(context), cursor, filter::accepts, Requests.wait(context), page);
        BoardChoice.requireOpen(context);
        page.send("changes", Json.object().put("cursor", next));
    }
}
