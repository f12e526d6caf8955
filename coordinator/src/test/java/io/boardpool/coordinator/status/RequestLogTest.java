package io.boardpool.coordinator.status;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.status.RequestLog.Excerpt;
import io.boardpool.coordinator.status.RequestLog.Request;
import io.lettuce.core.XAddArgs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RequestLogTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    @Test
    void itReadsWhatTheBudgetLogs() {
        Node ann = board.worker("ann");
        long fromMs = board.nowMs();
        ann.finish(ann.permit(GET), 200);
        ann.finish(ann.permit(POST), 429);

        assertThat(new RequestLog(ann.redis).since(fromMs, 10).requests())
                .extracting(Request::method, Request::status)
                .containsExactlyInAnyOrder(tuple(GET, 200), tuple(POST, 429));
    }

    @Test
    void aLongLogIsCutAtItsOldEndAndSaysWhere() {
        for (long sentMs = 1000; sentMs <= 4000; sentMs += 1000) {
            board.commands()
                    .xadd(
                            board.key(Key.REQUESTS),
                            new XAddArgs().id((sentMs + 5) + "-0"),
                            Map.of("method", "GET", "granted_ms", Long.toString(sentMs), "status", "200"));
        }
        RequestLog log = new RequestLog(board.newcomer("onlooker").redis);
        List<Request> lastTwo = List.of(new Request(GET, 3000, 200, ""), new Request(GET, 4000, 200, ""));

        assertThat(log.since(2500, 2)).isEqualTo(new Excerpt(2500, lastTwo));
        assertThat(log.since(0, 2)).isEqualTo(new Excerpt(2006, lastTwo));
    }
}
