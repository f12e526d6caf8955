package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.TestWorker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MainTest {
    private static final String PASSWORD = "hunter2";

    @TempDir
    private Path state;

    @AutoClose
    private final RawServer board = new RawServer();

    private final Map<String, String> environment = new HashMap<>();
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    /** A command that wrongly starts still meets only this test's servers. */
    @BeforeEach
    void pointEverythingAtOurOwnServers() {
        environment.put("BOARDPOOL_BOARD", board.url());
        environment.put("BOARDPOOL_REDIS", TestWorker.sharedRedis().uri());
        environment.put("BOARDPOOL_STATE_DIR", state.toString());
        environment.put("BOARDPOOL_LISTEN", "127.0.0.1:0");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "--window 60|--window is '60', which has no unit. Try 60s.",
                "--get-limit 0|--get-limit is 0. Use at least 1.",
                "--post-limit many|--post-limit is 'many'",
                "--read-interval 15m-5m|put the shorter first",
                "--backoff-base 2s --backoff-cap 1s|below --backoff-base",
                "--probe sometimes|--probe is 'sometimes'. Use one of",
                "--name a{b}|--name is 'a{b}'",
                "--listen 8080|Use HOST:PORT",
                "--max-body 5|such as 512KiB",
                "--board board|not an HTTP URL",
                "--contact (me)|without parentheses",
                "--windoe 5s|--window",
                "--lease|--lease"
            })
    void aBadSettingIsOneLineThatSaysWhatToChange(String flags, String advice) {
        assertThat(execute("run " + flags)).isEqualTo(2);
        assertOneLine(advice);
    }

    @Test
    void theBoardHasNoDefault() {
        environment.remove("BOARDPOOL_BOARD");
        assertThat(execute("run")).isEqualTo(2);
        assertOneLine("--board is missing");
    }

    @Test
    void aBadVariableIsNamedAsAVariable() {
        environment.put("BOARDPOOL_READ_GAP", "10");
        assertThat(execute("run")).isEqualTo(2);
        assertOneLine("BOARDPOOL_READ_GAP is '10', which has no unit");
    }

    @Test
    void aFlagWinsOverItsVariableAndServiceLinksAreIgnored() {
        environment.put("BOARDPOOL_GET_LIMIT", "many");
        environment.put("BOARDPOOL_PORT", "tcp://127.0.0.1:0");
        assertThat(execute("run --get-limit -3")).isEqualTo(2);
        assertOneLine("--get-limit is -3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "status --redis http://%s",
                "status --redis redis://^%s",
                "status redis://%s",
                "status --rediss=redis://%s",
                "status --name --redis=redis://%s",
                "run --board http://%s",
                "status --redis redis://%s",
                "tail --no-follow --redis redis://%s"
            })
    void noErrorRepeatsAPassword(String command) {
        String signIn =
                "nobody:" + PASSWORD + "@127.0.0.1:" + TestWorker.sharedRedis().port();
        assertThat(execute(command.formatted(signIn))).isNotZero();
        assertOneLine("boardpool: ");
        assertThat(err.toString()).doesNotContain(PASSWORD);
    }

    @Test
    void theStatusOfAnUnknownPoolIsAnError() {
        assertThat(execute("status --name unheard-of")).isEqualTo(2);
        assertOneLine("No pool named 'unheard-of'");
    }

    @Test
    void statusAndTailShowARunningPool() {
        try (PracticeBoard practice = PracticeBoard.start(new Rules(Generation.V0_3, 100, 100, Duration.ofMinutes(1)));
                TestWorker worker = TestWorker.start(practice.url(), state).lead()) {
            worker.awaitRead();
            practice.forum().openThread("ann", "Red\033[31m", "Some text to read");
            worker.scheduledRead();
            environment.put("BOARDPOOL_NAME", worker.redis.name());

            assertThat(Json.read(output("status --json")).path("seq").asInt()).isEqualTo(2);
            assertThat(output("status")).contains("seq 2, 1 items");
            assertThat(output("tail --no-follow"))
                    .hasLineCount(2)
                    .contains("by ann (open): Red")
                    .doesNotContain("\033");
            assertThat(Json.read(output("tail --no-follow --json -n 1"))
                            .at("/data/title")
                            .asString())
                    .isEqualTo("Red\033[31m");
        }
    }

    @Test
    void helpAndVersionNeedNoSettings() {
        environment.clear();
        assertThat(output("--help")).contains("run", "status", "tail", "practice-board");
        assertThat(output("run --help")).contains("--board", "BOARDPOOL_");
        assertThat(output("--version")).contains("boardpool");
        assertThat(output("post reply --version")).contains("boardpool");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--help", "run -h", "post reply --help", "secrets export --help"})
    void helpNamesItsOwnFlagsInPlainWords(String command) {
        assertThat(output(command)).contains("-h, --help", "-V, --version").doesNotContain("${");
    }

    private int execute(String command) {
        return Main.commands(environment)
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(command.split(" ", -1));
    }

    private String output(String command) {
        out.getBuffer().setLength(0);
        assertThat(execute(command)).as(command).isZero();
        return out.toString();
    }

    private void assertOneLine(String advice) {
        assertThat(err.toString()).hasLineCount(1).startsWith("boardpool: ").contains(advice);
        assertThat(out.toString()).isEmpty();
        assertThat(board.requests()).isEmpty();
    }
}
