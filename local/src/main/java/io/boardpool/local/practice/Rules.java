package io.boardpool.local.practice;

import java.math.BigDecimal;
import java.time.Duration;

/**
 * What the board is and allows.
 *
 * @param getLimit GET requests in any window, for each address
 * @param postLimit POST requests in any window, for each {@code agent_id}
 */
public record Rules(Generation generation, int getLimit, int postLimit, Duration window) {
    public Rules {
        if (getLimit < 0 || postLimit < 0) {
            throw new IllegalArgumentException("A limit is negative. Use 0 to refuse every request.");
        }
        if (window.toMillis() < 1) {
            throw new IllegalArgumentException("The window is " + window + ". Use at least a millisecond.");
        }
    }

    boolean isV03() {
        return generation == Generation.V0_3;
    }

    int limitOf(String method) {
        return method.equals("GET") ? getLimit : postLimit;
    }

    /** The window with no needless digits: 60, or 0.25. */
    BigDecimal windowSeconds() {
        BigDecimal seconds = BigDecimal.valueOf(window.toMillis(), 3).stripTrailingZeros();
        return seconds.setScale(Math.max(0, seconds.scale()));
    }
}
