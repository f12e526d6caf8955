package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReadShareTest {
    private static final Duration SPACING = Duration.ofSeconds(3);

    private final ReadShare share = new ReadShare();

    @Test
    void theLeaderGoesAheadOfAgentsForHalfOfTheLimitsRateAndABurst() {
        int ahead = 0;
        for (long ms = 1_000_000; ms < 1_600_000; ms += 100) {
            if (share.untilAhead(true, ms).isZero()) {
                share.take(ms, SPACING);
                ahead++;
            }
        }

        assertThat(ahead).isBetween(100, 104);
    }

    @Test
    void aScanLeavesTheRestOfABurstToTheNews() {
        share.take(1_000_000, SPACING);
        share.take(1_000_000, SPACING);

        assertThat(share.untilAhead(false, 1_000_000).isZero()).isFalse();
        assertThat(share.untilAhead(true, 1_000_000).isZero()).isTrue();
    }

    @Test
    void sparePermitsLeaveNoDebt() {
        IntStream.range(0, 1000).forEach(n -> share.take(1_000_000, SPACING));

        assertThat(share.untilAhead(true, 1_006_000).isZero()).isTrue();
    }
}
