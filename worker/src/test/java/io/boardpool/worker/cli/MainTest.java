package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MainTest {
    private static final String PASSWORD = "hunter2";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final Terminal terminal = new Terminal();

    /** A command that wrongly starts still meets only this test's servers. */
    @BeforeEach
    void pointEverythingAtOurOwnServers() {
        terminal.environment.put("BOARDPOOL_BOARD", pool.board.url().toString());
        terminal.environment.put("BOARDPOOL_REDIS", pool.server.uri());
        terminal.environment.put("BOARDPOOL_NAME", pool.name);
        terminal.environment.put("BOARDPOOL_STATE_DIR", pool.directory().toString());
        terminal.environment.put("BOARDPOOL_LISTEN", "127.0.0.1:0");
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
                "--board %s/board.json|Leave /board.json off",
                "--contact (me)|without parentheses",
                "--windoe 5s|--window",
                "--lease|--lease"
            })
    void aBadSettingIsOneLineThatSaysWhatToChange(String flags, String advice) {
        assertRefused("run " + flags.formatted(pool.board.url()), advice);
    }

    @Test
    void theBoardHasNoDefault() {
        terminal.environment.remove("BOARDPOOL_BOARD");
        assertRefused("run", "--board is missing");
    }

    @Test
    void aBadVariableIsNamedAsAVariable() {
        terminal.environment.put("BOARDPOOL_READ_GAP", "10");
        assertRefused("run", "BOARDPOOL_READ_GAP is '10', which has no unit");
    }

    @Test
    void aFlagWinsOverItsVariableAndServiceLinksAreIgnored() {
        terminal.environment.put("BOARDPOOL_GET_LIMIT", "many");
        terminal.environment.put("BOARDPOOL_PORT", "tcp://127.0.0.1:0");
        assertRefused("run --get-limit -3", "--get-limit is -3");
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
        String signIn = "nobody:" + PASSWORD + "@127.0.0.1:" + pool.server.port();
        assertThat(terminal.execute(command.formatted(signIn))).isNotZero();
        terminal.assertOneErrorLine("boardpool: ");
        assertThat(pool.arrivals()).isEmpty();
        assertThat(terminal.err()).doesNotContain(PASSWORD);
    }

    @Test
    void theStatusOfAnUnknownPoolIsAnError() {
        assertRefused("status --name unheard-of", "No pool named 'unheard-of'");
    }

    @Test
    void statusAndTailShowARunningPool() {
        SteppedWorker worker = pool.stepped().load();
        pool.forum.openThread("ann", "Red\033[31m", "Some text to read");
        worker.scheduledRead();

        assertThat(Json.read(terminal.output("status --json")).path("seq").asInt())
                .isEqualTo(2);
        assertThat(terminal.output("status")).contains("seq 2, 1 items");
        assertThat(terminal.output("tail --no-follow"))
                .hasLineCount(2)
                .contains("by ann (open): Red")
                .doesNotContain("\033");
        assertThat(Json.read(terminal.output("tail --no-follow --json -n 1"))
                        .at("/data/title")
                        .asString())
                .isEqualTo("Red\033[31m");
    }

    @Test
    void helpAndVersionNeedNoSettings() {
        terminal.environment.clear();
        assertThat(terminal.output("--help")).contains("run", "status", "tail", "practice-board");
        assertThat(terminal.output("run --help")).contains("--board", "BOARDPOOL_");
        assertThat(terminal.output("--version")).contains("boardpool");
        assertThat(terminal.output("post reply --version")).contains("boardpool");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--help", "run -h", "post reply --help", "secrets export --help"})
    void helpNamesItsOwnFlagsInPlainWords(String command) {
        assertThat(terminal.output(command))
                .contains("-h, --help", "-V, --version")
                .doesNotContain("${");
    }

    private void assertRefused(String command, String advice) {
        terminal.assertRefused(command, advice);
        assertThat(pool.arrivals()).isEmpty();
    }
}
