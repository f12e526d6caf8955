package io.boardpool.worker.board;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import okhttp3.HttpUrl;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, a semicolon ends a line. */
class RobotsTest {
    /** Only ever compared, never contacted. */
    private static final HttpUrl BOARD = HttpUrl.get("http://board.invalid/board.json?limit=500");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            User-agent: *;Disallow:                                        | true
            User-agent: *;Disallow: /                                      | false
            User-agent: other;Disallow: /                                  | true
            User-agent: board;Disallow: /                                  | true
            User-agent: *;Disallow: /;User-agent: BoardPool;Allow: /       | true
            User-agent: *;Allow: /;User-agent: boardpool;User-agent: x;Disallow: /b | false
            User-agent: boardpool;Disallow: /x;User-agent: boardpool;Disallow: /b | false
            User-agent: *;Disallow: /;Allow: /board.json                   | true
            User-agent: *;Disallow: /board;Allow: /board                   | true
            User-agent: *;Disallow: /*?limit                               | false
            User-agent: *;Disallow: /*.json$                               | true
            <html><body>Not found</body></html>                            | true
            """)
    void theLongestRuleOfOurOwnGroupDecides(String text, boolean allowed) {
        assertThat(new Robots(text.replace(';', '\n')).allows(BOARD)).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            User-agent: *;Crawl-delay: 2.5                                     | PT2.5S
            User-agent: *;Crawl-delay: 86400                                   | P1D
            User-agent: *;Crawl-delay: 2000000000                              | P365D
            User-agent: *;Crawl-delay: -5                                      | PT0S
            User-agent: *;Crawl-delay: soon                                    | PT0S
            User-agent: other;Allow: /;Crawl-delay: 9                          | PT0S
            User-agent: *;Allow: /;Crawl-delay: 9;User-agent: boardpool;Crawl-delay: 3 | PT3S
            """)
    void theCrawlDelayIsThatOfOurGroupAndNeverABan(String text, Duration delay) {
        Robots robots = new Robots(text.replace(';', '\n'));
        assertThat(robots.crawlDelay()).isEqualTo(delay);
        assertThat(robots.allows(BOARD)).isTrue();
    }

    @Property(seed = "44", tries = 200)
    void noTextThrows(@ForAll("scraps") List<String> scraps) {
        Robots robots = new Robots("User-agent: *\n" + String.join("", scraps));
        assertThat(robots.allows(BOARD)).isIn(true, false);
        assertThat(robots.crawlDelay()).isBetween(Duration.ZERO, Duration.ofDays(365));
    }

    @Provide
    Arbitrary<List<String>> scraps() {
        return Arbitraries.oneOf(
                        Arbitraries.of("\nUser-agent:", "\nDisallow:", "\nAllow:", "\nCrawl-delay:", "\nSitemap:"),
                        Arbitraries.of("/", "*", "$", "%", ".", "9999999999", "boardpool", "#"),
                        Arbitraries.strings().ofMaxLength(3))
                .list()
                .ofMaxSize(20);
    }
}
