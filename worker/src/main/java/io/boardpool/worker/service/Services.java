package io.boardpool.worker.service;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.ItemReplica;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.work.Reservations;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.search.SearchMemory;
import java.util.EnumSet;
import java.util.List;
import java.util.function.UnaryOperator;

/** What the API, the proxy, the MCP tools and the dashboard use of one board, whose name is {@code board}. */
public record Services(
        String board,
        DisplayProfile display,
        Ticker ticker,
        ItemService items,
        ChangeHub hub,
        ChangeService changes,
        PostService posts,
        Secrets secrets,
        WaiterLimit waiters,
        ReadQueue reads,
        Inspector inspector) {

    public static Services over(
            Budget budget,
            WriteProfile writes,
            DisplayProfile display,
            ChangeHub hub,
            WaiterLimit waitersOfProcess,
            ReadQueue readsOfProcess,
            SearchMemory searchMemory,
            Runnable wakeSenders) {
        BoardRedis redis = budget.redis();
        WaiterLimit waiters = waitersOfProcess.forBoard(redis.name());
        ReadQueue reads = readsOfProcess.forAnotherBoard();
        return new Services(
                redis.name(),
                display,
                redis.ticker(),
                new ItemService(new ItemReplica(new Feed(redis)), reads, EnumSet.allOf(ItemKind.class), searchMemory),
                hub,
                new ChangeService(hub, waiters, reads, redis.ticker()),
                new PostService(writes, new Outbox(redis), budget, waiters, wakeSenders),
                new Secrets(redis),
                waiters,
                reads,
                new Inspector(redis));
    }

    public TakeService takes() {
        if (!posts.writes().board().spec().collections().containsKey(ItemKind.THREAD)) {
            throw new ApiException(404, "This board's profile reads no threads, so there are none to take.");
        }
        return new TakeService(items, new Reservations(redis()));
    }

    public ReplyService replies() {
        return new ReplyService(redis(), items, hub, waiters);
    }

    /** Reads a query as {@link ItemQuery#of} does, and refuses a section that the board does not have. */
    public ItemQuery query(UnaryOperator<String> values) {
        ItemQuery query = ItemQuery.of(values);
        List<String> known = posts.writes().sections();
        for (String section : query.sections()) {
            if (!known.contains(section)) {
                String advice = known.isEmpty()
                        ? "This board has no sections"
                        : "Use " + Text.printable(String.join(", ", known), 300);
                throw new ApiException(400, "section is " + Text.quoted(section) + ". " + advice + ".");
            }
        }
        return query;
    }

    /** The agents' rules, as the configuration has them now. */
    public Fleet fleet() {
        return posts.budget().fleet();
    }

    /** The board's data in Redis. */
    public BoardRedis redis() {
        return posts.outbox().redis();
    }

    /** The name under which the agent's posts appear on the board. */
    public String accountOf(String agent) {
        String shared = posts.writes().board().account();
        return shared.isEmpty() || secrets.of(agent).isPresent() ? agent : shared;
    }

    public String routeOfPost(String id) {
        return "/v1/boards/" + board + "/posts/" + id;
    }

    public PoolStatus status() {
        return inspector
                .status()
                .orElseThrow(() -> ApiException.unavailable("The pool is starting. Try again shortly."));
    }
}
