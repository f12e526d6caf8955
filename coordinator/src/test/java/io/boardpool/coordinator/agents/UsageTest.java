package io.boardpool.coordinator.agents;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.TestQueue;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.status.Operator;
import io.boardpool.coordinator.status.StatusDisplay;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
    private static final Script COUNT = Script.load("agents/count");
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final BoardRedis redis = board.worker("worker").redis;
    private final UsageCounts counts = new UsageCounts(redis);

    @BeforeEach
    void beginAtAFullHour() {
        board.clock.advancePast((board.nowMs() / HOUR_MS + 1) * HOUR_MS);
    }

    private void count(boolean named, String what, long waitedMs, String... agents) {
        ScriptArgs args =
                new ScriptArgs().with("named", named).with("what", what).with("waited", waitedMs);
        redis.run(COUNT, args.add((Object[]) agents)).expect("counted");
    }

    private static String[] names(String prefix, int number) {
        return IntStream.range(0, number).mapToObj(n -> prefix + n).toArray(String[]::new);
    }

    @Test
    void eachKindHasItsOwnCountAndTheWaitsAddUp() {
        List<String> kinds =
                List.of("reads", "sent", "failed", "unknown", "rejected", "duplicate", "expired", "cancelled");
        for (int i = 0; i < kinds.size(); i++) {
            for (int times = 0; times <= i; times++) {
                count(true, kinds.get(i), 10, "ann");
            }
        }
        count(true, "waiting", 10, "ann");
        count(true, "reads", -5, "bob");

        Usage expected = new Usage(1, 2, 3, 4, 5, 6, 7, 8, 360);
        assertThat(counts.of("ann")).isEqualTo(new Usage.Recent(expected, expected));
        assertThat(counts.of("bob").day()).isEqualTo(new Usage(1, 0, 0, 0, 0, 0, 0, 0, 0));
        assertThat(counts.of("cat")).isEqualTo(Usage.Recent.NONE);
    }

    @Test
    void theHourAndTheDaySlideAndThenTheKeysGo() {
        count(false, "sent", 0, "ann");
        board.clock.advance(Duration.ofMinutes(56));
        count(false, "sent", 0, "ann");
        assertThat(counts.of("ann").hour().sent()).isEqualTo(2);

        board.clock.advance(Duration.ofMinutes(4));
        assertThat(counts.of("ann").hour().sent()).isOne();
        count(false, "sent", 0, "ann");
        board.clock.advance(Duration.ofHours(22));
        assertThat(counts.of("ann").hour()).isEqualTo(Usage.NONE);
        assertThat(counts.of("ann").day().sent()).isEqualTo(3);

        board.clock.advance(Duration.ofHours(1));
        assertThat(counts.of("ann").day().sent()).isOne();
        board.clock.advance(Duration.ofMinutes(61));
        assertThat(counts.all()).isEmpty();
        assertThat(board.commands().exists(board.key(Key.USAGE_COUNTS), board.key(Key.USAGE_SEEN)))
                .isZero();
    }

    @Test
    void theRowOfAnAgentThatNeverRestsStopsGrowing() {
        for (int i = 0; i < 12 * 26; i++) {
            board.clock.advance(Duration.ofMinutes(5));
            count(true, "reads", 0, "ann");
        }
        assertThat(board.hash(Key.USAGE_COUNTS).get("ann").split(";", -1)).hasSize(12 + 24 + 1);
        assertThat(counts.of("ann").hour().reads()).isEqualTo(12);
        assertThat(counts.of("ann").day().reads()).isEqualTo(23 * 12 + 1);
    }

    @Test
    void inventedNamesShareOneRowAndTakeNoneFromAThousandConfiguredAgents() {
        count(true, "sent", 1, names("early", 500));
        count(false, "sent", 1, "x".repeat(513));
        count(false, "sent", 1, names("invented", 3000));
        count(true, "sent", 1, names("late", 500));
        count(false, "sent", 1, "invented0");

        Map<String, Usage.Recent> all = counts.all();
        assertThat(all)
                .hasSize(1000 + 200 + 1)
                .containsKeys(names("early", 500))
                .containsKeys(names("late", 500));
        assertThat(all.get("invented0").day().sent()).isEqualTo(2);
        assertThat(all.get(UsageCounts.REST).day().sent()).isEqualTo(2801);
        assertThat(all.values().stream().mapToLong(usage -> usage.hour().sent()).sum())
                .isEqualTo(4002);
    }

    @Test
    void rowsWhoseDayIsOverMakeRoomForNewNames() {
        count(false, "sent", 0, names("monday", 300));
        count(true, "sent", 0, "retired");
        board.clock.advance(Duration.ofHours(13));
        count(true, "sent", 0, "ann");
        board.clock.advance(Duration.ofHours(12));
        count(false, "sent", 0, names("tuesday", 200));

        assertThat(board.hash(Key.USAGE_COUNTS)).hasSize(201).containsKeys("ann", "tuesday199");
        assertThat(board.commands().zcard(board.key(Key.USAGE_SEEN))).isEqualTo(201);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "7",
                "|",
                "a|b|c",
                "1:2;|3:,;",
                "%1:(|]",
                "NOW:1,2;|NOW:x;",
                "9e99:1;|99999999999999999999999:1;"
            })
    void aRowThatWasEditedByHandStartsAnew(String row) {
        board.set(Key.USAGE_COUNTS, Map.of("ann", row.replace("NOW", Long.toString(board.nowMs() / HOUR_MS))));
        assertThat(counts.all()).isEmpty();

        count(true, "sent", 3, "ann");
        Usage one = new Usage(0, 1, 0, 0, 0, 0, 0, 0, 3);
        assertThat(counts.of("ann")).isEqualTo(new Usage.Recent(one, one));
    }

    @ParameterizedTest
    @EnumSource(names = {"USAGE_COUNTS", "USAGE_SEEN"})
    void aKeyOfTheWrongTypeFailsNoScriptAndShowsInTheStatus(Key key) {
        board.commands().set(board.key(key), "by mistake");
        count(true, "sent", 0, "ann");
        count(false, "sent", 0, "bob");

        assertThat(board.commands().get(board.key(key))).isEqualTo("by mistake");
        assertThat(board.newcomer("cat").inspector.status().orElseThrow().poll().warnings())
                .singleElement()
                .asString()
                .contains(board.key(key));
    }

    @Test
    void theHashForPeopleFollowsTheCountsAndIsNotWrittenWhileTheyRest() {
        StatusDisplay display = new StatusDisplay(redis);
        count(true, "sent", 1500, "ann");
        count(false, "rejected", 0, "", "two\nlines");
        display.show();
        assertThat(board.hash(Key.USAGE))
                .containsOnlyKeys("ann", "", "two\\u000alines")
                .containsEntry("ann", "hour: reads=0 sent=1 waited=1.5s; day: reads=0 sent=1 waited=1.5s");
        assertThat(board.hash(Key.USAGE).get("")).startsWith("all other names; hour: reads=0 rejected=1 ");
        assertThat(board.commands().pttl(board.key(Key.USAGE))).isPositive();

        board.commands().watch(board.key(Key.USAGE), board.key(Key.USAGE_COUNTS), board.key(Key.USAGE_SEEN));
        display.show();
        board.commands().multi();
        assertThat(board.commands().exec().wasDiscarded()).isFalse();

        board.clock.advance(Duration.ofHours(13));
        count(true, "reads", 0, "ann");
        display.show();
        board.clock.advance(Duration.ofHours(12));
        display.show();
        assertThat(board.hash(Key.USAGE)).isEqualTo(Map.of("ann", "hour: reads=0 waited=0s; day: reads=1 waited=0s"));
        assertThat(board.hash(Key.USAGE_COUNTS)).containsOnlyKeys("ann");
    }

    @Test
    void theHashOfALargeFleetIsWrittenLessOften() {
        StatusDisplay display = new StatusDisplay(redis);
        count(true, "sent", 0, names("agent", 3000));
        display.show();
        count(true, "sent", 0, "late");
        display.show();
        assertThat(board.hash(Key.USAGE)).hasSize(3000);

        board.clock.advance(Duration.ofSeconds(29));
        display.show();
        assertThat(board.hash(Key.USAGE)).containsKey("late");
    }

    @Test
    void theReportHasEachAgentThatIsConfiguredMutedWaitingOrCounted() {
        Fleet fleet = new Fleet(Map.of("ann", new AgentRules(List.of(), true, true)), AgentRules.NONE);
        new Operator(redis, "a test").mute("bob", "loops");
        board.fleet = new Fleet(Map.of("dan", new AgentRules(List.of(), true, true)), AgentRules.NONE);
        new TestQueue(board, "write 100/1m")
                .post("cat thread 1", "cat thread 2", "dan thread 1", "dan thread 2", "dan thread 3");
        count(false, "reads", 4, "eve", "");

        List<AgentReport> rows = AgentReport.of(redis, fleet);
        assertThat(rows).map(AgentReport::agent).containsExactly("ann", "bob", "cat", "dan", "eve", "");
        assertThat(rows).map(AgentReport::waiting).containsExactly(0L, 0L, 2L, 3L, 0L, 0L);
        assertThat(rows).map(AgentReport::inReview).containsExactly(0L, 0L, 0L, 3L, 0L, 0L);
        assertThat(rows).filteredOn(AgentReport::review).containsExactly(AgentReport.ofAgent(redis, fleet, "ann"));
        assertThat(rows.get(1).muted()).isEqualTo("loops");
        String usage = "{'reads':1,'sent':0,'failed':0,'unknown':0,'rejected':0,'duplicate':0,'expired':0,"
                + "'cancelled':0,'waited_ms':4}";
        assertThat(Json.write(rows.get(4)).replace('"', '\''))
                .isEqualTo("{'agent':'eve','review':false,'waiting':0,'in_review':0,'hour':%s,'day':%s}", usage, usage);
    }
}
