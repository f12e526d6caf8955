package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.WaiterLimit;
import java.time.Duration;
import java.util.Optional;

/**
 * Serves the pool's copy only if it shows every post that a proxy has answered. Callers cannot be recognised from one
 * request to the next, so this holds for all of them.
 *
 * <p>A copy that lacks such a post is brought up to date by the leader, where that costs one request. Otherwise, or if the
 * leader is busy or absent, the board answers in its place. If neither can be had in time, the caller gets a 503.
 */
final class FreshCopy {
    private static final Duration LEADER_WAIT = Duration.ofSeconds(2);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(50);

    private final WaiterLimit waiters;
    private final Feed feed;
    private final ProxiedPosts ownPosts;
    private final LocalBoard local;
    private final ForwardedReads reads;
    private final BoardAccess board;

    FreshCopy(
            WaiterLimit waiters,
            Feed feed,
            ProxiedPosts ownPosts,
            LocalBoard local,
            ForwardedReads reads,
            BoardAccess board) {
        this.waiters = waiters;
        this.feed = feed;
        this.ownPosts = ownPosts;
        this.local = local;
        this.reads = reads;
        this.board = board;
    }

    ProxyAnswer get(ProxyRequest request, MemoryLimit.Share forCopy, MemoryLimit.Share forBoard) {
        Fields notes = feed.notes();
        long postedMs = ProxiedPosts.latestMs(notes);
        if (CacheControl.of(request).acceptsStale()) {
            return local.answer(request, notes, forCopy);
        }
        if (shows(notes, postedMs)) {
            return local.answer(request, afterImminentRead(request.caller(), notes), forCopy);
        }
        boolean forwardable = local.isForwardable(request, notes);
        try (WaiterLimit.Wait waiting =
                waiters.enter(request.caller(), board.advice().maxWait())) {
            if (forwardable && local.isOnePage(notes)) {
                notes = hurryAndAwaitRead(postedMs, waiting, LEADER_WAIT);
            }
            if (forwardable && !shows(notes, postedMs)) {
                Optional<BoardAnswer> answer = fromBoard(request, postedMs, waiting, forBoard);
                if (answer.isPresent()) {
                    BoardAnswer page = answer.get();
                    return (request.head() ? page.with("content-length", page.body().length) : page)
                            .unchanged()
                            .unlessKnownTo(request);
                }
                forBoard.shrinkTo(0);
            }
            notes = hurryAndAwaitRead(postedMs, waiting, board.advice().maxWait());
        }
        if (!shows(notes, postedMs)) {
            throw new ApiException(
                    503,
                    "The pool's copy lacks a post that was just made, and the board could not be read in time. Try again,"
                            + " or send 'Cache-Control: max-stale' to take the copy as it is.",
                    board.advice().when(Method.GET),
                    null);
        }
        return local.answer(request, notes, forCopy);
    }

    private static boolean shows(Fields notes, long postedMs) {
        return postedMs <= notes.number("complete_read_ms");
    }

    /** Empty if the board gave no page from after the post, or the copy caught up first. */
    private Optional<BoardAnswer> fromBoard(
            ProxyRequest request, long postedMs, WaiterLimit.Wait waiting, MemoryLimit.Share memory) {
        BoardAnswer answer;
        try {
            answer = reads.inPlaceOfCopy(request, postedMs, waiting, memory, () -> shows(feed.notes(), postedMs));
        } catch (ApiException unanswered) {
            return Optional.empty();
        }
        boolean isPage = answer.status() == 200 && answer.header("content-type").contains("json");
        return isPage && answer.madeAfterMs() >= postedMs ? Optional.of(answer) : Optional.empty();
    }

    /** Returns the notes once the copy shows the post, or the time is up. */
    private Fields hurryAndAwaitRead(long postedMs, WaiterLimit.Wait waiting, Duration most) {
        Duration crawlDelay = board.robots().crawlDelay();
        Fields notes = feed.notes();
        long endMs = notes.number("now") + most.toMillis();
        while (!shows(notes, postedMs) && notes.number("now") < endMs) {
            // Each time, because a read from before the post sets the gap anew when it ends.
            ownPosts.hurryRead(crawlDelay);
            if (!waiting.rest(LOOK_AGAIN)) {
                break;
            }
            notes = feed.notes();
        }
        return notes;
    }

    /** A post that came another way is followed by a read too. If that is about to happen, it is worth waiting for. */
    private Fields afterImminentRead(Caller caller, Fields first) {
        Fields notes = first;
        long postedMs = notes.number("posted_ms");
        boolean soon =
                !notes.has("held") && notes.number("earliest_read_ms") - notes.number("now") < LEADER_WAIT.toMillis();
        boolean reading = notes.has("retry_read_ms") && notes.number("read_failures") <= 1;
        if (shows(notes, postedMs) || notes.number("now") - postedMs > 60_000 || !(soon || reading)) {
            return notes;
        }
        try (WaiterLimit.Wait waiting = waiters.enter(caller, LEADER_WAIT)) {
            while (!shows(notes, postedMs) && waiting.rest(LOOK_AGAIN)) {
                notes = feed.notes();
            }
        } catch (ApiException crowded) {
            return notes;
        }
        return notes;
    }
}
