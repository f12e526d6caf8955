package io.boardpool.coordinator.budget;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static io.boardpool.coordinator.TestRules.ask;
import static io.boardpool.coordinator.TestRules.drain;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Limit;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.status.StatusSummary;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LimitRulesTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    @Test
    void aRequestTakesFromAllItsLimitsOrFromNone() {
        Node node = worker("write 5/1h", "thread 1/1d each");
        assertThat(drain(node, "thread", "ann")).isOne();
        assertThat(drain(node, "thread", "ann")).isZero();
        assertThat(drain(node, "thread", "bob")).isOne();
        assertThat(drain(node, "reply", "ann")).isEqualTo(3);
        assertThat(drain(node, "thread", "cat")).isZero();

        board.clock.advance(Duration.ofMinutes(61));
        assertThat(drain(node, "thread", "cat")).isOne();
        assertThat(drain(node, "thread", "ann")).isZero();
    }

    @Test
    void theKindsOfOneLineShareACountAndNoneIsCountedTwice() {
        Node node = worker("read,thread 4/1h each", "write,reply 6/1h");
        node.finish(node.permit(GET), 200);
        assertThat(drain(node, "thread", "")).isEqualTo(3);
        assertThat(drain(node, "read", "bot")).isZero();
        assertThat(drain(node, "read", "ann")).isEqualTo(4);
        assertThat(drain(node, "reply", "bot")).isEqualTo(3);
    }

    @Test
    void flagsAndTheBoardsOwnLimitsHoldBesideTheRules() {
        RateLimitConfig rules = TestRules.of("read,write 9/1h");
        Node node = board.worker("ann", new RateLimitConfig(0, 2, TestBoard.LONG, TestBoard.LONG, rules.rules(), ""));
        new PublishedRulesStore(node.redis).publish(Map.of(GET, new Limit(5, TestBoard.LONG)), "");
        assertThat(List.of(drain(node, "write", ""), drain(node, "read", ""))).containsExactly(2, 5);
        board.clock.advance(TestBoard.LONG.plusSeconds(1));
        assertThat(drain(node, "read", "")).isEqualTo(2);
    }

    @Test
    void aRequestThatNoLimitBindsIsNeverGranted() {
        RateLimitConfig config = TestRules.of("thread 1/1h");
        Node node = board.worker("ann", config);
        assertThat(Stream.of("read", "write", "reply").map(kind -> ((Grant.Denied) ask(node, kind, "")).reason()))
                .containsOnly(Grant.Reason.NO_LIMIT);
        assertThat(List.of(config.limits(GET, ""), config.limits(POST, ""), config.limits(POST, "thread")))
                .containsExactly(false, false, true);
        assertThat(drain(node, "thread", "")).isOne();
    }

    @Test
    void countsSurviveAnEditOfTheLimitsAndAWorkerThatHasOthers() {
        Node before = worker("write 100/1m", "reply 3/1d each");
        assertThat(drain(before, "reply", "ann")).isEqualTo(3);
        before.membership.leave();

        board.clock.advance(Duration.ofHours(5));
        Node lenient = worker("write 1/1m");
        assertThat(drain(lenient, "reply", "ann")).isOne();

        assertThat(drain(worker("thread,reply 6/1d each", "write 100/1m"), "reply", "ann"))
                .isEqualTo(2);
    }

    @Test
    void theFirstReleaseIsToldToKeepThePermitsOfARule() {
        RateLimitConfig config = new RateLimitConfig(
                4, 2, TestBoard.LONG, TestBoard.LONG, TestRules.of("write 9/1h").rules(), "");
        board.worker("ann", config).membership.beat();
        assertThat(board.hash(Key.LIMITS)).containsEntry("longest_window_ms", "3600000");
    }

    @Test
    void theWaitIsThatOfTheOldestPermitThatMustComeBack() {
        Node node = worker("read,write 20/1h");
        for (int minute = 0; minute < 20; minute++) {
            node.finish(node.permit(minute % 3 == 0 ? POST : GET), 200);
            board.clock.advance(Duration.ofMinutes(1));
        }
        for (int max : List.of(20, 13, 2)) {
            Duration expected = Duration.ofMinutes(60 - max);
            assertThat(worker("read,write " + max + "/1h").denial(GET).estimate())
                    .isBetween(expected.minusSeconds(59), expected.plusMillis(1));
        }
    }

    @Test
    void aSparePermitLeavesAQuarterOfEachLimitButNeverAll() {
        Node node = worker("read 20/1h each", "read 100/1h");
        Term term = node.lead();
        assertThat(Stream.generate(() -> node.budget.tryAcquireSpare(term)).takeWhile(Grant.Granted.class::isInstance))
                .hasSize(13);
        assertThat(node.permit(GET).spacing()).isEqualTo(Duration.ofMinutes(3));
    }

    @Test
    void neitherAgentsNorAScanUseUpALongWindowThatTheNewsNeeds() {
        Node node = worker("read 200/1h");
        Term term = node.lead();
        new PublishedRulesStore(node.redis).publish(Map.of(), "");
        try (ReadTicket ticket = node.budget.queue("agent", "")) {
            assertThat(Stream.generate(() -> ticket.tryAcquire(Duration.ZERO, ""))
                            .takeWhile(Grant.Granted.class::isInstance))
                    .hasSize(178);
        }
        assertThat(Stream.generate(() -> node.budget.tryAcquireForScan(term))
                        .takeWhile(Grant.Granted.class::isInstance))
                .hasSize(12);
        assertThat(drain(node, "read", "")).isEqualTo(10);
    }

    @Test
    void aFullDayCostsAGrantHardlyMoreThanAnEmptyOne() {
        try (TestRedis server = TestRedis.start();
                TestBoard own = new TestBoard(server)) {
            Node node = own.worker("ann", TestRules.of("read,write 50000/1d each"));
            Node lowered = own.worker("bob", TestRules.of("read,write 100/1d each"));
            node.permit(GET);
            // So that both grants include the checks that run once a second.
            own.clock.advance(Duration.ofSeconds(2));
            long empty = TestRules.commandsOf(server, () -> node.permit(GET));
            long fromMs = own.nowMs() - 3_600_000;
            new SpentPermits(node.redis)
                    .restore(
                            IntStream.range(0, 20_000)
                                    .mapToObj(n ->
                                            new SpentPermits.Spent(n % 2 == 0 ? GET : POST, n + "\t\tbot", fromMs + n))
                                    .toList(),
                            Duration.ofDays(1));

            own.clock.advance(Duration.ofSeconds(2));
            assertThat(TestRules.commandsOf(server, () -> node.permit(GET))).isLessThanOrEqualTo(empty);
            assertThat(TestRules.commandsOf(server, () -> lowered.denial(GET))).isLessThan(60);
        }
    }

    @Test
    void readersOfAnAccountThatIsUsedUpKeepNoPermitFromOthers() {
        Node node = worker("read 3/1h each", "read 9/1h");
        new PublishedRulesStore(node.redis).publish(Map.of(), "");
        drain(node, "read", "ann");
        List<ReadTicket> stuck = IntStream.range(0, 10)
                .mapToObj(n -> node.budget.queue("caller" + n, "ann"))
                .toList();
        assertThat(stuck).allMatch(ticket -> ticket.tryAcquire(Duration.ZERO, "") instanceof Grant.Denied);

        assertThat(readsOf(node, "bob")).isEqualTo(3);
    }

    @Test
    void readersOfOneAccountKeepTheirOrder() {
        Node node = worker("read 1/1h each");
        new PublishedRulesStore(node.redis).publish(Map.of(), "");
        drain(node, "read", "ann");
        List<ReadTicket> tickets = IntStream.range(0, 3)
                .mapToObj(n -> node.budget.queue("caller" + n, "ann"))
                .toList();
        tickets.forEach(ticket -> ticket.tryAcquire(Duration.ZERO, ""));
        tickets.get(0).close();
        board.commands().del(board.key(Key.SPENT) + "read:ann");

        assertThat(tickets.get(2).tryAcquire(Duration.ZERO, "")).isInstanceOf(Grant.Denied.class);
        assertThat(tickets.get(1).tryAcquire(Duration.ZERO, "")).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void nothingIsLeftToAPollerThatHasNothingToPoll() {
        Node node = worker("read 6/1h");
        new PublishedRulesStore(node.redis).publish(Map.of(), "");
        assertThat(readsOf(node, "ann")).isEqualTo(4);
        board.set(Key.POLL, Map.of("idle", "1"));
        assertThat(readsOf(node, "ann")).isEqualTo(2);
    }

    @Test
    void theStatusShowsEachRuleAndAdvisesEachAccount() {
        Node node = worker("write 30/1m each", "thread 1/30m each");
        drain(node, "thread", "ann");
        PoolStatus status = node.inspector.status().orElseThrow();

        Map<String, String> lines = StatusSummary.of(status);
        assertThat(lines).containsEntry("get_tokens", "no limit is set, so none is sent");
        assertThat(lines.get("post_tokens")).startsWith("30 free of 30 per");
        assertThat(lines.get("rules"))
                .contains(
                        "write of ann: 29 free of 30",
                        "thread of ann: 0 free of 1 per 30m, next in",
                        "thread of bot: 1 free");
        assertThat(status.expectedWait(POST, 0, "ann", "thread").orElseThrow()).isGreaterThan(Duration.ofMinutes(29));
        assertThat(status.expectedWait(POST, 0, "ann", "reply")).contains(Duration.ZERO);
        assertThat(status.expectedWait(POST, 0, "", "thread")).contains(Duration.ZERO);
        node.inspector.show(status);
        assertThat(board.hash(Key.STATUS)).containsKey("rules");
    }

    @Test
    void theStatusShowsALoadsProgressOrThatNothingIsPolled() {
        Node node = worker("read 6/1h");
        board.set(Key.POLL, Map.of("scan_progress", "loading: 12 pages"));
        assertThat(StatusSummary.of(node.inspector.status().orElseThrow()))
                .containsEntry("changes", "no baseline yet; loading: 12 pages")
                .containsEntry("next_read", "under way; loading: 12 pages");

        board.set(Key.POLL, Map.of("idle", "1"));
        Map<String, String> idle = StatusSummary.of(node.inspector.status().orElseThrow());
        assertThat(idle).doesNotContainKeys("last_read", "next_read", "warning");
        assertThat(idle.get("changes")).startsWith("nothing is polled");
    }

    @Test
    void workersAreWarnedOfOtherRulesButNotOfAnotherOrder() {
        Node leader = worker("read 6/1h", "thread 1/30m each");
        leader.lead();
        worker("thread 1/30m each", "read 6/1h");
        leader.membership.beat();
        leader.membership.beat();
        assertThat(board.hash(Key.LIMITS).getOrDefault("warning", "")).doesNotContain("different limits");

        worker("read 7/1h");
        leader.membership.beat();
        leader.membership.beat();
        assertThat(board.hash(Key.LIMITS).get("warning"))
                .contains("1 thread per 30m for each account", "7 read per 60m");
    }

    private Node worker(String... rules) {
        Node node = board.worker("w" + List.of(rules).hashCode(), TestRules.of(rules));
        node.membership.beat();
        return node;
    }

    private static long readsOf(Node node, String account) {
        try (ReadTicket ticket = node.budget.queue("reader", account)) {
            return Stream.generate(() -> ticket.tryAcquire(Duration.ZERO, ""))
                    .takeWhile(Grant.Granted.class::isInstance)
                    .count();
        }
    }
}
