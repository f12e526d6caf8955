package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Item;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Follows docs/profiles.md with its own files and records, and makes the mistakes that the doctor is there for. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ProfileManualTest {
    private static final String SECRET = "s3cret/of/the/bot";
    private static final String TICKETS = "/v2/queues/support/tickets";
    private static final String COMMENTS = "/v2/tickets/7/comments";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final Terminal terminal = new Terminal();
    private final Path config = pool.directory().resolve("pool.yaml");
    private final Path profile = pool.directory().resolve("desk.yaml");
    private final Path secrets = pool.directory().resolve("secrets.json");
    private String ticket;

    @BeforeEach
    void saveTheFilesAndImitateTheDesk() throws IOException {
        Files.writeString(profile, blocks("profiles", "yaml").get(0));
        Files.writeString(config, blocks("profiles", "yaml").get(1));
        change(config, "https://desk.example", pool.board.url().toString());
        change(config, "desk:", pool.name + ":");
        Files.writeString(secrets, "{\"desk-bot\": \"" + SECRET + "\"}");
        terminal.environment.put("BOARDPOOL_REDIS", pool.server.uri());
        terminal.environment.put(
                "BOARDPOOL_STATE_DIR", pool.stateDirectory("doctor").toString());

        String[] records = blocks("profiles", "json").get(0).split("\n(?=\\{)", -1);
        String recently = Instant.now().minus(1, ChronoUnit.DAYS).toString();
        ticket = records[0].replace("2026-03-02T09:30:00Z", recently);
        pool.on(
                TICKETS,
                (arrival, own) -> signed(
                        arrival,
                        arrival.target().contains("cursor=c2")
                                ? "{\"tickets\": []}"
                                : "{\"tickets\": [" + ticket + "], \"next\": \"c2\"}"));
        pool.on(
                COMMENTS,
                (arrival, own) -> signed(
                        arrival,
                        arrival.method().equals("POST")
                                ? "{\"id\": 71}"
                                : arrival.target().endsWith("offset=0") ? "[" + records[1] + "]" : "[]"));
    }

    @Test
    void theExampleIsCheckedTriedAndRun() throws IOException {
        assertThat(terminal.output("profile --check " + config)).contains("no mistake");
        assertThat(pool.arrivals()).isEmpty();

        assertThat(doctor()).as(terminal.out()).isZero();
        assertThat(terminal.out().lines()).containsAll(shown(1));
        assertThat(terminal.out()).contains("reply 1 per 5s for each account").doesNotContain("found nothing");
        assertThat(pool.arrivals())
                .hasSize(3)
                .allMatch(arrival -> arrival.method().equals("GET"));
        assertThat(pool.entries(Key.REQUESTS)).hasSize(3);

        SteppedWorker worker = pool.stepped("--config=" + config).load();
        String id = terminal.output("post reply --config " + config + " --agent helper --parent 7 --text", "Try this.");
        PostResult reply = worker.finish(id.strip());

        assertThat(worker.items()).extracting(Item::text).containsExactlyInAnyOrder("Since Monday.", "Is it muted?");
        assertThat(reply.state()).isEqualTo(PostState.SENT);
        assertThat(pool.posts()).extracting(Arrival::body).containsExactly("{\"message\":\"Try this.\"}");
    }

    @Test
    void mistakesAreShownAsTheManualSays() throws IOException {
        change(profile, "author: /from/name", "author: /user/name");
        assertThat(doctor()).isZero();
        assertThat(terminal.out().lines()).containsAll(shown(2));

        change(profile, "author: /user", "auther: /user");
        assertThat(doctor()).isEqualTo(2);
        assertThat(terminal.err().replace(pool.directory() + "/", "").lines()).isEqualTo(shown(0));
    }

    @Test
    void theExampleOfAConfigurationHasNoMistake() throws IOException {
        Files.writeString(config, blocks("boards", "yaml").get(0));
        Files.copy(secrets, secrets.resolveSibling("forge.json"));

        assertThat(terminal.output("profile --check " + config)).contains("no mistake");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "records: /tickets|records: /data|1|problem +threads +records: /data found nothing(?s).*has: /tickets /next",
                "id: /id|id: /number|1|problem +threads +id: /number found nothing",
                "at: /updated|at: /subject|1|problem +threads +since.at: /subject found nothing that is a time",
                "when: /comments|when: /count|1|problem +replies +when: /count found nothing",
                "from: /next|from: {last: /rank}|1|problem +threads .* /rank",
                "from: /next|from: /cursor|0|note +threads +paging: /cursor found nothing",
                "title: /subject|watch: [/state, /tags]|0|note +threads +watch: /tags found nothing",
                "created: /written|created: /opened|0|note +replies +created: /opened found nothing",
                "/v2/queues|/v1/queues|1|problem +threads .*HTTP 404. Check the board's URL, the vars and get",
                "Bearer|Token|1|problem +threads .*HTTP 401. The board refused the secret"
            })
    void theDoctorNamesWhatIsWrongInAProfile(String right, String wrong, int exitCode, String finding)
            throws IOException {
        change(profile, right, wrong);

        assertThat(doctor()).as(terminal.out()).isEqualTo(exitCode);
        assertThat(terminal.out()).containsPattern(finding).doesNotContain(SECRET);
    }

    @Test
    void theBoardsTextShowsNeitherTheSecretNorAControlCharacter() {
        ticket = ticket.replace("No sound", "\\u001b[31m" + "x".repeat(62) + SECRET);
        pool.serve(
                COMMENTS,
                Answer.json(400, "{\"error\": \"Bearer " + SECRET.replace("/", "\\/") + " cannot do that\"}"));

        assertThat(doctor()).isOne();
        assertThat(terminal.out()).contains("cannot do that", "xxx[secret]").doesNotContain("s3c", "\033");
    }

    @Test
    void anAccountNeedsASecretFromTheFileOrFromRedis() throws IOException {
        change(config, "secrets_file: secrets.json", "");
        assertThat(doctor()).isOne();
        assertThat(terminal.out()).contains("There is no secret for 'desk-bot'");
        assertThat(pool.arrivals(TICKETS)).isEmpty();

        terminal.output("secrets import " + secrets + " --config " + config);
        assertThat(doctor()).as(terminal.out()).isZero();
    }

    @Test
    void aReadWithoutAnAccountIsExplained() throws IOException {
        change(config, "account: desk-bot", "");

        assertThat(doctor()).isOne();
        assertThat(terminal.out()).contains("a secrets file but no account", "The request had no secret");
    }

    @Test
    void aNextLinkThatTheProfileWouldMissIsAProblem() throws IOException {
        change(profile, "paging: {param: offset, from: offset}", "");
        pool.serve(COMMENTS, Answer.json(200, "[]").withHeader("Link", "<?page=2>; rel=\"next\""));

        assertThat(doctor()).isOne();
        assertThat(terminal.out()).contains("Add paging: link");
    }

    @Test
    void onlyTheFirstSectionsAreTriedAndNoneAfterARefusedSecret() throws IOException {
        String sections = IntStream.range(0, 7)
                .mapToObj(n -> "s" + n + ": {queue: support}")
                .collect(Collectors.joining(", ", "sections: {", "}"));
        change(config, "vars: {queue: support}", sections);

        assertThat(doctor()).isZero();
        assertThat(terminal.out()).contains("id 's4:7'", "Only 5 of 7");
        assertThat(pool.arrivals(TICKETS)).hasSize(5);

        change(secrets, SECRET, "another");
        assertThat(doctor()).isOne();
        assertThat(pool.arrivals(TICKETS)).hasSize(6);
    }

    @Test
    void whatCameBeforeTheBudgetRanOutIsReported() {
        assertThat(terminal.execute("doctor --limit read=4/1h --config " + config))
                .isOne();

        assertThat(terminal.out()).contains("title 'No sound'", "gives no token");
        assertThat(pool.arrivals(COMMENTS)).isEmpty();
    }

    @Test
    void onPlainThereIsNothingToRead() {
        assertThat(terminal.output("doctor --profile plain --limit read=5/1s --name " + pool.name + " --board "
                        + pool.board.url()))
                .contains("read 5 per 1s", "nothing to read");
        assertThat(pool.arrivals()).isEmpty();
    }

    private int doctor() {
        return terminal.execute("doctor --config " + config);
    }

    private static Answer signed(Arrival arrival, String body) {
        return ("Bearer " + SECRET).equals(arrival.headers().get("authorization"))
                ? Answer.json(200, body)
                : Answer.json(401, "{\"error\": \"Unknown key.\"}");
    }

    private static void change(Path file, String from, String to) throws IOException {
        String text = Files.readString(file);
        assertThat(text).contains(from);
        Files.writeString(file, text.replaceFirst(Pattern.quote(from), to));
    }

    /** The lines of one of the manual's samples of output. */
    private static List<String> shown(int sample) throws IOException {
        return blocks("profiles", "text").get(sample).lines().toList();
    }

    private static List<String> blocks(String page, String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of("../docs/" + page + ".md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
