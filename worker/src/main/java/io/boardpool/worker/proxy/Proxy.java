package io.boardpool.worker.proxy;

import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.proxy.RpcCallQueue;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Decides which of an agent's requests cost nothing, and which go to the board. A request's memory is counted until its
 * answer has been sent, which is why each method sends the answer and does not return it.
 */
public final class Proxy {
    private static final int BYTES_OF_A_JSON_NODE = 128;

    private final ProxyMemory memory;
    private final FreshCopy copy;
    private final ForwardedReads reads;
    private final ForwardedCalls calls;
    private final ForwardedPosts posts;

    public Proxy(
            ProxyProfile profile,
            ProxyMemory memory,
            Services services,
            BoardRedis redis,
            Budget budget,
            Gateway gateway,
            BoardUrl url,
            Duration maxWait) {
        this.memory = memory;
        RetryAdvice advice = new RetryAdvice(services, maxWait);
        BoardLinks links = new BoardLinks(url);
        BoardAccess board = new BoardAccess(gateway, new PublishedRulesStore(redis), new AnswerSizes(), links, advice);
        ProxiedPosts ownPosts = new ProxiedPosts(redis);
        this.reads = new ForwardedReads(services.waiters(), redis, budget, board);
        this.copy = new FreshCopy(
                services.waiters(), new Feed(redis), ownPosts, new LocalBoard(services.items()), reads, board);
        this.calls = new ForwardedCalls(services.waiters(), new RpcCallQueue(redis, budget), ownPosts, board);
        this.posts = new ForwardedPosts(
                services,
                new Outbox(redis),
                ownPosts,
                links,
                advice,
                budget.rateLimits().requestTimeout());
    }

    /** Serves a GET or a HEAD. The path must be {@linkplain BoardUrl#isPlainPath plain}. */
    public void get(ProxyRequest request, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forAnswer = memory.answers.open();
                MemoryLimit.Share forPage = memory.pages.open()) {
            send.accept(
                    LocalBoard.PATHS.contains(request.path())
                            ? copy.get(request, forPage, forAnswer)
                            : reads.get(request, forAnswer));
        }
    }

    /** The caller has counted the memory of the body's text. Parsed, a text of many small values takes far more. */
    public void post(ProxyRequest request, String body, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forNodes = memory.parsedBodies.open();
                MemoryLimit.Share forAnswer = memory.answers.open()) {
            long mostNodes =
                    body.chars().filter(c -> c == ',' || c == '[' || c == '{').count();
            forNodes.holdOrRefuse(BYTES_OF_A_JSON_NODE * mostNodes);
            send.accept(
                    ForwardedCalls.PATHS.contains(request.path())
                            ? calls.call(request, body, forAnswer)
                            : posts.post(request, body));
        }
    }
}
