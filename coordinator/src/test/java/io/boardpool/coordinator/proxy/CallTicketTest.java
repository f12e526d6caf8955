package io.boardpool.coordinator.proxy;

import static io.boardpool.coordinator.TestBoard.LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Priority;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.outbox.ReplyLimit;
import io.boardpool.coordinator.proxy.CallTicket.RefusedException;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CallTicketTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node node = board.worker("worker", new RateLimitConfig(1, 1, LONG, LONG));

    @BeforeEach
    void spendTheOnlyPermit() {
        new PublishedRulesStore(node.redis).publish(Map.of(), "as the leader would");
        node.permit(Method.POST);
    }

    @Test
    void callersTakeTurnsAndEachOnesWritesKeepTheirOrder() throws RefusedException {
        Map<String, CallTicket> tickets = new LinkedHashMap<>();
        List<String> newestFirst = new ArrayList<>();
        for (String name : List.of("ann 1", "ann 2", "ann 3", "bob 1", "bob 2")) {
            tickets.put(name, queued(name.substring(0, 3)));
            newestFirst.add(0, name);
        }
        List<String> served = new ArrayList<>();

        for (int permit = 0; permit < newestFirst.size(); permit++) {
            board.delete(Key.BUDGET_POST);
            board.clock.advance(Duration.ofMillis(2));
            for (String name : newestFirst) {
                if (!served.contains(name) && isGranted(tickets.get(name))) {
                    served.add(name);
                }
            }
        }

        assertThat(served).containsExactly("ann 1", "bob 1", "ann 2", "bob 2", "ann 3");
    }

    @Test
    void aWithdrawnWriteLeavesItsPlaceAtOnce() throws RefusedException {
        CallTicket first = queued("ann");
        CallTicket second = queued("ann");
        CallTicket other = queued("bob");
        board.delete(Key.BUDGET_POST);

        first.close();
        assertThat(isGranted(other)).isFalse();
        second.close();

        assertThat(isGranted(other)).isTrue();
    }

    @Test
    void theWriteOfAWorkerThatDiedHoldsUpNobodyForLong() throws RefusedException {
        queued("ann");
        CallTicket next = queued("ann");
        board.delete(Key.BUDGET_POST);

        board.clock.advance(Duration.ofSeconds(2));

        assertThat(isGranted(next)).isTrue();
    }

    @Test
    void anUrgentCallPassesThoseThatHaveWaitedForLessThanFiveSeconds() throws RefusedException {
        CallTicket bulk = queued("ann", Priority.BULK);
        CallTicket normal = queued("ann", Priority.NORMAL);
        CallTicket urgent = queued("ann", Priority.URGENT);
        board.delete(Key.BUDGET_POST);
        assertThat(List.of(isGranted(bulk), isGranted(normal), isGranted(urgent)))
                .containsExactly(false, false, true);

        normal.close();
        for (int n = 0; n < 21; n++) {
            board.clock.advance(Duration.ofMillis(500));
            assertThat(isGranted(bulk)).isFalse();
        }
        CallTicket later = queued("bob", Priority.URGENT);
        board.delete(Key.BUDGET_POST);
        assertThat(List.of(isGranted(later), isGranted(bulk))).containsExactly(false, true);
    }

    @Test
    void aCallerOverItsShareHoldsUpNobody() throws RefusedException {
        board.fleet = TestRules.fleet("ann", "write 1/1h");
        CallTicket first = queued("ann");
        CallTicket second = queued("ann");
        board.delete(Key.BUDGET_POST);
        assertThat(isGranted(first)).isTrue();
        CallTicket other = queued("bob");
        board.delete(Key.BUDGET_POST);

        assertThat(second.tryAcquire()).isEqualTo(new Grant.Denied(Grant.Reason.SHARE, Duration.ofHours(1)));
        assertThat(isGranted(other)).isTrue();
    }

    private CallTicket queued(String caller) throws RefusedException {
        return queued(caller, Priority.NORMAL);
    }

    private CallTicket queued(String caller, Priority priority) throws RefusedException {
        CallTicket ticket = new CallTicket(
                node.budget, caller, "", List.of(), new CallTicket.Call(caller, true, priority, "", ReplyLimit.NONE));
        board.clock.advance(Duration.ofMillis(2));
        assertThat(isGranted(ticket)).isFalse();
        return ticket;
    }

    private static boolean isGranted(CallTicket ticket) throws RefusedException {
        return ticket.tryAcquire() instanceof Grant.Granted;
    }
}
