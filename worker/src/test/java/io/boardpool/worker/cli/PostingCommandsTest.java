package io.boardpool.worker.cli;

import static io.boardpool.common.PostState.SENT;
import static io.boardpool.worker.TestWorker.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.TestWorker;
import io.boardpool.worker.post.Posting;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.protocol.CommandType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code post}, {@code outbox} and {@code secrets}, as a person types them. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostingCommandsTest {
    private static final String SECRET = "hunter2-hunter2-hunter2";

    @TempDir
    private Path folder;

    private final String uri = TestWorker.sharedRedis().uri();
    private final String name = "pool-" + UUID.randomUUID();
    private final Map<String, String> environment =
            new HashMap<>(Map.of("BOARDPOOL_REDIS", uri, "BOARDPOOL_NAME", name));
    private final InputStream standardInput = System.in;
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    /** Even a command that ignored --redis would meet only this test's Redis. */
    @BeforeEach
    void pointEverythingAtOurOwnServers() {
        environment.put(
                "BOARDPOOL_EMBEDDED_PORT",
                Integer.toString(TestWorker.sharedRedis().port()));
        type("");
    }

    @AfterEach
    void restoreStandardInput() {
        System.setIn(standardInput);
    }

    @Test
    void eachKindOfPostBecomesAnInboxEntryWithNoWorkerUp() {
        String id = output("post thread --agent ann --title Hello --key k --once o --ttl 10m", "Some text")
                .strip();
        assertThat(err.toString()).contains("No worker is up");
        output("post --agent ann introduce --model m --capabilities a,b");
        output("post status t1 resolved --agent ann thanks");
        output("post reply --agent ann t1 --", "- a list");
        type("{\"agent_id\": \"ann\"}\r\n");
        output("post raw /send/bob");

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
        assertThat(output("outbox")).hasLineCount(5).startsWith(id + " waiting  ann /thread");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flagsCountBeforeAndAfterTheSubcommandAndWinOverVariables(boolean variables) {
        environment.put("BOARDPOOL_NAME", variables ? "another-" + name : "");
        environment.put("BOARDPOOL_REDIS", variables ? uri + "/1" : "");
        String flags = "--redis " + uri + " --name " + name;
        for (String form : List.of("%s " + flags + " %s", "%s %s " + flags)) {
            String id =
                    output(form.formatted("post", "reply --agent ann t1 Hello")).strip();
            assertThat(inbox()).hasSize(1);
            assertThat(output(form.formatted("outbox", "cancel " + id))).contains("is now cancelled");
            type("{\"ann\": \"" + SECRET + "\"}");
            output(form.formatted("secrets", "import"));
            assertThat(TestWorker.sharedRedis().commands().del(Key.SECRETS.in(name)))
                    .isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({"UTF-8,false,LF", "UTF-8,true,CRLF", "UTF-8,false,CR", "UTF-16LE,true,CRLF", "UTF-16BE,true,LF"})
    void aFileReadsTheSameHoweverItWasSaved(Charset charset, boolean mark, String ends) throws IOException {
        String text = "  Привет 🌍\n\nsecond line";
        String saved = (text + "\n").replace("\n", ends.replace("CR", "\r").replace("LF", "\n"));
        byte[] bytes = ((mark ? "\uFEFF" : "") + saved).getBytes(charset);
        output(
                "post reply --agent ann t1 --file",
                Files.write(folder.resolve("a reply.md"), bytes).toString());
        System.setIn(new ByteArrayInputStream(bytes));
        output("post reply --agent ann t1");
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
        try (Posting pool = pool()) {
            pool.outbox.submit(Post.thread("ann", "First", "Some text to read"));
            pool.dispatchUntil(() -> pool.worker.commands().xlen(pool.key(Key.INBOX)) == 0);
            CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(
                    () -> execute("post thread --agent ann --title Second --wait", "Some text to read"));
            eventually()
                    .untilAsserted(
                            () -> assertThat(err.toString()).contains("is number 2 in the queue, expected in about"));
            pool.dispatchUntil(exit::isDone);
            assertThat(exit.join()).isZero();
            assertThat(out.toString()).contains(" sent: ", "thread_id");

            assertThat(await(pool, "post thread --agent ann --title Second --wait --json", "Some text to read"))
                    .isZero();
            assertThat(Json.text(Json.read(out.toString()), "state")).isEqualTo("duplicate");
            assertThat(Json.read(out.toString()).propertyNames()).contains("submitted", "attempts");
            assertThat(await(pool, "post reply --agent ann no-such-thread --wait", "Hello"))
                    .isOne();
            assertThat(out.toString()).contains(" failed: ", "404");
        }
    }

    @Test
    void theOutboxShowsReasonsAndRetriesOrCancelsOnePostOrOneAgents() {
        try (Posting pool = pool()) {
            pool.onPosts((arrival, own) -> Answer.text(400, "Go \033[31maway"));
            List<String> ids = Stream.of("ann", "ann", "bob", "cat")
                    .map(agent -> pool.send(Post.thread(agent, "A title", "Some text to read"))
                            .id())
                    .toList();
            assertThat(output("outbox"))
                    .hasLineCount(4)
                    .contains("failed", "'A title'", "HTTP 400", "away")
                    .doesNotContain("\033");
            assertThat(Json.text(Json.read(output("outbox --agent bob --json")), "id"))
                    .isEqualTo(ids.get(2));

            assertThat(output("outbox --agent ann retry"))
                    .contains(ids.get(0) + " is now waiting", ids.get(1) + " is now duplicate");
            assertThat(output("outbox retry " + ids.get(2))).contains("is now waiting");
            assertThat(output("outbox cancel --agent ann")).hasLineCount(1).contains("is now cancelled");
            assertThat(execute("outbox retry 1-0 " + ids.get(0))).isOne();
            assertThat(out.toString()).contains("1-0 is not a post", "is cancelled, and stays so");
            output("outbox cancel " + ids.get(3));

            pool.behave();
            assertThat(pool.finish(ids.get(2)).state()).isEqualTo(SENT);
            assertThat(output("outbox")).startsWith("Nothing waits");
        }
    }

    @Test
    void secretsAreImportedListedWithoutTheirValuesAndExportedPrivately() throws IOException {
        String json = "{\"ann\":\"" + SECRET + "\"}";
        Path saved =
                Files.writeString(folder.resolve("saved.json"), "\uFEFF" + json + "\r\n", Charset.forName("UTF-16LE"));
        assertThat(output("secrets import " + saved)).contains("Imported 1 of 1");
        assertThat(output("secrets")).contains("ann", "imported").doesNotContain(SECRET);

        Path export = folder.resolve("export.json");
        assertThat(output("secrets export " + export)).doesNotContain(SECRET);
        assertThat(export).hasContent(json);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(export)))
                .isEqualTo("rw-------");
        assertRefused("secrets export " + export, "Name a new file");

        type("{\"ann\": \"another\"}");
        assertThat(execute("secrets import")).isEqualTo(2);
        assertThat(output("secrets export -")).contains(SECRET);
        type("{\"ann\": \"another\"}");
        output("secrets import --replace");
        assertThat(output("secrets export -")).contains("another");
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
        assertThat(err.toString()).doesNotContain("hunter", "ann");
    }

    @Test
    void everyCommandSaysThatAMistypedPoolNeverRanAndNamesThoseThatDid() {
        try (TestRedis server = TestRedis.start()) {
            server.commands().hset(Key.META.in("main"), Map.of("format", "1", "epoch", "1-a"));
            environment.putAll(Map.of("BOARDPOOL_REDIS", server.uri(), "BOARDPOOL_NAME", "mian"));
            String[] said = {"No pool named 'mian' has ever run", "These have run there: main."};

            for (String refused : List.of("status", "pause", "resume", "outbox", "secrets")) {
                assertThat(execute(refused)).as(refused).isEqualTo(2);
                assertThat(err.toString()).contains(said);
            }
            type("{\"ann\": \"" + SECRET + "\"}");
            for (String early : List.of(
                    "post reply --agent ann t1 Hello",
                    "outbox",
                    "outbox cancel --agent ann",
                    "secrets import",
                    "tail --no-follow")) {
                output(early);
                assertThat(err.toString()).as(early).contains(said);
            }

            output("post reply --agent ann t1 Hello --name main");
            assertThat(err.toString()).contains("No worker is up").doesNotContain("has ever run");

            server.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.SCAN));
            output("post reply --agent ann t1 Hello");
            assertThat(err.toString()).contains(said[0], "cannot be listed", "scan");
        }
    }

    @Test
    void aKeyOfTheWrongTypeIsNamedAndNoWorkerIsBlamed() {
        TestWorker.sharedRedis().commands().sadd(Key.INBOX.in(name), "by mistake");
        TestWorker.sharedRedis().commands().hset(Key.META.in(name), Map.of("format", "1", "epoch", "1-a"));

        assertThat(execute("post reply --agent ann t1 Hello")).isOne();
        assertThat(err.toString())
                .hasLineCount(1)
                .contains(Key.INBOX.in(name) + " is a set and must be a stream")
                .doesNotContain("not usable", "Start a worker");
        assertThat(output("status")).contains(Key.INBOX.in(name) + " is a set");
    }

    private Posting pool() {
        Posting pool = new Posting(Generation.V0_3, folder);
        environment.put("BOARDPOOL_NAME", pool.worker.redis.name());
        return pool;
    }

    private int await(Posting pool, String command, String text) {
        CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(() -> execute(command, text));
        pool.dispatchUntil(exit::isDone);
        return exit.join();
    }

    private static void type(String text) {
        System.setIn(new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    private List<Map<String, String>> inbox() {
        return TestWorker.sharedRedis().commands().xrange(Key.INBOX.in(name), Range.unbounded()).stream()
                .map(StreamMessage::getBody)
                .toList();
    }

    /** {@code quoted} are further arguments, which may hold spaces. */
    private int execute(String command, String... quoted) {
        out.getBuffer().setLength(0);
        err.getBuffer().setLength(0);
        return Main.commands(environment)
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(Stream.of(command.split(" ", -1)), Stream.of(quoted))
                        .toArray(String[]::new));
    }

    private String output(String command, String... quoted) {
        assertThat(execute(command, quoted)).as(() -> command + ": " + err).isZero();
        return out.toString();
    }

    private void assertRefused(String command, String advice) {
        assertThat(execute(command)).isEqualTo(2);
        assertThat(err.toString())
                .hasLineCount(1)
                .startsWith("boardpool: ")
                .contains(advice)
                .doesNotContain(SECRET);
        assertThat(out.toString()).isEmpty();
        assertThat(inbox()).isEmpty();
    }
}
