package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.ReadTicket;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.sharing.SharedRead;
import io.boardpool.coordinator.sharing.SharedRead.Role;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.WaiterLimit;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends an agent's GET or HEAD to the board, and shares the answer with all who asked the same. */
final class ForwardedReads {
    private static final Logger LOG = LoggerFactory.getLogger(ForwardedReads.class);
    private static final Duration CACHE = Duration.ofSeconds(3);
    private static final Duration IN_PLACE_OF_COPY = Duration.ofSeconds(10);
    private static final Duration UNSHARED = Duration.ofMinutes(1);
    private static final Duration FOLLOW = Duration.ofMillis(50);
    private static final Duration USUAL_POLL = Duration.ofSeconds(25);
    private static final int LONGEST_POLL_SECONDS = 60;

    private final WaiterLimit waiters;
    private final BoardRedis redis;
    private final Budget budget;
    private final BoardAccess board;

    ForwardedReads(WaiterLimit waiters, BoardRedis redis, Budget budget, BoardAccess board) {
        this.waiters = waiters;
        this.redis = redis;
        this.budget = budget;
        this.board = board;
    }

    ProxyAnswer get(ProxyRequest request, MemoryLimit.Share memory) {
        BoardRequest wire = wire(request);
        board.checkRobots(wire);
        boolean shareable = request.header("authorization").isEmpty()
                && CacheControl.of(request).reusableFor(Duration.ZERO, CACHE).equals(CACHE);
        try (WaiterLimit.Wait waiting =
                        waiters.enter(request.caller(), board.advice().maxWait());
                ReadTicket turn = budget.queue(request.caller().name())) {
            QueuedRead read = new QueuedRead(board, wire, turn, waiting, memory, () -> false);
            BoardAnswer answer =
                    shareable ? share(request.caller(), read, fetched -> cacheTime(wire, fetched)) : read.send();
            return board.toCaller(answer, request, Method.GET).unlessKnownTo(request);
        }
    }

    /**
     * Fetches what the pool's copy would answer if it were up to date. That is newer than the copy, so it is shared as the
     * copy is, although the board marks its pages {@code no-cache}.
     *
     * @param postedMs a page from before this time is not kept
     * @param needless says when to stop waiting for a permit
     */
    BoardAnswer inPlaceOfCopy(
            ProxyRequest request,
            long postedMs,
            WaiterLimit.Wait waiting,
            MemoryLimit.Share memory,
            BooleanSupplier needless) {
        // The header is for a cache between the pool and the board, whose copy may lack the post too.
        BoardRequest wire = new BoardRequest(
                request.caller().name(), request.target(), Map.of("Cache-Control", "no-cache"), null, Duration.ZERO);
        board.checkRobots(wire);
        try (ReadTicket turn = budget.queue(request.caller().name())) {
            return share(
                    request.caller(),
                    new QueuedRead(board, wire, turn, waiting, memory, needless),
                    answer -> answer.status() == 200 && answer.madeAfterMs() >= postedMs
                            ? IN_PLACE_OF_COPY
                            : Duration.ZERO);
        }
    }

    private BoardAnswer share(Caller caller, QueuedRead read, Function<BoardAnswer, Duration> cacheTime) {
        SharedRead shared = new SharedRead(redis, read.identity());
        try {
            while (true) {
                Role role = shared.join();
                if (role instanceof Role.Alone) {
                    return read.send();
                }
                Optional<BoardAnswer> answer = Optional.empty();
                if (role instanceof Role.Answered stored && read.tryHold(SharedRead.memoryFor(stored.size()))) {
                    answer = shared.body(stored).map(body -> BoardAnswer.fromShared(stored.head(), body, stored.age()));
                } else if (role instanceof Role.Owner && read.isWanted()) {
                    answer = read.trySend(shared::markSent).map(sent -> complete(shared, sent, cacheTime));
                }
                if (answer.isPresent()) {
                    return answer.get();
                }
                if (role instanceof Role.Follower follower
                        && follower.sent()
                        && !waiters.isClosed()
                        && !caller.hungUp().getAsBoolean()) {
                    // It is on the wire, so its own deadline bounds the wait.
                    LockSupport.parkNanos(FOLLOW.toNanos());
                } else {
                    read.restOrWithdraw();
                }
            }
        } catch (ApiException refusal) {
            shared.abandon();
            throw refusal;
        }
    }

    private static BoardAnswer complete(
            SharedRead shared, QueuedRead.Sent sent, Function<BoardAnswer, Duration> cacheTime) {
        BoardAnswer answer = sent.answer();
        try {
            if (!CacheControl.of(answer).forbidsStoring()
                    && !answer.header("vary").contains("*")) {
                Duration cache = cacheTime.apply(answer);
                shared.complete(sent.permit(), answer.head(), answer.body(), cache.isZero() ? null : cache);
            } else if (answer.status() < 400) {
                shared.stopSharing(UNSHARED);
            } else {
                shared.abandon();
            }
        } catch (RedisUnavailableException e) {
            // The permit is spent and the answer is here. Followers take over when the flight expires.
            LOG.debug("Could not share an answer.", e);
        }
        return answer;
    }

    private static Duration cacheTime(BoardRequest wire, BoardAnswer answer) {
        // A long poll's caller asks again at once, and must then wait at the board and not spin on the cache.
        boolean lasting = wire.longPoll().isZero() && (answer.status() == 200 || answer.status() == 404);
        return lasting ? CacheControl.of(answer).reusableFor(answer.age(), CACHE) : Duration.ZERO;
    }

    private static BoardRequest wire(ProxyRequest request) {
        Map<String, String> headers = new TreeMap<>(request.headersForBoard());
        if (request.head()) {
            // Otherwise the length would be that of the compressed body.
            headers.put("accept-encoding", "identity");
        }
        BoardRequest get =
                new BoardRequest(request.caller().name(), request.target(), headers, null, longPoll(request));
        boolean ownMail =
                request.target().matches("/(inbox|assignments)([/?].*)?") && headers.containsKey("authorization");
        get = ownMail ? get.ignoringRobots() : get;
        return request.head() ? get.asHead() : get;
    }

    private static Duration longPoll(ProxyRequest request) {
        String wait = request.parameter("wait").strip();
        if (wait.matches("\\+?[0-9]+(\\.[0-9]+)?")) {
            return Duration.ofMillis((long) (Math.min(Double.parseDouble(wait), LONGEST_POLL_SECONDS) * 1000));
        }
        return request.path().endsWith("/live") || request.path().equals("/assignments") ? USUAL_POLL : Duration.ZERO;
    }
}
