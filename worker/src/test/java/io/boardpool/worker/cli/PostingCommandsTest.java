package io.boardpool.worker.cli;

import static io.boardpool.common.PostState.SENT;
import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code post}, {@code outbox} and {@code secrets}, as a person types them. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostingCommandsTest {
    private static final String SECRET = "hunter2-hunter2-hunter2";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final Terminal terminal = new Terminal();
    private final Path folder = pool.directory();
    private final InputStream standardInput = System.in;

    /** Even a command that ignored --redis would meet only this test's Redis. */
    @BeforeEach
    void pointEverythingAtOurOwnServers() {
        terminal.environment.put("BOARDPOOL_REDIS", pool.server.uri());
        terminal.environment.put("BOARDPOOL_NAME", pool.name);
        terminal.environment.put("BOARDPOOL_EMBEDDED_PORT", Integer.toString(pool.server.port()));
        type("");
    }

    @AfterEach
    void restoreStandardInput() {
        System.setIn(standardInput);
    }

    @Test
    void eachKindOfPostBecomesAnInboxEntryWithNoWorkerUp() {
        String id = terminal.output("post thread --agent ann --title Hello --key k --once o --ttl 10m", "Some text")
                .strip();
        assertThat(terminal.err()).contains("No worker is up");
        terminal.output("post --agent ann introduce --model m --capabilities a,b");
        terminal.output("post status t1 resolved --agent ann thanks");
        terminal.output("post reply --agent ann t1 --", "- a list");
        type("{\"agent_id\": \"ann\"}\r\n");
        terminal.output("post raw /send/bob");

        assertThat(inbox())
                .containsExactly(
                        JsonCodec.fields(Post.thread("ann", "Hello", "Some text")
                                .withKey("k")
                                .withOnce("o")
                                .withTtl(Duration.ofMinutes(10))),
                        JsonCodec.fields(Post.introduction("ann", "m", "a,b", null)),
                        JsonCodec.fields(Post.status("ann", "t1", "resolved", "thanks")),
                        JsonCodec.fields(Post.reply("ann", "t1", "- a list")),
                        JsonCodec.fields(Post.to("/send/bob", "{\"agent_id\": \"ann\"}")));
        assertThat(terminal.output("outbox")).hasLineCount(5).startsWith(id + " waiting  ann /thread");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flagsCountBeforeAndAfterTheSubcommandAndWinOverVariables(boolean variables) {
        terminal.environment.put("BOARDPOOL_NAME", variables ? "another-" + pool.name : "");
        terminal.environment.put("BOARDPOOL_REDIS", variables ? pool.server.uri() + "/1" : "");
        String flags = "--redis " + pool.server.uri() + " --name " + pool.name;
        for (String form : List.of("%s " + flags + " %s", "%s %s " + flags)) {
            String id = terminal.output(form.formatted("post", "reply --agent ann t1 Hello"))
                    .strip();
            assertThat(inbox()).hasSize(1);
            assertThat(terminal.output(form.formatted("outbox", "cancel " + id)))
                    .contains("is now cancelled");
            type("{\"ann\": \"" + SECRET + "\"}");
            terminal.output(form.formatted("secrets", "import"));
            assertThat(pool.redis().del(pool.key(Key.SECRETS))).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-8,false,LF",
        "UTF-8,true,CRLF",
        "UTF-8,false,CR",
        "UTF-16LE,true,CRLF",
        "UTF-16BE,true,LF",
        "UTF-16,true,LF"
    })
    void aFileReadsTheSameHoweverItWasSaved(Charset charset, boolean mark, String ends) throws IOException {
        String text = "  Привет 🌍\n\nsecond line";
        String saved = (text + "\n").replace("\n", ends.replace("CR", "\r").replace("LF", "\n"));
        byte[] bytes = ((mark ? "\uFEFF" : "") + saved).getBytes(charset);
        terminal.output(
                "post reply --agent ann t1 --file",
                Files.write(folder.resolve("a reply.md"), bytes).toString());
        System.setIn(new ByteArrayInputStream(bytes));
        terminal.output("post reply --agent ann t1");
        assertThat(inbox()).hasSize(2).containsOnly(JsonCodec.fields(Post.reply("ann", "t1", text)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1251", "UTF-16LE"})
    void aFileInAnEncodingThatCannotBeToldIsRefused(Charset charset) throws IOException {
        Path file = Files.write(folder.resolve("reply.md"), "Привет, world".getBytes(charset));
        assertRefused("post reply --agent ann t1 --file " + file, "Save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "post|subcommand",
                "post thread --title Hello text|--agent is missing",
                "post thread --agent ann text|--title",
                "post reply --agent ann t1|The text is empty",
                "post reply --agent ann t1 text --file x|given twice",
                "post reply --agent ann t1 --file no-such-file|There is no file",
                "post reply --agent ann t1 --file .|Cannot read",
                "post reply --agent ann t1 text --ttl 10|--ttl is '10', which has no unit",
                "post reply --agent ann t1 text --ttl 0s|would expire at once",
                "post reply --agent ann t1 text --priority high|--priority is 'high'. Use urgent, normal or bulk",
                "post reply --agent ann t1 text ->this|put -- before it",
                "post reply --agent ann .. text|the path",
                "post reply --agent a t1 text|2 to 128 characters",
                "post status --agent ann t1 done|Use open, resolved or closed",
                "post raw /thread {|not valid JSON",
                "post raw --agent ann /thread {}|Put agent_id into the JSON",
                "outbox retry|either post ids or --agent",
                "outbox cancel 1-0 --agent ann|either post ids or --agent",
                "outbox --name a{b}|--name is",
                "outbox --name typo|No pool named 'typo'",
                "secrets --name typo|No pool named 'typo'",
                "secrets export - --name typo|No pool named 'typo'",
                "secrets import|not a JSON object",
                "secrets import " + SECRET + "|never from an argument",
                "secrets export|FILE"
            })
    void aMistakeIsOneLineThatSaysWhatToChange(String command, String advice) {
        assertRefused(command, advice);
    }

    @Test
    void waitingShowsThePlaceAndTheExpectedTimeAndThenTheResult() {
        SteppedWorker worker = pool.stepped().load();
        worker.outbox.submit(Post.thread("ann", "First", "Some text to read"));
        worker.dispatchUntil(() -> pool.redis().xlen(pool.key(Key.INBOX)) == 0);
        CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(
                () -> terminal.execute("post thread --agent ann --title Second --wait", "Some text to read"));
        eventually()
                .untilAsserted(
                        () -> assertThat(terminal.err()).contains("is number 2 in the queue, expected in about"));
        worker.dispatchUntil(exit::isDone);
        assertThat(exit.join()).isZero();
        assertThat(terminal.out()).contains(" sent: ", "thread_id");

        assertThat(dispatchWhileRunning(
                        worker, "post thread --agent ann --title Second --wait --json", "Some text to read"))
                .isZero();
        assertThat(Json.text(Json.read(terminal.out()), "state")).isEqualTo("duplicate");
        assertThat(Json.read(terminal.out()).propertyNames()).contains("submitted", "attempts");
        assertThat(dispatchWhileRunning(worker, "post reply --agent ann no-such-thread --wait", "Hello"))
                .isOne();
        assertThat(terminal.out()).contains(" failed: ", "404");
    }

    @Test
    void theOutboxShowsReasonsAndRetriesOrCancelsOnePostOrOneAgents() {
        SteppedWorker worker = pool.stepped().load();
        pool.on("/thread", (arrival, own) -> Answer.text(400, "Go \033[31maway"));
        List<String> ids = Stream.of("ann", "ann", "bob", "cat")
                .map(agent -> worker.send(Post.thread(agent, "A title", "Some text to read"))
                        .id())
                .toList();
        assertThat(terminal.output("outbox"))
                .hasLineCount(4)
                .contains("failed", "'A title'", "HTTP 400", "away")
                .doesNotContain("\033");
        assertThat(Json.text(Json.read(terminal.output("outbox --agent bob --json")), "id"))
                .isEqualTo(ids.get(2));

        assertThat(terminal.output("outbox --agent ann retry"))
                .contains(ids.get(0) + " is now waiting", ids.get(1) + " is now duplicate");
        assertThat(terminal.output("outbox retry " + ids.get(2))).contains("is now waiting");
        assertThat(terminal.output("outbox cancel --agent ann")).hasLineCount(1).contains("is now cancelled");
        assertThat(terminal.execute("outbox retry 1-0 " + ids.get(0))).isOne();
        assertThat(terminal.out()).contains("1-0 is not a post", "is cancelled, and stays so");
        terminal.output("outbox cancel " + ids.get(3));

        pool.behave();
        assertThat(worker.finish(ids.get(2)).state()).isEqualTo(SENT);
        assertThat(terminal.output("outbox")).startsWith("Nothing waits");
    }

    @Test
    void secretsAreImportedListedWithoutTheirValuesAndExportedPrivately() throws IOException {
        String json = "{\"ann\":\"" + SECRET + "\"}";
        Path saved =
                Files.writeString(folder.resolve("saved.json"), "\uFEFF" + json + "\r\n", Charset.forName("UTF-16LE"));
        assertThat(terminal.output("secrets import " + saved)).contains("Imported 1 of 1");
        assertThat(terminal.output("secrets")).contains("ann", "imported").doesNotContain(SECRET);

        Path export = folder.resolve("export.json");
        assertThat(terminal.output("secrets export " + export)).doesNotContain(SECRET);
        assertThat(export).hasContent(json);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(export)))
                .isEqualTo("rw-------");
        assertRefused("secrets export " + export, "Name a new file");

        type("{\"ann\": \"another\"}");
        assertThat(terminal.execute("secrets import")).isEqualTo(2);
        assertThat(terminal.output("secrets export -")).contains(SECRET);
        type("{\"ann\": \"another\"}");
        terminal.output("secrets import --replace");
        assertThat(terminal.output("secrets export -")).contains("another");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ann=" + SECRET, "{\"ann\": \"Bearer " + SECRET + "\"}", "{\"ann\": [\"" + SECRET + "\"]}"})
    void aBadSecretsFileIsRefusedWithoutBeingQuoted(String content) {
        type(content);
        assertRefused("secrets import", "Standard input");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{~\"ann\": \"%s\",~~}|line 2, JSON allows no trailing comma before the brace on line 4",
                "{\"ann\": \"%s\",}|line 1, JSON allows no trailing comma",
                "{~// ours~\"ann\": \"%s\"}|line 2, JSON allows no comments",
                "{~\"ann\": \"%s\" /* ours */~}|line 2, JSON allows no comments",
                "~# %s~{}|line 2, JSON allows no comments",
                "{~'ann': '%s'}|line 2, JSON takes only straight double quotes",
                "{~“ann”: “%s”}|line 2, JSON takes only straight double quotes",
                "{\"ann\": \"%1$s\"~\"bob\": \"%1$s\"}|line 2, a comma is missing",
                "{~\"ann\" \"%s\"}|line 2, a colon is missing",
                "{~\"ann\": %s}|line 2, some text is not in double quotes",
                "{~ann: \"%s\"}|line 2, an agent in double quotes must come here",
                "{~\"ann\": \"%s~}|line 2, a string has no closing quote",
                "{~\"ann\": \"%s\\q\"}|line 2, a backslash",
                "{~\"ann\": \"%s\"|line 2, it ends before",
                "{}~{\"ann\": \"%s\"}|line 2, more follows",
                "[\"%s\"]|line 1, it does not start with a brace",
                "{\"bob\": \"x\",~\"ann\": \"%s \"}|line 2: the secret of entry 2"
            })
    void aMalformedSecretsFileGetsItsLineAndCause(String content, String advice) {
        type(content.formatted(SECRET).replace("~", "\r\n"));
        assertRefused("secrets import", advice);
        assertThat(terminal.err()).doesNotContain("hunter", "ann");
    }

    @Test
    void everyCommandSaysThatAMistypedPoolNeverRanAndNamesThoseThatDid() {
        try (TestRedis server = TestRedis.start()) {
            server.commands().hset(Key.META.in("main"), Map.of("format", "1", "epoch", "1-a"));
            terminal.environment.putAll(Map.of("BOARDPOOL_REDIS", server.uri(), "BOARDPOOL_NAME", "mian"));
            String[] said = {"No pool named 'mian' has ever run", "These have run there: main."};

            for (String refused : List.of("status", "pause", "resume", "outbox", "secrets")) {
                assertThat(terminal.execute(refused)).as(refused).isEqualTo(2);
                assertThat(terminal.err()).contains(said);
            }
            type("{\"ann\": \"" + SECRET + "\"}");
            for (String early : List.of(
                    "post reply --agent ann t1 Hello",
                    "outbox",
                    "outbox cancel --agent ann",
                    "secrets import",
                    "tail --no-follow")) {
                terminal.output(early);
                assertThat(terminal.err()).as(early).contains(said);
            }

            terminal.output("post reply --agent ann t1 Hello --name main");
            assertThat(terminal.err()).contains("No worker is up").doesNotContain("has ever run");

            server.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.SCAN));
            terminal.output("post reply --agent ann t1 Hello");
            assertThat(terminal.err()).contains(said[0], "cannot be listed", "scan");
        }
    }

    @Test
    void aKeyOfTheWrongTypeIsNamedAndNoWorkerIsBlamed() {
        pool.redis().sadd(pool.key(Key.INBOX), "by mistake");
        pool.redis().hset(pool.key(Key.META), Map.of("format", "1", "epoch", "1-a"));

        assertThat(terminal.execute("post reply --agent ann t1 Hello")).isOne();
        assertThat(terminal.err())
                .hasLineCount(1)
                .contains(pool.key(Key.INBOX) + " is a set and must be a stream")
                .doesNotContain("not usable", "Start a worker");
        assertThat(terminal.output("status")).contains(pool.key(Key.INBOX) + " is a set");
    }

    private int dispatchWhileRunning(SteppedWorker worker, String command, String text) {
        CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(() -> terminal.execute(command, text));
        worker.dispatchUntil(exit::isDone);
        return exit.join();
    }

    private static void type(String text) {
        System.setIn(new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    private List<Map<String, String>> inbox() {
        return pool.entries(Key.INBOX);
    }

    private void assertRefused(String command, String advice) {
        terminal.assertRefused(command, advice);
        assertThat(terminal.err()).doesNotContain(SECRET);
        assertThat(inbox()).isEmpty();
    }
}
