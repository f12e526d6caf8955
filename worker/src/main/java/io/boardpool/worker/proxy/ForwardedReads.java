package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.sharing.SharedRead;
import io.boardpool.coordinator.sharing.SharedRead.Role;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.WaiterLimit.Waiter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends an agent's GET or HEAD to the board, and shares the answer with all who asked the same. */
record ForwardedReads(Upstream upstream) {
    private static final Logger LOG = LoggerFactory.getLogger(ForwardedReads.class);
    private static final Duration CACHE_TIME = Duration.ofSeconds(3);
    private static final Duration CACHE_TIME_IN_PLACE_OF_COPY = Duration.ofSeconds(10);
    private static final Duration UNSHARED_TIME = Duration.ofMinutes(1);

    ProxyAnswer get(ProxyRequest request, MemoryLimit.Share memory) {
        Charge charge = upstream.charge(request, List.of());
        BoardRequest get = toBoardRequest(request);
        upstream.checkRobots(get);
        boolean shareable = get.headers().keySet().stream().noneMatch(upstream.profile()::isPersonal)
                && request.cacheControl().reusableFor(Duration.ZERO, CACHE_TIME).equals(CACHE_TIME);
        try (Waiter waiter = upstream.startWaiting(request);
                QueuedRead read =
                        new QueuedRead(upstream, get, request.caller().agent(), charge, waiter, memory, () -> false)) {
            BoardAnswer answer = shareable ? share(read, waiter, fetched -> cacheTime(get, fetched)) : read.send();
            ProxyAnswer passed = upstream.toCaller(answer, request, charge);
            return get.verbatim() ? passed : passed.orNotModified(request);
        }
    }

    /**
     * Fetches what the pool's copy would answer if it were up to date. That is newer than the copy, so it is shared as the
     * copy is, even if the board marks it {@code no-cache}.
     *
     * @param postedMs a page from before this time is not cached
     * @param stopWaiting says when to stop waiting for a permit
     */
    BoardAnswer inPlaceOfCopy(
            ProxyRequest request, long postedMs, Waiter waiter, MemoryLimit.Share memory, BooleanSupplier stopWaiting) {
        // The header is for a cache between the pool and the board, whose copy may lack the post too.
        BoardRequest get = new BoardRequest(
                request.caller().name(), request.target(), Map.of("Cache-Control", "no-cache"), null, Duration.ZERO);
        upstream.checkRobots(get);
        try (QueuedRead read = new QueuedRead(
                upstream, get, request.caller().agent(), Charge.of(Method.GET), waiter, memory, stopWaiting)) {
            return share(
                    read, waiter, page -> page.isPageAfter(postedMs) ? CACHE_TIME_IN_PLACE_OF_COPY : Duration.ZERO);
        }
    }

    private BoardAnswer share(QueuedRead read, Waiter waiter, Function<BoardAnswer, Duration> cacheTime) {
        SharedRead shared = new SharedRead(upstream.redis(), read.identity);
        try {
            while (true) {
                Role role = shared.join();
                if (role instanceof Role.Alone) {
                    return read.send();
                }
                Optional<BoardAnswer> answer = Optional.empty();
                if (role instanceof Role.Answered stored
                        && read.tryReserveShared(SharedRead.memoryFor(stored.size()))) {
                    answer = shared.body(stored).map(body -> BoardAnswer.fromShared(stored.head(), body, stored.age()));
                } else if (role instanceof Role.Owner && !waiter.remaining().isZero()) {
                    answer = read.trySend(shared::markSent).map(sent -> publish(shared, sent, cacheTime));
                }
                if (answer.isPresent()) {
                    return answer.get();
                }
                if (role instanceof Role.Follower follower && follower.sent() && !waiter.isCancelled()) {
                    // The owner's request has been sent, so its deadline bounds the wait and --max-wait does not.
                    LockSupport.parkNanos(QueuedRead.POLL_INTERVAL.toNanos());
                } else {
                    read.sleepOrWithdraw();
                }
            }
        } catch (ApiException refusal) {
            shared.abandon();
            throw refusal;
        }
    }

    private static BoardAnswer publish(
            SharedRead shared, QueuedRead.Sent sent, Function<BoardAnswer, Duration> cacheTime) {
        BoardAnswer answer = sent.answer();
        try {
            if (!answer.cacheControl().forbidsStoring()
                    && !answer.header("vary").contains("*")) {
                Duration cache = cacheTime.apply(answer);
                shared.complete(sent.permit(), answer.head(), answer.body(), cache.isZero() ? null : cache);
            } else if (answer.status() < 400) {
                shared.stopSharing(UNSHARED_TIME);
            } else {
                shared.abandon();
            }
        } catch (RedisUnavailableException e) {
            // The permit is spent and the answer is here. A follower takes over when this caller's ownership expires.
            LOG.debug("Could not share an answer.", e);
        }
        return answer;
    }

    private static Duration cacheTime(BoardRequest get, BoardAnswer answer) {
        // A long poll's caller asks again at once, and must then wait at the board and not spin on the cache.
        boolean cacheable = get.longPoll().isZero() && (answer.status() == 200 || answer.status() == 404);
        Duration age = BoardAnswer.age(answer.headers());
        return cacheable ? answer.cacheControl().reusableFor(age, CACHE_TIME) : Duration.ZERO;
    }

    private BoardRequest toBoardRequest(ProxyRequest request) {
        Map<String, String> headers = upstream.headersForBoard(request);
        if (request.head()) {
            // Otherwise the length would be that of the compressed body.
            headers.putIfAbsent("accept-encoding", "identity");
        }
        Duration longPoll = upstream.profile().longPoll(request);
        BoardRequest get = new BoardRequest(request.caller().name(), request.target(), headers, null, longPoll)
                .withVerbatim(upstream.profile().isVerbatim());
        get = upstream.profile().ignoresRobots(request) ? get.ignoringRobots() : get;
        return request.head() ? get.asHead() : get;
    }
}
