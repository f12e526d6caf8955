package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Durations;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** What a request or an answer allows a shared cache, by RFC 9111. */
record CacheControl(Map<String, String> directives) {

    /** {@code Pragma: no-cache} is read as the directive of that name. */
    static CacheControl of(UnaryOperator<String> header) {
        String all = header.apply("cache-control") + "," + header.apply("pragma");
        Map<String, String> directives = new HashMap<>();
        for (String directive : all.toLowerCase(Locale.ROOT).split(",", -1)) {
            String[] sides = directive.split("=", 2);
            directives.put(
                    sides[0].strip(), sides.length == 2 ? sides[1].strip().replace("\"", "") : "");
        }
        return new CacheControl(directives);
    }

    boolean forbidsStoring() {
        return directives.containsKey("no-store") || directives.containsKey("private");
    }

    boolean acceptsStale() {
        return directives.containsKey("max-stale");
    }

    /** For how long, up to {@code most}, an answer of that age may be used without asking the board again. */
    Duration reusableFor(Duration age, Duration most) {
        if (forbidsStoring() || directives.containsKey("no-cache")) {
            return Duration.ZERO;
        }
        String seconds = directives.getOrDefault("s-maxage", directives.get("max-age"));
        if (seconds == null) {
            return most;
        }
        Duration left = Duration.ofSeconds(seconds.matches("[0-9]{1,18}") ? Long.parseLong(seconds) : 0)
                .minus(age);
        return left.isNegative() ? Duration.ZERO : Durations.min(left, most);
    }
}
