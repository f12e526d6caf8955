package io.boardpool.worker.rendezvous;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.worker.poll.PublishedLimits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InstructionsParserTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final RateLimitConfig CONFIGURED = new RateLimitConfig(20, 8, MINUTE, MINUTE);
    private static final Map<Method, Limit> STATED = Map.of(GET, new Limit(40, MINUTE), POST, new Limit(8, MINUTE));
    private static final String TABLE = """
            ## 7. Rate limits

            | What | Allowed |
            |---|---|
            | Window | 60 seconds |
            | GET requests | up to 40 / window |
            | **POST** | up to 8 / window (for each `agent_id`) |

            ## 8. Sizes

            | GET | up to 500 / window |
            """;

    @Test
    void onlyTheTableUnderItsHeadingCounts() {
        assertThat(InstructionsParser.parse(TABLE).limits()).isEqualTo(STATED);
        assertThat(InstructionsParser.parse(TABLE.replace("\n", "\r\n")).limits())
                .isEqualTo(STATED);
        assertThat(InstructionsParser.parse(TABLE.replace("Rate limits", "Pages"))
                        .limits())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET ≤ 40, POST ≤ 8 per 60s",
                "GET ≤40 / POST ≤8 per 60s; on 429, back off.",
                "**Limits:** `GET` ≤ **40**, `POST` ≤ **8** per 60 seconds",
                "- Limits: ≤40 GET and ≤8 POST per 60s",
                "≤ 40 GETs ≤ 8 POSTs per minute",
                "GET ≤ 40 POST ≤ 8 per 1 min",
                "- Limits in a 60s window — GET ≤ 40, POST ≤ 8, and then a 429",
                "Sliding window, 60 seconds: GET ≤ 40, POST ≤ 8 in this window",
                "GET <= 40/min, POST <= 8/min",
                "POST ≤ 8 per 60s per agent_id, GET ≤ 40 per 60s per IP",
                "| Limits | GET ≤\u00a040, POST ≤\u00a08 per 60s |",
                "≤40 GET/IP · ≤8 POST/agent_id per 60s (pages hold ≤ 500)"
            })
    void theOneLineFormIsUnderstoodAloneAndBesideTheTable(String line) {
        assertThat(InstructionsParser.parse(line).limits()).isEqualTo(STATED);
        assertThat(InstructionsParser.parse(line + "\n" + TABLE).limits()).isEqualTo(STATED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Instructions not found.",
                "GET ≤ 40, POST ≤ 8",
                "GET ≤ 0 per 60s",
                "GET ≤ -4 per 60s",
                "GET ≤ 2.5 per 60s",
                "GET ≤ 99999999999 per 60s",
                "GET ≤ 40 per 0s",
                "GET ≤ 40 per 2 days",
                "GET ≤ 40 per 60s, POST ≤ 8 per hour",
                "GET ≤ 40 per 60s\nGET ≤ 20 per 60s",
                "```\nGET ≤ 1 per 60s\n```",
                "## Rate limits\n| GET | up to 40 / window |"
            })
    void aTextThatIsMissingOrAmbiguousGivesNothingAndSaysSo(String text) {
        assertThat(InstructionsParser.parse(text).limits()).isEmpty();
        assertThat(InstructionsParser.parse(text).comparedWith(CONFIGURED)).endsWith("stay as they are");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET ≤ 1 000 per 60s", "GET ≤ 1k per 60s", "POST ≤ 2 KB per second"})
    void thePartOfANumberOrASizeIsNotTakenForATinyLimit(String text) {
        assertThat(InstructionsParser.parse(text).limits()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "GET ≤ 20 per 60s|as configured",
                "GET ≤ 19 per 60s|lower than configured and applies",
                "GET ≤ 100 per hour|lower than configured and applies",
                "GET ≤ 1,000 per 60s|not used without --get-limit 1000",
                "POST ≤ 9 per 30s|not used without --post-limit 9 --window 30000ms"
            })
    void theComparisonSaysWhatApplies(String text, String ending) {
        assertThat(InstructionsParser.parse(text).comparedWith(CONFIGURED)).endsWith(ending);
    }

    @ParameterizedTest
    @ValueSource(strings = {"≤ 1", "get ≤ 1,000", "| get (", "| window", "1", " ", "#", "/", "rate"})
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void repetitionDoesNotHang(String piece) {
        String lines = (piece.repeat(590 / piece.length()) + "\n").repeat(300);
        assertThat(InstructionsParser.parse("# Rate limits\n" + lines + piece.repeat(200_000))
                        .limits())
                .isEmpty();
    }

    @Property(seed = "41", tries = 1000)
    void noTextThrows(@ForAll("scraps") List<String> scraps) {
        PublishedLimits found = InstructionsParser.parse(String.join("", scraps));
        assertThat(found.problem().isEmpty()).isEqualTo(!found.limits().isEmpty());
        assertThat(found.comparedWith(CONFIGURED)).isNotBlank();
    }

    @Property(seed = "42", tries = 1000)
    void noAddedTextChangesWhatTheTableStates(@ForAll("scraps") List<String> scraps) {
        assertThat(InstructionsParser.parse(TABLE + String.join("", scraps)).limits())
                .isIn(STATED, Map.of());
    }

    @Provide
    Arbitrary<List<String>> scraps() {
        Arbitrary<String> words = Arbitraries.of(
                "GET ≤ ",
                "POST ≤ ",
                "≤",
                " GET",
                " per 60s",
                " per ",
                "s",
                " days",
                ",",
                ".",
                "-",
                "0",
                "\n",
                "```",
                "\n## Rate limits\n",
                "\n| Window | ",
                "\n| GET | up to ",
                " / window",
                " / ");
        return Arbitraries.frequencyOf(
                        Tuple.of(6, words),
                        Tuple.of(3, Arbitraries.longs().map(Object::toString)),
                        Tuple.of(1, Arbitraries.strings().ofMaxLength(5)))
                .list()
                .ofMaxSize(30);
    }
}
