package io.boardpool.worker.proxy;

import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.proxy.RpcCallQueue;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Decides which of an agent's requests cost nothing, and which go to the board. A request's memory is counted until its
 * answer has been sent, which is why each method sends the answer and does not return it.
 */
public final class Proxy {
    private static final int BYTES_OF_A_JSON_NODE = 128;
    private static final Pattern STANDARD_HEADERS =
            Pattern.compile("accept(-language)?|authorization|(x-)?idempotency-key|if-none-match|cache-control|pragma");

    private final ProxyProfile profile;
    private final ProxyMemory memory;
    private final Optional<FreshCopy> copy;
    private final ForwardedReads reads;
    private final ForwardedCalls calls;
    private final ForwardedPosts posts;

    public Proxy(ProxyProfile profile, ProxyMemory memory, Services services, Gateway gateway, Duration maxWait) {
        this.profile = profile;
        this.memory = memory;
        Budget budget = gateway.budget();
        BoardLinks links = new BoardLinks(profile, gateway.boardUrl());
        AnswerSizes sizes = new AnswerSizes(services.ticker());
        PublishedRulesStore rules = new PublishedRulesStore(budget.redis());
        Upstream upstream =
                new Upstream(profile, services, gateway, rules, sizes, links, new RetryAdvice(services, maxWait));
        ProxiedPosts proxied = new ProxiedPosts(budget.redis());
        reads = new ForwardedReads(upstream);
        calls = new ForwardedCalls(upstream, new RpcCallQueue(budget), proxied);
        posts = new ForwardedPosts(
                upstream, services.posts(), proxied, budget.rateLimits().requestTimeout());
        copy = profile.copyRoutes(services.items()::snapshot)
                .map(routes -> new FreshCopy(routes, upstream, proxied, reads));
    }

    /** No other header is taken: an ingress adds cookies, addresses and credentials that the board must not see. */
    public boolean takesHeader(String lowerCaseName) {
        return STANDARD_HEADERS.matcher(lowerCaseName).matches() || profile.readsHeader(lowerCaseName);
    }

    /** Serves a GET or a HEAD. The path must be {@linkplain BoardUrl#isPlainPath plain}. */
    public void get(ProxyRequest request, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forAnswer = memory.answers.new Share();
                MemoryLimit.Share forPage = memory.pages.new Share()) {
            send.accept(copy.filter(fresh -> fresh.routes().serves(request.path()))
                    .map(fresh -> fresh.get(request, forPage, forAnswer))
                    .orElseGet(() -> reads.get(request, forAnswer)));
        }
    }

    /** The caller has counted the memory of the body's text. Parsed, a text of many small values takes far more. */
    public void post(ProxyRequest request, String body, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forNodes = memory.parsedBodies.new Share();
                MemoryLimit.Share forAnswer = memory.answers.new Share()) {
            long mostNodes =
                    body.chars().filter(c -> c == ',' || c == '[' || c == '{').count();
            forNodes.resizeOrRefuse(BYTES_OF_A_JSON_NODE * mostNodes);
            send.accept(profile.directCall(request.path(), body)
                    .map(call -> calls.call(request, call, body, forAnswer))
                    .orElseGet(() -> posts.post(request, body)));
        }
    }
}
