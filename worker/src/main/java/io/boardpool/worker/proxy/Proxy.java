package io.boardpool.worker.proxy;

import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Rulebook;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.proxy.CallTurns;
import io.boardpool.coordinator.proxy.OwnPosts;
import io.boardpool.coordinator.redis.Redis;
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

    // Each kind has its own limit, so that a flood of one leaves the others working.
    private final MemoryLimit answers = new MemoryLimit(48 << 20);
    private final MemoryLimit pages = new MemoryLimit(8 << 20);
    private final MemoryLimit parsedBodies = new MemoryLimit(8 << 20);

    private final FreshCopy copy;
    private final ForwardedReads reads;
    private final ForwardedCalls calls;
    private final ForwardedPosts posts;

    public Proxy(Services services, Redis redis, Budget budget, Gateway gateway, BoardUrl url, Duration maxWait) {
        RetryAdvice advice = new RetryAdvice(services, maxWait);
        BoardLinks links = new BoardLinks(url);
        BoardAccess board = new BoardAccess(gateway, new Rulebook(redis), new AnswerSizes(), links, advice);
        OwnPosts ownPosts = new OwnPosts(redis);
        this.reads = new ForwardedReads(services.room(), redis, budget, board);
        this.copy = new FreshCopy(
                services.room(), new Feed(redis), ownPosts, new LocalBoard(services.items()), reads, board);
        this.calls = new ForwardedCalls(services.room(), new CallTurns(redis, budget), ownPosts, board);
        this.posts = new ForwardedPosts(
                services,
                new Outbox(redis),
                ownPosts,
                links,
                advice,
                budget.allowance().requestTimeout());
    }

    /** Serves a GET or a HEAD. The path must be {@linkplain BoardUrl#isPlainPath plain}. */
    public void get(ProxyRequest request, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forAnswer = answers.open();
                MemoryLimit.Share forPage = pages.open()) {
            send.accept(
                    LocalBoard.PATHS.contains(request.path())
                            ? copy.get(request, forPage, forAnswer)
                            : reads.get(request, forAnswer));
        }
    }

    /** The caller has counted the memory of the body's text. Parsed, a text of many small values takes far more. */
    public void post(ProxyRequest request, String body, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forNodes = parsedBodies.open();
                MemoryLimit.Share forAnswer = answers.open()) {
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
