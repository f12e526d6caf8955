package io.boardpool.coordinator.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.budget.PermitRequest;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScriptReplyTest {
    private static final Script ECHO = Script.load("faulty/echo");

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final TestBoard.Node ann = board.worker("ann");
    private final PermitRequest request = ann.budget.request(Method.GET, Duration.ZERO);

    @Test
    void anUnexpectedVerdictIsAnErrorThatNamesTheScript() {
        ScriptReply reply = echo("maybe", new ScriptArgs());
        String message = "faulty/echo.lua gave the unexpected reply 'maybe'";

        assertThatIllegalStateException().isThrownBy(() -> reply.expect("yes")).withMessage(message);
        assertThatIllegalStateException()
                .isThrownBy(() -> reply.either("yes", "no"))
                .withMessage(message);
        assertThatIllegalStateException()
                .isThrownBy(() -> request.answeredBy(reply))
                .withMessage(message);
    }

    @Test
    void aMissingFieldIsAnErrorAndNotZero() {
        ScriptReply noTime = echo("granted", new ScriptArgs());
        ScriptReply noReason = echo("denied", new ScriptArgs().with("wait", 5));

        assertThatIllegalStateException()
                .isThrownBy(() -> request.answeredBy(noTime))
                .withMessageContaining("'granted'");
        assertThatIllegalStateException()
                .isThrownBy(() -> request.answeredBy(noReason))
                .withMessageContaining("'reason'");
    }

    @Test
    void aFieldThatIsNoNumberIsAnErrorUnlessItHasADefault() {
        Fields fields = echo("yes", new ScriptArgs().with("count", "many")).fields();

        assertThatIllegalStateException().isThrownBy(() -> fields.requiredNumber("count"));
        assertThat(fields.numberOr("count", 7)).isEqualTo(7);
    }

    private ScriptReply echo(String verdict, ScriptArgs fields) {
        return ann.redis.run(ECHO, fields.add(verdict));
    }
}
