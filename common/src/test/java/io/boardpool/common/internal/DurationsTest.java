package io.boardpool.common.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({"300ms,PT0.3S", "2s,PT2S", "15m,PT15M", "1h,PT1H", "7d,P7D", "0s,PT0S", "' 2s ',PT2S", "3650d,P3650D"})
    void everyUnitIsRead(String text, Duration expected) {
        assertThat(Durations.parse(text)).isEqualTo(expected);
    }

    @Test
    void aBareNumberIsToldWhichUnitToTry() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse("60"))
                .withMessage("'60', which has no unit. Try 60s.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s", "-1s", "1.5s", "1 s", "1m30s", "2S", "99999999999999999999d"})
    void anythingElseIsNotADuration(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(text))
                .withMessageContaining("not a duration");
    }

    @Test
    void overTenYearsIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse("3651d"))
                .withMessageContaining("at most 3650d");
    }

    @ParameterizedTest
    @CsvSource({"PT-1S,0s", "PT0.3S,300ms", "PT1.5S,1.5s", "PT60S,60s", "PT179S,179s", "PT3M,3m", "PT3H,3h", "P7D,7d"})
    void aDurationIsWrittenInAUnitThatSuitsIt(Duration duration, String expected) {
        assertThat(Durations.format(duration)).isEqualTo(expected);
    }
}
