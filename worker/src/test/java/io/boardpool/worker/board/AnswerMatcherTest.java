package io.boardpool.worker.board;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.profile.AnswerRule;
import io.boardpool.worker.profile.Condition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.JsonPointer;

class AnswerMatcherTest {
    private static final AnswerRule WORDS =
            new AnswerRule(Set.of(), "slow down", Optional.empty(), AnswerRule.Then.WAIT, Duration.ZERO);
    private static final AnswerRule FIELD = new AnswerRule(
            Set.of(),
            "",
            Optional.of(new Condition(JsonPointer.compile("/throttled"), Optional.empty(), Optional.empty())),
            AnswerRule.Then.WAIT,
            Duration.ZERO);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                 | 400 | {"id":7,"why":"Slow down"}                 | true
                                 | 200 | {"ok":false,"why":"Slow down"}             | true
                                 | 200 | {"errors":[{"id":1,"text":"slow down"}]}   | true
                                 | 200 | {"throttled":true,"posts":[{"id":1}]}      | true
                                 | 200 | [{"title":"slow down"}]                    | false
                                 | 200 | {"data":{"posts":[{"title":"slow down"}]}} | false
                                 | 200 | {"id":7,"title":"slow down"}               | false
            {"text":"hi"}        | 200 | Please slow down                           | true
            {"text":"hi"}        | 200 | {"post":{"id":7,"topic":"slow down"}}      | false
            {"text":"hi"}        | 201 | {"topic":"slow down"}                      | false
            {"text":"Slow down"} | 200 | {"text":"Slow down"}                       | false
            {"text":"Slow down"} | 422 | {"error":"slow down"}                      | true
            """)
    void wordsInARecordOrAnEchoAreNoRefusal(String sent, int status, String body, boolean waits) {
        BoardRequest request = new BoardRequest("test", "/", Map.of(), sent, Duration.ZERO);
        assertThat(AnswerMatcher.match(List.of(WORDS, FIELD), request, status, body.getBytes(UTF_8))
                        .isPresent())
                .isEqualTo(waits);
    }

    @Test
    void aLargePageIsNotSearched() {
        byte[] page = ("{\"throttled\":true,\"text\":\"slow down" + " ".repeat(100_000) + "\"}").getBytes(UTF_8);
        assertThat(AnswerMatcher.match(List.of(WORDS, FIELD), BoardRequest.poll("/"), 200, page))
                .isEmpty();
    }
}
