package io.boardpool.worker.proxy;

import io.boardpool.common.Post;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.service.ApiException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What is special about a kind of board behind the proxy. The defaults describe one with nothing special: every request
 * goes to the board as it came, a write once, and only the links in the answer's headers are rewritten.
 */
public interface ProxyProfile {
    static ProxyProfile of(BoardProfile board) {
        return new DeclaredProxy(board);
    }

    /**
     * Whether requests and answers pass as they are. Otherwise the proxy acts as the board's client: it follows redirects,
     * compares validators, decodes answers, and takes a write only as text, which {@link #post} judges.
     */
    default boolean isVerbatim() {
        return true;
    }

    /** The methods that may go to this path, or empty for all. */
    default Optional<List<String>> methods(String path) {
        return Optional.empty();
    }

    /** Whether this path, still percent-encoded, may go to the board. It is empty or starts with a slash. */
    default boolean takesPath(String path) {
        return ProxyPaths.staysBelowBase(path);
    }

    /** Whether a caller's header may go to the board, or is read by the proxy. The name is in lower case. */
    default boolean takesHeader(String name, String value) {
        return HeaderNames.isForTheBoard(name) || name.equals(ProxyRequest.PRIORITY);
    }

    /** Whether the answer to a read with this header is for its caller alone. */
    default boolean isPersonal(String header) {
        return !HeaderNames.isImpersonal(header);
    }

    default Credentials credentials() {
        return new Credentials(Map.of());
    }

    /** The names of the profile's writes that a verbatim request may be. It counts against the limits of them all. */
    default List<String> writesOf(ProxyRequest request, byte[] body) {
        return List.of();
    }

    /** If one of these {@link #writesOf} is a reply, the id on the stream of its thread. Otherwise empty. */
    default String repliesTo(ProxyRequest request, byte[] body, List<String> writes) {
        return "";
    }

    /** The routes that the pool answers from its own items. It is asked once for each board. */
    default Optional<CopyRoutes> copyRoutes(Supplier<BoardSnapshot> items) {
        return Optional.empty();
    }

    /** How long the board may hold this read open before it answers. */
    default Duration longPoll(ProxyRequest read) {
        return Duration.ZERO;
    }

    /** True for a read that is no crawling, so that robots.txt does not bind it. */
    default boolean ignoresRobots(ProxyRequest read) {
        return false;
    }

    /** The read of the private mail that an agent's secret opens. Empty if the board has no mail. */
    default Optional<MailRoute> mail() {
        return Optional.empty();
    }

    /** What a caller can do when the answer to a read is too large, as a sentence. */
    default String tooLargeAdvice() {
        return "Ask for less.";
    }

    /** A regular expression for what stands just before each link in this path's JSON. Empty if it has no links. */
    default Optional<String> linkPrefix(String path) {
        return Optional.empty();
    }

    /** How a POST of text reaches the board. Throws an {@link ApiException} if it must not be sent. */
    default Delivery post(ProxyRequest request, String body) {
        return new DirectCall("", true, List.of(), List.of(), "");
    }

    /** Whether this body of a successful answer to a {@link DirectCall} says that the board did not carry it out. */
    default boolean isRefusal(byte[] answer) {
        return false;
    }

    /** The JSON of the 200 with which the board answers a repeated post. Empty if it repeats its first answer. */
    default Optional<String> replayBody(String path, String firstBody) {
        return Optional.empty();
    }

    /** {@code headers} gives those of a request with a secret, by lower-case name. */
    record MailRoute(String target, Function<String, Map<String, String>> headers) {}

    sealed interface Delivery {}

    /** A post for the outbox, with its caller's secret or the empty string. */
    record OutboxPost(Post post, String secret) implements Delivery {
        /** Leaves the secret out. */
        @Override
        public String toString() {
            return post.path();
        }
    }

    /**
     * A write that goes straight to the board.
     *
     * @param name the same for calls to one path whose answers are of a similar size
     * @param mayWrite false only for a call that is known to read
     * @param authors the agents that it may write as
     * @param writes the names of the profile's writes that it may be
     * @param repliesTo for a reply, the id on the stream of its thread; otherwise empty
     */
    record DirectCall(String name, boolean mayWrite, List<String> authors, List<String> writes, String repliesTo)
            implements Delivery {}
}
