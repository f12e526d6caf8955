package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.board.Outcome;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times are seconds since the first answer. The board's clock is an hour behind Redis's. */
class FreshnessTest {
    private static final long START_MS = 1_800_000_000_000L;

    private String note = "";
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
    void anUpdatedAtThatWasNeverSeenOutweighsTheHeaders() {
        admit(0, 0, "", "2026-01-02T00:00:00Z");
        assertThat(admit(5, 5, "", "2026-01-01T00:00:00Z"))
                .as("the newest item was removed")
                .isTrue();
        assertThat(admit(6, 6, "30", "2026-01-02T00:00:00Z")).isFalse();
        assertThat(admit(7, 7, "30", "2026-01-03T00:00:00Z")).isTrue();
    }

    private boolean admit(int at, int date, String age, String updatedAt) {
        String header = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                Instant.ofEpochMilli(START_MS).plusSeconds(date - 3600).atOffset(ZoneOffset.UTC));
        Outcome.Answered answer =
                new Outcome.Answered(200, Map.of("date", List.of(header), "age", List.of(age)), new byte[0], null, 0);
        Freshness freshness = new Freshness(note, 0);
        boolean taken = freshness.admit(answer, updatedAt, START_MS + at * 1000L, START_MS + at * 1000L);
        note = freshness.toJson(taken);
        earliestSecond = taken ? (freshness.earliestMs() - START_MS) / 1000 : earliestSecond;
        return taken;
    }
}
