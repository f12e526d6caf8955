package io.boardpool.coordinator.budget;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.coordinator.TestBoard.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadTicketTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    /** Of its three permits, agents may have one. */
    private final Node node = board.worker("worker", new RateLimitConfig(3, 1, LONG, LONG));

    private final Map<String, ReadTicket> waiting = new LinkedHashMap<>();

    @BeforeEach
    void readTheRules() {
        new PublishedRulesStore(node.redis).publish(Map.of(), "as the leader would");
    }

    @Test
    void twoPermitsAreLeftToThePoller() {
        assertThat(ask(node.budget.queue("ann", ""))).isInstanceOf(Grant.Granted.class);

        assertThat(ask(node.budget.queue("ann", ""))).isEqualTo(new Grant.Denied(Grant.Reason.BUDGET, LONG));
        node.permit(GET);
        node.permit(GET);
    }

    @Test
    void theSmallestBudgetStillServesAgents() {
        Node small = board.worker("small", new RateLimitConfig(1, 1, LONG, LONG));

        assertThat(ask(small.budget.queue("ann", ""))).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aLongPollsPermitLastsForItsWait() {
        Grant.Granted granted = (Grant.Granted) node.budget.queue("ann", "").tryAcquire(LONG, "");

        assertThat(granted.permit().remaining()).isGreaterThan(LONG);
    }

    @Test
    void nothingIsGrantedBeforeTheBoardsRulesAreRead() {
        board.commands().hdel(board.key(Key.LIMITS), "checked_ms");

        assertThat(((Grant.Denied) ask(node.budget.queue("ann", ""))).reason()).isEqualTo(Grant.Reason.RULES);
    }

    @Test
    void callersTakeTurns() {
        queue("ann 1", "ann 2", "ann 3", "ann 4", "bob 1", "bob 2", "cy 1");

        assertThat(serveAll()).containsExactly("ann 1", "ann 2", "bob 1", "cy 1", "ann 3", "bob 2", "ann 4");
    }

    @Test
    void aCallerThatLeavesMakesWay() {
        queue("ann 1", "bob 1");

        waiting.remove("ann 1").close();

        assertThat(serveAll()).containsExactly("bob 1");
        assertThat(board.commands().exists(board.key(Key.READERS), board.key(Key.READERS_SEEN)))
                .isZero();
    }

    @Test
    void aCallerThatStopsAskingLosesItsPlace() {
        queue("ann 1", "bob 1");
        waiting.remove("ann 1");
        board.clock.advance(Duration.ofSeconds(1));
        assertThat(ask(waiting.get("bob 1"))).isInstanceOf(Grant.Denied.class);
        board.clock.advance(Duration.ofMillis(501));

        assertThat(serveAll()).containsExactly("bob 1");
    }

    @Test
    void aQueueThatNobodyAsksAboutExpires() {
        queue("ann 1");

        assertThat(board.commands().pttl(board.key(Key.READERS))).isPositive();
        assertThat(board.commands().pttl(board.key(Key.READERS_SEEN))).isPositive();
    }

    @Test
    void aWorkerThatDoesNotKnowThisRedisGetsNoTurn() {
        board.loseData();

        assertThatThrownBy(() -> ask(node.budget.queue("ann", "")))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("epoch");
    }

    private static Grant ask(ReadTicket turn) {
        return turn.tryAcquire(Duration.ZERO, "");
    }

    /** Each request is named by its caller and a number. */
    private void queue(String... requests) {
        node.permit(GET);
        for (String request : requests) {
            ReadTicket turn = node.budget.queue(request.substring(0, request.indexOf(' ')), "");
            assertThat(ask(turn)).isInstanceOf(Grant.Denied.class);
            waiting.put(request, turn);
        }
    }

    /** Frees one permit at a time, and offers it to the latest request first. */
    private List<String> serveAll() {
        List<String> served = new ArrayList<>();
        for (int left = waiting.size(); left > 0; left--) {
            board.delete(Key.BUDGET_GET);
            List<String> requests = List.copyOf(waiting.keySet());
            for (int i = requests.size() - 1; i >= 0; i--) {
                if (ask(waiting.get(requests.get(i))) instanceof Grant.Granted) {
                    served.add(requests.get(i));
                    waiting.remove(requests.get(i));
                }
            }
        }
        return served;
    }
}
