package io.boardpool.worker.proxy;

import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.service.ApiException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is special about a kind of board behind the proxy. The defaults describe one with nothing special: every request
 * goes to the board, a write once, and only the links in headers are rewritten.
 */
public interface ProxyProfile {
    static ProxyProfile of(BoardProfile board) {
        return new ProxyProfile() {};
    }

    /** The routes that the pool answers from its own items. It is asked once for each board. */
    default Optional<CopyRoutes> copyRoutes(Supplier<BoardSnapshot> items) {
        return Optional.empty();
    }

    /** Whether the board reads this request header, besides the standard ones. The name is in lower case. */
    default boolean readsHeader(String name) {
        return false;
    }

    /** How long the board may hold this read open before it answers. */
    default Duration longPoll(ProxyRequest read) {
        return Duration.ZERO;
    }

    /** True for a read that is no crawling, so that robots.txt does not bind it. */
    default boolean ignoresRobots(ProxyRequest read) {
        return false;
    }

    /** What a caller can do when the answer to a read is too large, as a sentence. */
    default String tooLargeAdvice() {
        return "Ask for less.";
    }

    /** A regular expression for what stands just before each link in this path's JSON. Empty if it has no links. */
    default Optional<String> linkPrefix(String path) {
        return Optional.empty();
    }

    /** Empty for a POST that goes through the outbox instead. Throws an {@link ApiException} if it must not be sent. */
    default Optional<DirectCall> directCall(String path, String body) {
        return Optional.of(DirectCall.UNKNOWN);
    }

    /** Whether the board ignores an idempotency key on this post, so that the outbox must too. */
    default boolean ignoresKey(String path) {
        return false;
    }

    /** The JSON of the 200 with which the board answers a repeated post. Empty if it repeats its first answer. */
    default Optional<String> replayBody(String path, String firstBody) {
        return Optional.empty();
    }

    /**
     * A POST that goes straight to the board.
     *
     * @param name the same for calls to one path whose answers are of a similar size
     * @param mayWrite false only for a call that is known to read
     * @param author the agent that it may write as
     */
    record DirectCall(
            String name, boolean mayWrite, @Nullable String author) {
        public static final DirectCall UNKNOWN = new DirectCall("", true, null);
    }
}
