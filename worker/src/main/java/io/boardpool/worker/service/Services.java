package io.boardpool.worker.service;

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
import io.boardpool.worker.post.WriteProfile;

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
            Runnable wakeSenders) {
        BoardRedis redis = budget.redis();
        WaiterLimit waiters = waitersOfProcess.forBoard(redis.name());
        ReadQueue reads = readsOfProcess.forAnotherBoard();
        return new Services(
                redis.name(),
                display,
                redis.ticker(),
                new ItemService(new ItemReplica(new Feed(redis)), reads),
                hub,
                new ChangeService(hub, waiters, reads, redis.ticker()),
                new PostService(writes, new Outbox(redis), budget, waiters, wakeSenders),
                new Secrets(redis),
                waiters,
                reads,
                new Inspector(redis));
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
