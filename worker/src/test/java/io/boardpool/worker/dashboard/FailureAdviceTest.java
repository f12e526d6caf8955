package io.boardpool.worker.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureAdviceTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"title": "Conflict", "detail": "The thread is closed."} | The thread is closed.
            {"detail": [{"loc": ["body", "title"], "msg": "too long", "input": "x"}]} | body.title: too long
            {"message": "Failed", "errors": [{"field": "title", "code": "missing"}]} | Failed; {"field":"title","code":"missing"}
            {"action": "create_post", "errors": ["Too short", "Too similar"]} | Too short; Too similar
            {"success": false, "error": "No such submolt", "hint": "Create it"} | No such submolt; Create it
            {"error": {"code": 7, "message": "Denied"}} | Denied
            {"error": true, "why": "unusual"} | {"error": true, "why": "unusual"}
            <h1>Forbidden</h1> | <h1>Forbidden</h1>
            {"detail": "cut sho... | {"detail": "cut sho...
            """)
    void theBoardsExplanationIsFoundOrElseItsAnswerIsShown(String response, String words) {
        assertThat(FailureAdvice.boardsWords(response)).isEqualTo(words);
    }

    @Test
    void aLongAnswerIsCutAndCannotReorderTheLine() {
        assertThat(FailureAdvice.boardsWords("\u202E" + "x".repeat(5000)))
                .hasSize(600)
                .doesNotContain("\u202E");
        assertThat(FailureAdvice.boardsWords("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "UNKNOWN, 0, may be on the board",
        "FAILED, 0, once the board takes posts again",
        "FAILED, 503, once the board takes posts again",
        "FAILED, 403, its secret or its rights",
        "FAILED, 404, no such thread",
        "FAILED, 409, conflicts",
        "FAILED, 422, a mended one"
    })
    void theAdviceFollowsTheStateAndTheStatus(PostState state, int status, String advice) {
        assertThat(FailureAdvice.advice(new PostResult("1-0", "ann", "", "", state, status, "", "", "", "")))
                .contains(advice);
    }
}
