package io.boardpool.worker.board;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How long an answer lay in a cache. Headers count whole seconds, so only bounds are known.
 *
 * @param least counted back from when the answer came
 * @param most counted back from when the request was sent
 */
public record CopyAge(Duration least, Duration most) {
    /** Of an answer that the board made for this request. */
    public static final CopyAge NONE = new CopyAge(Duration.ZERO, Duration.ZERO);

    private static final Pattern AGE = Pattern.compile(" *([0-9]+) *(,.*)?");

    /** By the value of an {@code Age} header alone. */
    static CopyAge stated(String header) {
        Matcher age = AGE.matcher(header);
        if (!age.matches()) {
            return NONE;
        }
        Duration stated =
                Duration.ofSeconds(age.group(1).length() > 9 ? Integer.MAX_VALUE : Long.parseLong(age.group(1)));
        return new CopyAge(stated, stated.plusSeconds(1));
    }

    public boolean isCached() {
        return !most.isZero();
    }
}
