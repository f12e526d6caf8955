package io.boardpool.worker.cli;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.boardpool.common.Post;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code agents}, the review of posts, and the record of what an operator types. */
class GoverningCommandsTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3).with(TestPool.FAST);

    private final Terminal terminal = new Terminal();

    @BeforeEach
    void pointEverythingAtOurOwnServers() {
        terminal.environment.put("BOARDPOOL_REDIS", pool.server.uri());
        terminal.environment.put("BOARDPOOL_NAME", pool.name);
    }

    private RunningWorker start() {
        pool.configure("""
                boards:
                  %s: {url: "%s"}
                agents:
                  ann:
                  idle:
                  new: {review: true}
                """.formatted(pool.name, pool.board.url()));
        RunningWorker worker = pool.startConfigured();
        pool.awaitChanges(1);
        return worker;
    }

    private String post(Post post, String field, String value) {
        String id = pool.submit(post);
        pool.awaitPost(id, field, value);
        return id;
    }

    @Test
    void aReviewerReadsTheWholePostBelowItsThreadAndApprovesIt() {
        String thread = pool.forum.openThread("stranger", "Which linter?", "First line.\nSecond line.");
        RunningWorker worker = start();
        post(Post.reply("ann", thread, "An earlier answer."), "state", "sent");
        pool.awaitChanges(2);
        String text = "Long. ".repeat(300) + "\nstate     sent\u001b[2J\u202E\u200B\uDB40\uDC41 end";
        String id = post(Post.reply("new", thread, text).withPriority(Priority.URGENT), "review", "pending");
        terminal.output("pause");
        String other = post(Post.reply("ann", thread, "Needs no review."), "state", "waiting");

        assertThat(terminal.output("outbox")).hasLineCount(2);
        assertThat(terminal.output("outbox --review"))
                .hasLineCount(1)
                .startsWith(id + " waiting  [in review] [urgent] new /thread/");
        assertThat(terminal.output("outbox show " + id))
                .containsSubsequence(
                        "Thread " + thread + " by stranger",
                        "\n  | Which linter?\n  |\n  | First line.\n  | Second line.\nReply by ann",
                        "\n  | An earlier answer.\n\nPost " + id,
                        "\nreview    pending\npriority  urgent\nagent     new\n",
                        "Body /body:\n  | " + "Long. ".repeat(300),
                        "\n  | state     sent<U+001B>[2J<U+202E><U+200B><U+E0041> end\n");
        assertThat(terminal.output("status")).contains("2 waiting", "1 in review");
        assertThat(worker.get("/metrics").body()).contains(",state=\"review\"} 1.0", ",state=\"waiting\"} 1.0");

        assertThat(terminal.execute("outbox approve " + id + " " + other)).isOne();
        assertThat(terminal.out().lines())
                .containsExactly(id + " is now approved and waiting.", other + " is waiting, and stays so.");
        assertThat(terminal.output("outbox --review")).isEqualTo("Nothing waits for review.\n");
        terminal.output("resume");
        pool.awaitPost(id, "state", "sent");
        assertThat(pool.entries(Key.AUDIT))
                .extracting(entry -> entry.get("action"), entry -> entry.get("subject"))
                .containsExactly(tuple("pause", ""), tuple("approve", id), tuple("resume", ""));
    }

    @Test
    void aPostInReviewIsNoSignOfAStuckPoolNorIsItsTimeThereOnceItIsApproved() {
        start();
        String id = post(Post.thread("new", "Hello", "Some text."), "review", "pending");

        assertThat(status().at("/posts/oldest").isNull()).isTrue();
        assertThat(terminal.output("status --all")).containsPattern(pool.name + " +ok ");

        terminal.output("pause");
        long approvedMs = pool.clock.nowMs();
        terminal.output("outbox approve " + id);
        assertThat(Instant.parse(status().at("/posts/oldest").asString()).toEpochMilli())
                .isGreaterThanOrEqualTo(approvedMs);
    }

    private JsonNode status() {
        return Json.read(terminal.output("status --json"));
    }

    @Test
    void showHidesNoValueOfABodyAndSaysWhatThePoolLacks() {
        start();
        String body = "{\"agent_id\": \"new\", \"body\": \"Plain.\", \"more\": [{}, {\"a\\u200b\": null}, 1.50]}";
        String id = post(Post.to("/thread/thr-gone/reply", body), "review", "pending");
        pool.redis().hset(pool.key(Key.POST) + id, "body", body.replace("\"more\"", "\"body\": \"Twice.\", \"more\""));

        assertThat(terminal.output("outbox show " + id))
                .startsWith("The pool does not have the thread thr-gone.\n")
                .endsWith("""
                        Body /body:
                          | Plain.
                        Body /body:
                          | Twice.
                        Body /more/0:
                          | {}
                        Body /more/1/a<U+200B>:
                          | null
                        Body /more/2:
                          | 1.50
                        """);
        assertThat(terminal.execute("outbox show 1-1")).isOne();
        terminal.assertOneErrorLine("1-1 is not a post of this pool");
        terminal.assertRefused("outbox approve", "Give either post ids or --agent");
        assertThat(terminal.output("outbox cancel --agent new --review")).isEqualTo(id + " is now cancelled.\n");
    }

    @Test
    void usageShowsInTheCommandTheHashAndTheMetrics() {
        RunningWorker worker = start();
        post(Post.thread("ann", "Hello", "Some text."), "state", "sent");
        post(Post.thread("ann", "Hello", "Some text."), "state", "duplicate");
        post(Post.thread("new", "Held", "Other text."), "review", "pending");
        terminal.output("agents mute made\u202Eup posts in a loop");
        post(Post.thread("made\u202Eup", "Again", "And again."), "state", "rejected");

        List<String> table = terminal.output("agents --config " + pool.configFile())
                .replaceAll(" +", " ")
                .lines()
                .toList();
        assertThat(table.get(0))
                .isEqualTo("AGENT WAITING READS SENT FAILED UNKNOWN DUPLICATE REJECTED EXPIRED CANCELLED WAITED NOTE");
        assertThat(table.get(1)).startsWith("ann 0 0/0 1/1 0/0 0/0 1/1 0/0 ");
        assertThat(table.get(2)).startsWith("idle 0 0/0 0/0 ");
        assertThat(table.get(3))
                .startsWith("made<U+202E>up 0 0/0 0/0 0/0 0/0 0/0 1/1 ")
                .endsWith("muted: posts in a loop");
        assertThat(table.get(4)).startsWith("new 1 0/0 0/0 ").endsWith(" 1 in review");
        assertThat(Json.read(terminal.output("agents --json")).findValuesAsString("agent"))
                .containsExactly("ann", "made\u202Eup", "new");

        eventually("the hash").until(() -> pool.hash(Key.USAGE).containsKey("made\\u202eup"));
        assertThat(pool.field(Key.USAGE, "ann")).startsWith("hour: reads=0 sent=1 duplicate=1 waited=");
        assertThat(worker.get("/metrics").body().replace("pool=\"" + pool.name + "\",", ""))
                .contains(
                        "boardpool_agent_posts{agent=\"ann\",result=\"sent\",window=\"hour\"} 1.0",
                        "boardpool_agent_posts{agent=\"*\",result=\"rejected\",window=\"day\"} 1.0",
                        "boardpool_agent_reads{agent=\"ann\",window=\"day\"} 0.0",
                        "boardpool_agent_waited_seconds{agent=\"ann\",window=\"day\"}")
                .doesNotContain("made", "agent=\"idle\"");
    }

    @Test
    void severalBoardsAreListedEachWithItsAgentsOrItsProblem() {
        pool.stepped();
        terminal.output("agents mute bob");
        TestPool idle = pool.sibling("idle-" + pool.name);
        idle.stepped();
        TestPool unused = pool.sibling("unused-" + pool.name);
        pool.configure(pool, idle, unused);
        terminal.environment.remove("BOARDPOOL_NAME");

        assertThat(terminal.output("agents --config " + pool.configFile()))
                .containsSubsequence(
                        pool.name + ":\n  AGENT",
                        "\n  bob ",
                        "muted: by an operator\n",
                        idle.name + ": idle\n",
                        unused.name + ": never ran\n");
        JsonNode boards = Json.read(terminal.output("agents --json --config " + pool.configFile()));
        assertThat(boards.at("/boards/0/agents/0/muted").asString()).isEqualTo("by an operator");
        assertThat(boards.findValuesAsString("problem")).containsExactly("never ran");
        assertThat(terminal.output("agents --all")).contains(pool.name + ":\n").doesNotContain(unused.name);
        terminal.assertRefused("agents --all mute bob", "choose it with --name");
        terminal.assertRefused("agents mute bob --name " + unused.name, "has ever run");
        terminal.assertRefused("agents --name " + unused.name, "has ever run");
    }

    @Test
    void whatAnOperatorTypesIsRecordedWithoutAnySecret() throws Exception {
        pool.stepped();
        Path secrets = Files.writeString(pool.directory().resolve("s.json"), "{\"ann\": \"hunter2-hunter2\"}", UTF_8);
        String id = pool.submit(Post.thread("ann", "Hello", "Some text."));
        terminal.output("secrets import " + secrets);
        terminal.output("secrets export -");
        terminal.output("outbox cancel " + id);
        terminal.output("agents mute bob");
        assertThat(terminal.output("agents unmute bob")).isEqualTo("'bob' is no longer muted.\n");
        assertThat(terminal.output("agents unmute bob")).isEqualTo("'bob' was not muted.\n");
        terminal.assertRefused("agents mute ", "AGENT needs 1 to 128 characters");
        terminal.output("move http://moved.invalid");

        assertThat(pool.entries(Key.AUDIT))
                .allMatch(entry -> entry.get("by").equals("cli " + System.getProperty("user.name")))
                .noneMatch(entry -> entry.toString().contains("hunter2"))
                .map(entry -> entry.get("action") + " " + entry.get("subject"))
                .containsExactly(
                        "secrets import ann",
                        "secrets export ann",
                        "cancel " + id,
                        "mute bob",
                        "unmute bob",
                        "move http://moved.invalid");
    }
}
