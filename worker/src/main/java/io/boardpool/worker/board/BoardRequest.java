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
 * @param json the body of a POST; null for a GET
 * @param longPoll how long the board may sit on it, on top of the request timeout
 * @param head whether a read asks for the headers alone
 * @param maxBodyBytes the largest body that the caller takes; the gateway's own bound applies too
 * @param ignoresRobots true for a read that is no crawling, such as an agent's of its own mail
 */
public record BoardRequest(
        String caller,
        String target,
        Map<String, String> headers,
        @Nullable String json,
        Duration longPoll,
        boolean head,
        int maxBodyBytes,
        boolean ignoresRobots) {
    public static final String POLLER = "poller";

    public BoardRequest(
            String caller, String target, Map<String, String> headers, @Nullable String json, Duration longPoll) {
        this(caller, target, headers, json, longPoll, false, Integer.MAX_VALUE, false);
    }

    public static BoardRequest poll(String target) {
        return new BoardRequest(POLLER, target, Map.of(), null, Duration.ZERO);
    }

    /** This GET as a HEAD, which buys a GET permit all the same. */
    public BoardRequest asHead() {
        return new BoardRequest(caller, target, headers, null, longPoll, true, maxBodyBytes, ignoresRobots);
    }

    public BoardRequest withMaxBody(int bytes) {
        return new BoardRequest(caller, target, headers, json, longPoll, head, bytes, ignoresRobots);
    }

    public BoardRequest ignoringRobots() {
        return new BoardRequest(caller, target, headers, json, longPoll, head, maxBodyBytes, true);
    }

    boolean isForRobots() {
        return target.equals("/robots.txt");
    }

    public Method method() {
        return json == null ? Method.GET : Method.POST;
    }

    /** Leaves the headers out, since they may hold a secret. */
    @Override
    public String toString() {
        return (head ? "HEAD" : method()) + " " + Text.printable(target.split("\\?", -1)[0], 120);
    }
}
