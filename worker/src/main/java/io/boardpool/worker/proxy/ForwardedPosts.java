package io.boardpool.worker.proxy;

import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.outbox.RawResponse;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.outbox.WaitingCaller;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.PostService;
import io.boardpool.worker.service.WaiterLimit.Waiter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Sends an agent's POST through the outbox, and waits for the board's own answer. */
record ForwardedPosts(Upstream upstream, PostService posts, ProxiedPosts proxiedPosts, Duration requestTimeout) {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    ProxyAnswer post(ProxyRequest request, ProxyProfile.OutboxPost post) {
        try (Waiter waiter = upstream.startWaiting(request)) {
            String id = posts.enqueue(
                    request.caller(),
                    post.post().withPriority(request.priority()),
                    new WaitingCaller(post.secret(), upstream.advice().maxWait()));
            try {
                return awaitAnswer(request, id, waiter);
            } catch (RedisUnavailableException failure) {
                throw upstream.advice().postOutcomeUnknown(id, failure);
            }
        }
    }

    private ProxyAnswer awaitAnswer(ProxyRequest request, String id, Waiter waiter) {
        Ticker.Deadline sendBy =
                upstream.services().ticker().after(upstream.advice().maxWait());
        StoredPost stored = posts.follow(id, waiter, post -> isSettled(post) || cannotGoIn(waiter.remaining(), post));
        stored = PostService.refuseIfRejected(isSettled(stored) ? stored : withdraw(id, sendBy));
        PostResult result = stored.result();
        if (result.state() == PostState.DUPLICATE) {
            StoredPost first = posts.follow(result.duplicateOf(), waiter, ForwardedPosts::isSettled);
            return (first.awaitsReview() ? awaitingReview(first) : replay(request, first.result()))
                    .with("idempotent-replayed", true);
        }
        if (stored.awaitsReview() || (stored.isApproved() && !result.state().isResult())) {
            return awaitingReview(stored);
        }
        Optional<Budget.ShareWait> shareWait =
                result.state() == PostState.CANCELLED ? shareWait(stored) : Optional.empty();
        if (shareWait.isPresent()) {
            throw RetryAdvice.shareUsed(shareWait.get().length(), id);
        }
        recordIfSent(result);
        Optional<RawResponse> whole = posts.outbox().takeAnswer(id);
        return answer(request, result, whole.orElseGet(() -> new RawResponse("", result.response())));
    }

    private boolean cannotGoIn(Duration time, StoredPost stored) {
        return stored.admitted()
                && posts.shareWait(stored)
                        .filter(wait -> wait.length().compareTo(time) > 0)
                        .isPresent();
    }

    private Optional<Budget.ShareWait> shareWait(StoredPost stored) {
        return posts.budget().shareWait(stored.agent(), stored.call().write());
    }

    /** Its fields are not those of the board's answer, so that no client takes the post's id for a thread's. */
    private ProxyAnswer awaitingReview(StoredPost stored) {
        String route = upstream.services().routeOfPost(stored.id());
        String body = Json.write(Json.object()
                .put("state", stored.result().state().word())
                .put("review", stored.review())
                .put("post", stored.id())
                .put(
                        "detail",
                        "Not posted yet: the pool keeps it, and sends it once a person has approved it."
                                + " Do not post it again; see " + route + "."));
        ProxyAnswer answer = ProxyAnswer.json(ProxyAnswer.Body.of(body))
                .with("x-pool-post-id", stored.id())
                .with("location", route);
        return new ProxyAnswer(202, answer.headers(), answer.body());
    }

    /** A post that is being sent cannot be withdrawn, so this waits until it is answered or in doubt. */
    private StoredPost withdraw(String id, Ticker.Deadline sendBy) {
        Ticker.Deadline answerBy = sendBy.ticker().after(requestTimeout.plusSeconds(2));
        while (true) {
            try {
                posts.outbox().withdraw(id);
            } catch (RedisRefusedException refused) {
                // A post that still waits when its time is up is never sent, withdrawn or not.
                if (sendBy.hasPassed() && posts.find(id).result().state() == PostState.WAITING) {
                    throw RetryAdvice.notSent(refused.detail(), id);
                }
                if (answerBy.hasPassed()) {
                    throw refused;
                }
            }
            StoredPost stored = posts.find(id);
            if (isSettled(stored) || answerBy.hasPassed()) {
                return stored;
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    private ProxyAnswer replay(ProxyRequest request, PostResult first) {
        recordIfSent(first);
        return upstream.profile()
                .replayBody(request.path(), first.response())
                .filter(body -> first.state() == PostState.SENT)
                .map(body -> ProxyAnswer.json(ProxyAnswer.Body.of(body)).with("x-pool-post-id", first.id()))
                .orElseGet(() -> answer(request, first, new RawResponse("", first.response())));
    }

    private void recordIfSent(PostResult result) {
        if (result.state() == PostState.SENT) {
            proxiedPosts.answeredFromOutbox();
        }
    }

    private ProxyAnswer answer(ProxyRequest request, PostResult result, RawResponse response) {
        int status = result.status();
        boolean refusedByBoard = result.state() == PostState.FAILED && status / 100 == 4 && status != 429;
        if (result.state() != PostState.SENT && !refusedByBoard) {
            throw whyUnanswered(result);
        }
        // A post that the read-back found on the board has no status.
        BoardAnswer answer = BoardAnswer.of(status == 0 ? 200 : status, response);
        return upstream.links().rewrite(answer, request).with("x-pool-post-id", result.id());
    }

    private ApiException whyUnanswered(PostResult result) {
        String id = result.id();
        RetryAdvice advice = upstream.advice();
        return switch (result.state()) {
            case SENDING, DOUBT, UNKNOWN -> advice.postInDoubt(id);
            case FAILED ->
                advice.postLater(result.status() == 429 ? 429 : 502, "Not posted: " + result.reason() + ".", id);
            // Only the post that a duplicate repeats can still be waiting here.
            case WAITING -> advice.postLater(429, "An equal post is still waiting for its turn.", id);
            default ->
                posts.outbox()
                        .inDoubtUntil(result.agent())
                        .map(until -> advice.behindDoubt(until, id))
                        .orElseGet(() -> advice.withdrawn(Charge.of(Method.POST), Duration.ZERO, id));
        };
    }

    private static boolean isSettled(StoredPost stored) {
        return stored.result().state().isResult()
                || stored.result().state() == PostState.DOUBT
                || !stored.review().isEmpty();
    }
}
