package io.boardpool.worker.proxy;

import io.boardpool.coordinator.feed.PollView;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.WaiterLimit.Waiter;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Serves the pool's copy only if it shows every post that a proxy has answered. Callers cannot be recognised from one
 * request to the next, so this holds for all of them.
 *
 * <p>A copy that lacks such a post is brought up to date by the leader, where that costs one request. Otherwise, or if the
 * leader is busy or absent, the board answers in its place. If neither can be had in time, the caller gets a 503.
 */
record FreshCopy(CopyRoutes routes, Upstream upstream, ProxiedPosts proxiedPosts, ForwardedReads reads) {
    private static final Duration LEADER_WAIT = Duration.ofSeconds(2);
    private static final Duration RECENT_POST = Duration.ofMinutes(1);

    /** A longer page might not fit in the largest answer that the proxy passes on. */
    private static final long MOST_FORWARDED_CHARACTERS = AnswerSizes.LARGEST / 2;

    ProxyAnswer get(ProxyRequest request, MemoryLimit.Share forCopy, MemoryLimit.Share forBoard) {
        PollView poll = PollView.load(upstream.redis());
        long postedMs = poll.proxyPostedMs();
        if (request.cacheControl().acceptsStale()) {
            return fromCopy(request, poll, forCopy);
        }
        if (poll.copy().shows(postedMs)) {
            return fromCopy(request, awaitImminentRead(request.caller(), poll), forCopy);
        }
        boolean forwardable =
                routes.page(request, poll.copy()).characters(MOST_FORWARDED_CHARACTERS) < MOST_FORWARDED_CHARACTERS;
        try (Waiter waiter = upstream.startWaiting(request)) {
            if (forwardable && routes.isReadInOneRequest(poll.copy())) {
                poll = hurryAndAwaitRead(postedMs, waiter, LEADER_WAIT);
            }
            if (forwardable && !poll.copy().shows(postedMs)) {
                Optional<BoardAnswer> page = fromBoard(request, postedMs, waiter, forBoard);
                if (page.isPresent()) {
                    return page.get().unchanged().withLengthIfHead(request).orNotModified(request);
                }
                forBoard.shrinkTo(0);
            }
            poll = hurryAndAwaitRead(postedMs, waiter, upstream.advice().maxWait());
        }
        if (!poll.copy().shows(postedMs)) {
            throw upstream.advice().copyLacksPost();
        }
        return fromCopy(request, poll, forCopy);
    }

    private ProxyAnswer fromCopy(ProxyRequest request, PollView poll, MemoryLimit.Share memory) {
        CopyRoutes.Page page = routes.page(request, poll.copy());
        long readMs = poll.copy().lastSuccessMs();
        long age = readMs == 0 ? 0 : Math.max(0, poll.nowMs() - readMs) / 1000;
        ProxyAnswer head = ProxyAnswer.json(ProxyAnswer.Body.EMPTY).with("age", age);
        ProxyAnswer answer = page.etag()
                .map(etag -> head.with("etag", etag).orNotModified(request))
                .orElse(head);
        if (answer.status() == 304) {
            return answer;
        }
        memory.resizeOrRefuse(page.memory());
        return new ProxyAnswer(200, answer.headers(), page.body()).withLengthIfHead(request);
    }

    /** Empty if the board gave no page from after the post, or the copy caught up first. */
    private Optional<BoardAnswer> fromBoard(
            ProxyRequest request, long postedMs, Waiter waiter, MemoryLimit.Share memory) {
        BooleanSupplier caughtUp = () -> PollView.load(upstream.redis()).copy().shows(postedMs);
        try {
            return Optional.of(reads.inPlaceOfCopy(request, postedMs, waiter, memory, caughtUp))
                    .filter(answer -> answer.isPageAfter(postedMs) && answer.isJson());
        } catch (ApiException unanswered) {
            return Optional.empty();
        }
    }

    /** Returns once the copy shows the post, or the time is up. */
    private PollView hurryAndAwaitRead(long postedMs, Waiter waiter, Duration most) {
        Duration crawlDelay = upstream.refreshRobots().crawlDelay();
        PollView poll = PollView.load(upstream.redis());
        long endMs = poll.nowMs() + most.toMillis();
        while (!poll.copy().shows(postedMs) && poll.nowMs() < endMs) {
            // Each time, because a read from before the post sets the gap anew when it ends.
            proxiedPosts.shortenReadGap(crawlDelay);
            if (!waiter.sleep(QueuedRead.POLL_INTERVAL)) {
                break;
            }
            poll = PollView.load(upstream.redis());
        }
        return poll;
    }

    /** A post that did not come through a proxy is followed by a read too. That is awaited if it is about to happen. */
    private PollView awaitImminentRead(Caller caller, PollView first) {
        PollView poll = first;
        long postedMs = poll.schedule().postedMs();
        boolean recent = poll.nowMs() - postedMs <= RECENT_POST.toMillis();
        if (poll.copy().shows(postedMs) || !recent || !poll.readsWithin(LEADER_WAIT)) {
            return poll;
        }
        try (Waiter waiter = upstream.services().waiters().enter(caller, LEADER_WAIT)) {
            while (!poll.copy().shows(postedMs) && waiter.sleep(QueuedRead.POLL_INTERVAL)) {
                poll = PollView.load(upstream.redis());
            }
        } catch (ApiException tooManyWaiters) {
            // The wait is optional, so the caller gets the copy as it is.
        }
        return poll;
    }
}
