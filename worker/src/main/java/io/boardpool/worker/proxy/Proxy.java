package io.boardpool.worker.proxy;

import io.boardpool.coordinator.agents.AgentRules.Share;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.outbox.ReplyLimit;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.OneShotBody;
import io.boardpool.worker.proxy.ProxyProfile.Delivery;
import io.boardpool.worker.proxy.ProxyProfile.DirectCall;
import io.boardpool.worker.proxy.ProxyProfile.OutboxPost;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Decides which of an agent's requests cost nothing, and which go to the board. A request's memory is counted until its
 * answer has been sent, which is why each method sends the answer and does not return it.
 */
public final class Proxy {
    private static final int BYTES_OF_A_JSON_NODE = 128;

    private final String board;
    private final ProxyProfile profile;
    private final ProxyMemory memory;
    private final Optional<FreshCopy> copy;
    private final ForwardedReads reads;
    private final ForwardedCalls calls;
    private final ForwardedPosts posts;
    private final Optional<MailReads> mail;

    public Proxy(
            ProxyProfile profile,
            ProxyMemory memory,
            Services services,
            Gateway gateway,
            Duration maxWait,
            ReplyLimit replies) {
        this.board = services.board();
        this.profile = profile;
        this.memory = memory;
        Budget budget = gateway.budget();
        BoardLinks links = new BoardLinks(profile, gateway.boardUrl());
        AnswerSizes sizes = new AnswerSizes(services.ticker());
        PublishedRulesStore rules = new PublishedRulesStore(budget.redis());
        Upstream upstream = new Upstream(
                profile,
                services,
                gateway,
                rules,
                new CallerAccounts(budget, profile.credentials()),
                sizes,
                links,
                new RetryAdvice(services, maxWait));
        ProxiedPosts proxied = new ProxiedPosts(budget.redis());
        reads = new ForwardedReads(upstream);
        calls = new ForwardedCalls(upstream, proxied, replies);
        posts = new ForwardedPosts(
                upstream, services.posts(), proxied, budget.rateLimits().requestTimeout());
        mail = profile.mail().map(route -> new MailReads(upstream, route));
        copy = profile.copyRoutes(services.items()::snapshot)
                .map(routes -> new FreshCopy(routes, upstream, proxied, reads));
    }

    public ProxyProfile profile() {
        return profile;
    }

    /** Serves a GET or a HEAD. The profile must {@linkplain ProxyProfile#takesPath take} the path of any request. */
    public void get(ProxyRequest request, Consumer<ProxyAnswer> send) {
        if (profile.isVerbatim() && !Set.of("GET", "HEAD").containsAll(request.verbs())) {
            throw new ApiException(400, "A header asks the board to take this read for a write. Send it as a POST.");
        }
        try (MemoryLimit.Share forAnswer = memory.answers.new Share(board);
                MemoryLimit.Share forPage = memory.pages.new Share(board)) {
            send.accept(copy.filter(fresh -> fresh.routes().serves(request.path()))
                    .map(fresh -> fresh.get(request, forPage, forAnswer))
                    .orElseGet(() -> reads.get(request, forAnswer)));
        }
    }

    /** The caller has counted the memory of the body's text. Parsed, a text of many small values takes far more. */
    public void post(ProxyRequest request, String body, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forNodes = memory.parsedBodies.new Share(board);
                MemoryLimit.Share forAnswer = memory.answers.new Share(board)) {
            long mostNodes =
                    body.chars().filter(c -> c == ',' || c == '[' || c == '{').count();
            forNodes.resizeOrRefuse(BYTES_OF_A_JSON_NODE * mostNodes);
            Delivery delivery = profile.post(request, body);
            send.accept(
                    delivery instanceof DirectCall call
                            ? calls.call(request, call, OneShotBody.json(body), forAnswer)
                            : posts.post(request, (OutboxPost) delivery));
        }
    }

    /** The board's JSON with an agent's private mail. */
    public String mail(Caller caller, String agent) {
        try (MemoryLimit.Share forAnswer = memory.answers.new Share(board)) {
            return mail.orElseThrow(() -> new ApiException(404, "This board's profile has no mail."))
                    .read(caller, agent, forAnswer);
        }
    }

    /** Serves a write of any method for a {@linkplain ProxyProfile#isVerbatim verbatim} profile. */
    public void write(ProxyRequest request, byte[] body, Consumer<ProxyAnswer> send) {
        try (MemoryLimit.Share forAnswer = memory.answers.new Share(board)) {
            List<String> writes = profile.writesOf(request, body);
            DirectCall call = new DirectCall("", true, List.of(), writes, profile.repliesTo(request, body, writes));
            send.accept(calls.call(request, call, new OneShotBody("", body), forAnswer));
        }
    }
}
