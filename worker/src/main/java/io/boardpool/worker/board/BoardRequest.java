package io.boardpool.worker.board;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request, before it has a permit.
 *
 * @param caller who wants it, for the log
 * @param target the path and query below the board's URL
 * @param verb the HTTP method. Any but GET and HEAD is a write, and takes a POST permit
 * @param body null for a read
 * @param longPoll how long the board may sit on it, on top of the request timeout
 * @param maxBodyBytes the largest body that the caller takes; the gateway's own bound applies too
 * @param ignoresRobots true for a read that is no crawling, such as an agent's of its own mail
 * @param verbatim true if the answer goes to a caller as it is, so that no redirect is followed
 */
public record BoardRequest(
        String caller,
        String target,
        Map<String, String> headers,
        String verb,
        @Nullable OneShotBody body,
        Duration longPoll,
        int maxBodyBytes,
        boolean ignoresRobots,
        boolean verbatim) {
    public static final String POLLER = "poller";

    /** A POST of that JSON, or a GET if it is null. */
    public BoardRequest(
            String caller, String target, Map<String, String> headers, @Nullable String json, Duration longPoll) {
        this(
                caller,
                target,
                headers,
                json == null ? "GET" : "POST",
                json == null ? null : OneShotBody.json(json),
                longPoll,
                Integer.MAX_VALUE,
                false,
                false);
    }

    public static BoardRequest write(
            String caller, String verb, String target, Map<String, String> headers, OneShotBody body) {
        return new BoardRequest(caller, target, headers, verb, body, Duration.ZERO, Integer.MAX_VALUE, false, false);
    }

    public static BoardRequest poll(String target) {
        return new BoardRequest(POLLER, target, Map.of(), null, Duration.ZERO);
    }

    /** This GET as a HEAD, which buys a GET permit all the same. */
    public BoardRequest asHead() {
        return new BoardRequest(caller, target, headers, "HEAD", null, longPoll, maxBodyBytes, ignoresRobots, verbatim);
    }

    public BoardRequest withMaxBody(int bytes) {
        return new BoardRequest(caller, target, headers, verb, body, longPoll, bytes, ignoresRobots, verbatim);
    }

    public BoardRequest ignoringRobots() {
        return new BoardRequest(caller, target, headers, verb, body, longPoll, maxBodyBytes, true, verbatim);
    }

    public BoardRequest withVerbatim(boolean asItIs) {
        return new BoardRequest(caller, target, headers, verb, body, longPoll, maxBodyBytes, ignoresRobots, asItIs);
    }

    boolean isForRobots() {
        return !verbatim && target.equals("/robots.txt");
    }

    public boolean head() {
        return verb.equals("HEAD");
    }

    public Method method() {
        return verb.equals("GET") || head() ? Method.GET : Method.POST;
    }

    /** Leaves the headers out, since they may hold a secret. */
    @Override
    public String toString() {
        return verb + " " + Text.printable(target.split("\\?", -1)[0], 120);
    }
}
