package io.boardpool.worker.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import crawlercommons.robots.BaseRobotRules;
import crawlercommons.robots.SimpleRobotRulesParser;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import okhttp3.HttpUrl;

/** A robots.txt, as it applies to boardpool by RFC 9309. */
public final class Robots {
    /** The RFC asks that at least this much be read. */
    public static final int LARGEST = 512 * 1024;

    public static final Robots NONE = new Robots("");

    private final String digest;
    private final BaseRobotRules rules;

    public Robots(String text) {
        this.digest = Digests.of(text);
        // By default the parser takes a long Crawl-delay for a ban.
        SimpleRobotRulesParser parser = new SimpleRobotRulesParser(Long.MAX_VALUE, 0);
        this.rules = parser.parseContent(
                "/robots.txt", text.getBytes(UTF_8), "text/plain; charset=utf-8", List.of("boardpool"));
    }

    /** The rules that an outcome gives: the empty string if there is no such file, and no value if it is unreachable. */
    public static Optional<String> textOf(Outcome outcome) {
        if (outcome instanceof Outcome.Answered answer && (!answer.callsForBackoff() || isBare403(answer))) {
            int length = answer.status() / 100 == 2 ? Math.min(answer.body().length, LARGEST) : 0;
            return Optional.of(new String(answer.body(), 0, length, UTF_8));
        }
        boolean outOfReach = outcome instanceof Outcome.Unusable unusable && unusable.status() < 429;
        return outOfReach ? Optional.of("") : Optional.empty();
    }

    /** True for a 403 with no wait. Some hosts send it for a missing file, and a CDN may send it only for a while. */
    public static boolean isBare403(Outcome outcome) {
        return outcome instanceof Outcome.Answered answer && answer.status() == 403 && answer.boardWait() == null;
    }

    public String digest() {
        return digest;
    }

    public Duration crawlDelay() {
        return Durations.min(Duration.ofMillis(Math.max(0, rules.getCrawlDelay())), Duration.ofDays(365));
    }

    boolean allows(HttpUrl url) {
        return rules.isAllowed(url.toString());
    }
}
