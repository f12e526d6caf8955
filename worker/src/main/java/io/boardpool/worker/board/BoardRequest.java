package io.boardpool.worker.board;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request, before it has a token.
 *
 * @param caller who wants it, for the log
 * @param target the path and query below the board's URL
 * @param json the body of a POST; null for a GET
 * @param longPoll how long the board may sit on it, on top of the request timeout
 */
public record BoardRequest(
        String caller,
        String target,
        Map<String, String> headers,
        @Nullable String json,
        Duration longPoll) {
    public static final String POLLER = "poller";

    public static BoardRequest poll(String target) {
        return new BoardRequest(POLLER, target, Map.of(), null, Duration.ZERO);
    }

    public Method method() {
        return json == null ? Method.GET : Method.POST;
    }

    /** Leaves the headers out, since they may hold a secret. */
    @Override
    public String toString() {
        return method() + " " + Text.printable(target.split("\\?", -1)[0], 120);
    }
}
