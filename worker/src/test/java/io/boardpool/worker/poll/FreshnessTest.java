package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.board.BoardClock;
import io.boardpool.worker.board.CopyAge;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times are seconds since the first answer. The board's clock is an hour behind Redis's. */
class FreshnessTest {
    private static final long START_MS = 1_800_000_000_000L;

    private final BoardClock clock = new BoardClock();
    private String stored = "";
    private long earliestSecond;

    @ParameterizedTest
    @CsvSource({
        // when it is asked for, its Date, its Age, whether it is taken, the second that it is good through
        "0, 0, '', true, 0",
        "10, 10, '', true, 10",
        "10, 9, '', true, 10",
        "10, 10, nonsense, true, 10",
        "10, 10, 0, true, 9",
        "10, 10, 5, true, 4",
        "10, 5, 5, true, 4",
        "10, 5, '', true, 3",
        "0, 0, 0, false, 0",
        "0, -1, '', false, 0",
        "10, 0, '', false, 0",
        "10, 0, 10, false, 0",
        "10, 10, 120, false, 0",
        "10, 10, '120, 3', false, 0",
        "10, -110, '', false, 0",
        "10, 10, 99999999999999999999, false, 0"
    })
    void aCachedAnswerIsTakenOnlyIfItIsNewerForCertain(int at, int date, String age, boolean taken, int through) {
        admit(0, 0, "", "");
        assertThat(admit(at, date, age, "")).isEqualTo(taken);
        assertThat(earliestSecond).isEqualTo(through);
    }

    @Test
    void aDateThatStandsStillIsNeverTakenForTheBoardsClock() {
        admit(0, 0, "", "");
        for (int at = 5; at < 600; at += 5) {
            assertThat(admit(at, -30, "", "")).isFalse();
        }
    }

    @Test
    void aClockThatWasSetBackIsFollowedAfterAMinute() {
        admit(0, 0, "", "");
        assertThat(admit(10, 10 - 900, "", "")).isFalse();
        assertThat(admit(40, 40 - 900, "", "")).isFalse();
        assertThat(admit(71, 71 - 900, "", "")).isTrue();
        assertThat(admit(72, 72 - 900, "", "")).isTrue();
        assertThat(earliestSecond).isEqualTo(72);
    }

    @Test
    void anyRouteShowsTheBoardsClock() {
        for (int at = 0; at < 600; at += 30) {
            observe(at, at, "");
            assertThat(admit(at, at - 20, "", "")).isTrue();
            assertThat(earliestSecond).isEqualTo(at - 22);
        }
    }

    @Test
    void aNewLeaderGoesOnWithTheClockOfTheLast() {
        clock.inherit(-3_600_000);
        assertThat(observe(10, -110, "").least()).isEqualTo(Duration.ofSeconds(118));
    }

    @Test
    void longPollsDoNotKeepASmallStepBackFromBeingFollowed() {
        observe(0, 0, "");
        for (int at = 30; at <= 90; at += 30) {
            clock.observe(Optional.of(boardTime(at - 10)), "", millis(at - 25), millis(at));
            assertThat(observe(at, at - 10, "").isCached()).isEqualTo(at < 90);
        }
    }

    @Test
    void anItemFromAfterTheLastReadOutweighsTheHeaders() {
        admit(0, 0, "", boardTime(-100).toString());
        assertThat(admit(5, 5, "", boardTime(-200).toString()))
                .as("the newest item was removed")
                .isTrue();
        assertThat(admit(6, 6, "30", boardTime(-100).toString())).isFalse();
        assertThat(admit(6, 6, "30", boardTime(-50).toString()))
                .as("an item that came and went before the last read")
                .isFalse();
        assertThat(admit(7, 7, "30", boardTime(6).toString())).isTrue();
    }

    private boolean admit(int at, int date, String age, String updatedAt) {
        String header =
                DateTimeFormatter.RFC_1123_DATE_TIME.format(boardTime(date).atOffset(ZoneOffset.UTC));
        Outcome.Answered answer = new Outcome.Answered(
                200, Map.of("date", List.of(header)), new byte[0], null, 0, observe(at, date, age));
        Freshness freshness = new Freshness(stored, 0);
        boolean taken = freshness.admit(answer, updatedAt, millis(at), millis(at));
        stored = freshness.toJson();
        earliestSecond = taken ? (freshness.earliestMs() - START_MS) / 1000 : earliestSecond;
        return taken;
    }

    private CopyAge observe(int at, int date, String age) {
        return clock.observe(Optional.of(boardTime(date)), age, millis(at), millis(at));
    }

    private static long millis(int second) {
        return START_MS + second * 1000L;
    }

    private static Instant boardTime(int second) {
        return Instant.ofEpochMilli(millis(second - 3600));
    }
}
