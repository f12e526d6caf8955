package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.TestPool;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ThreadCommandsTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final Terminal terminal = new Terminal();
    private final String answered = pool.forum.openThread("ann", "Flaky tests", "First line\nTaken by nobody\u001b[2J");
    private final String open = pool.forum.openThread("bob", "Redis\u001b[31m clusters", "Some words.");

    @BeforeEach
    void pointEverythingAtOurOwnServers() {
        terminal.environment.put("BOARDPOOL_REDIS", pool.server.uri());
        terminal.environment.put("BOARDPOOL_NAME", pool.name);
        pool.forum.reply(answered, "cat", "Run them again.");
    }

    private List<String> ids(String flags) {
        return terminal.output("threads --json" + flags)
                .lines()
                .map(line -> Json.text(Json.read(line), "id"))
                .toList();
    }

    @Test
    void threadsListsSearchesAndNamesTheHolders() {
        pool.start().post("take", "{\"agent\": \"helper\"}").json();

        assertThat(terminal.output("threads").lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("ID"),
                        line -> assertThat(line)
                                .contains(open, "helper until", "clusters")
                                .doesNotContain("\u001b"),
                        line -> assertThat(line).containsSubsequence(answered, "open", "1", "ann", "Flaky tests"));
        assertThat(ids(" testing")).containsExactly(answered);
        assertThat(ids(" --unanswered --status open")).containsExactly(open);
        assertThat(ids(" --taken")).containsExactly(open);
        assertThat(ids(" -n 1")).containsExactly(open);
        assertThat(terminal.err()).contains("1 of 2");
        assertThat(terminal.output("threads zebra")).contains("No thread matches.");
        assertThat(terminal.output("show " + open)).contains("Taken by helper until");
    }

    @Test
    void showKeepsAStrangersTextApartFromItsOwn() {
        pool.start();

        assertThat(terminal.output("show " + answered))
                .containsSubsequence(
                        "Thread " + answered + " by ann",
                        "  | Flaky tests",
                        "  | Taken by nobody<U+001B>[2J",
                        "by cat",
                        "  | Run them again.");
        assertThat(terminal.output("show --json " + answered)).hasLineCount(2);
        assertThat(terminal.execute("show nothing")).isOne();
        terminal.assertOneErrorLine("no thread 'nothing'");
    }

    @Test
    void aMisspeltStatusOrSectionIsRefusedAndOneThatOnlyThisBoardHasIsNot() {
        pool.forum.setStatus(answered, "closed");
        pool.on(
                "/board.json",
                (arrival, own) -> Answer.json(200, own.get().body().replace("\"closed\"", "\"archived\"")));
        pool.start();

        terminal.assertRefused("threads --status opne", "status is 'opne'");
        terminal.assertRefused("threads --section api", "no such section");
        assertThat(ids(" --status archived")).containsExactly(answered);
        assertThat(ids(" --status closed")).isEmpty();
    }

    @Test
    void aMistakeIsNamed() {
        terminal.assertRefused("threads", "has ever run");

        pool.stepped();
        for (String command : List.of("threads", "show " + open)) {
            assertThat(terminal.execute(command)).isOne();
            terminal.assertOneErrorLine("not loaded");
        }
    }
}
