package io.boardpool.worker.proxy;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.PostReport;
import io.boardpool.coordinator.outbox.RawResponse;
import io.boardpool.coordinator.outbox.WaitingCaller;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.PostService;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.WaiterLimit;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/** Sends an agent's POST through the outbox, and waits for the board's own answer. */
final class ForwardedPosts {
    private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\S+) *");

    private final Services services;
    private final Outbox outbox;
    private final ProxiedPosts ownPosts;
    private final BoardLinks links;
    private final RetryAdvice advice;
    private final Duration requestTimeout;

    ForwardedPosts(
            Services services,
            Outbox outbox,
            ProxiedPosts ownPosts,
            BoardLinks links,
            RetryAdvice advice,
            Duration requestTimeout) {
        this.services = services;
        this.outbox = outbox;
        this.ownPosts = ownPosts;
        this.links = links;
        this.advice = advice;
        this.requestTimeout = requestTimeout;
    }

    ProxyAnswer post(ProxyRequest request, String body) {
        String key = key(request);
        Post post = Post.to(request.target(), body).withKey(key.isEmpty() ? null : key);
        PostService posts = services.posts();
        try (WaiterLimit.Wait waiting = services.waiters().enter(request.caller(), advice.maxWait())) {
            String id = posts.enqueue(post, new WaitingCaller(bearer(request), advice.maxWait()));
            long sendByNanos = System.nanoTime() + advice.maxWait().toNanos();
            try {
                PostReport report = posts.follow(id, waiting, ForwardedPosts::isSettled);
                PostResult result = PostService.refuseIfRejected(isSettled(report) ? report : withdraw(id, sendByNanos))
                        .result();
                if (result.state() != PostState.DUPLICATE) {
                    noteIfSent(result);
                    return answer(
                            request,
                            result,
                            outbox.takeAnswer(id).orElseGet(() -> new RawResponse("", result.response())));
                }
                PostResult first = posts.follow(result.duplicateOf(), waiting, ForwardedPosts::isSettled)
                        .result();
                noteIfSent(first);
                return replay(request, first).with("idempotent-replayed", true);
            } catch (RedisUnavailableException e) {
                throw outOfTouch(id, e);
            }
        }
    }

    /** One that is already on the wire cannot be withdrawn, but will soon be answered or in doubt. */
    private PostReport withdraw(String id, long sendByNanos) {
        long endNanos = System.nanoTime() + requestTimeout.plusSeconds(2).toNanos();
        while (true) {
            try {
                outbox.withdraw(id);
            } catch (RedisRefusedException refused) {
                // A post that still waits when its time is up is never sent, withdrawn or not.
                if (System.nanoTime() - sendByNanos > 0
                        && services.posts().find(id).result().state() == PostState.WAITING) {
                    throw RetryAdvice.notSent(refused.detail(), id);
                }
                if (System.nanoTime() - endNanos > 0) {
                    throw refused;
                }
            }
            PostReport report = services.posts().find(id);
            if (isSettled(report) || System.nanoTime() - endNanos > 0) {
                return report;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
    }

    private void noteIfSent(PostResult result) {
        if (result.state() == PostState.SENT) {
            ownPosts.answeredFromOutbox();
        }
    }

    /** The board repeats its first answer, except that replayed mail is a 200 that says so. */
    private ProxyAnswer replay(ProxyRequest request, PostResult first) {
        if (first.state() != PostState.SENT || !request.path().startsWith("/send/")) {
            return answer(request, first, new RawResponse("", first.response()));
        }
        ObjectNode mail = Json.readObject(first.response()).orElseGet(Json::object);
        return ProxyAnswer.json(200, Json.write(mail.put("replayed", true))).with("x-pool-post-id", first.id());
    }

    private ProxyAnswer answer(ProxyRequest request, PostResult result, RawResponse whole) {
        if (result.state() == PostState.SENT
                || (result.state() == PostState.FAILED && result.status() / 100 == 4 && result.status() != 429)) {
            BoardAnswer answer = BoardAnswer.of(result.status() == 0 ? 200 : result.status(), whole);
            return links.throughProxy(answer, request).with("x-pool-post-id", result.id());
        }
        throw switch (result.state()) {
            case SENDING, DOUBT, UNKNOWN -> inDoubt(result.id());
            case FAILED ->
                new ApiException(
                        result.status() == 429 ? 429 : 502,
                        "Not posted: " + result.reason() + ".",
                        advice.when(Method.POST),
                        result.id());
            // Only the post that a duplicate repeats can still be waiting here.
            case WAITING ->
                new ApiException(
                        429, "An equal post is still waiting for its turn.", advice.when(Method.POST), result.id());
            default ->
                outbox.inDoubtUntil(result.agent())
                        .map(until -> advice.behindDoubt(until, result.id()))
                        .orElseGet(() -> advice.withdrawn(Method.POST, result.id()));
        };
    }

    private ApiException inDoubt(String id) {
        return new ApiException(
                504,
                "The post may or may not have reached the board, and the pool will look into it. Do not post it again in"
                        + " other words; see /v1/boards/" + services.pool() + "/posts/" + id + ".",
                null,
                id);
    }

    private ApiException outOfTouch(String id, RedisUnavailableException failure) {
        String why = failure instanceof RedisRefusedException refused
                ? "its Redis refused a call: " + refused.detail()
                : "it cannot reach its Redis";
        return new ApiException(
                504,
                "The pool cannot tell whether the post was sent, because " + why + ". See /v1/boards/" + services.pool()
                        + "/posts/" + id + ", and post it again only if that says cancelled.",
                null,
                id);
    }

    private static boolean isSettled(PostReport report) {
        return report.result().state().isResult() || report.result().state() == PostState.DOUBT;
    }

    /** The board ignores the key of an introduction, so another introduction with the same key is no conflict. */
    private static String key(ProxyRequest request) {
        if (request.path().equals("/introduce")) {
            return "";
        }
        String key = request.header("idempotency-key");
        return key.isEmpty() ? request.header("x-idempotency-key") : key;
    }

    private static String bearer(ProxyRequest request) {
        String header = request.header("authorization");
        Matcher bearer = BEARER.matcher(header);
        if (!header.isEmpty() && !(bearer.matches() && Secret.fitsHeader(bearer.group(1)))) {
            throw new ApiException(400, "Authorization must be 'Bearer' and the agent's secret, or be left out.");
        }
        return header.isEmpty() ? "" : bearer.group(1);
    }
}
