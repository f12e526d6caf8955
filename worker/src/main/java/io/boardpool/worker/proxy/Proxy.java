package io.boardpool.worker.proxy;

import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.service.Services;
import java.time.Duration;

/** Decides which of an agent's requests cost nothing, and which go to the board. */
public final class Proxy {
    private final LocalBoard local;
    private final ForwardedReads reads;
    private final ForwardedPosts posts;

    public Proxy(Services services, Redis redis, Budget budget, Gateway gateway, Duration maxWait) {
        RetryAdvice advice = new RetryAdvice(services, maxWait);
        this.local = new LocalBoard(services, new Feed(redis));
        this.reads = new ForwardedReads(services, redis, budget, gateway, advice);
        this.posts = new ForwardedPosts(
                services, new Outbox(redis), advice, budget.allowance().requestTimeout());
    }

    /** The path must be {@linkplain BoardUrl#isPlainPath plain}. */
    public ProxyAnswer get(ProxyRequest request) {
        return switch (request.path()) {
            case "/board.json" -> local.board(request);
            case "/health" -> local.health(request);
            default -> reads.get(request);
        };
    }

    public ProxyAnswer post(ProxyRequest request, String body) {
        return posts.post(request, body);
    }
}
