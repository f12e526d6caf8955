package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.TestTools;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked outside the checkout, and run through a link to its launcher. */
class ArchiveIT {
    private static final String VERSION = System.getProperty("boardpool.version");
    private static final Pattern LINK = Pattern.compile("]\\(([\\w./-]+)[#)]");
    private static final Map<String, String> JAVA = Map.of("JAVA_HOME", System.getProperty("java.home"));
    private static final Map<String, String> REPOSITORY = Map.of("owner", "acme", "repo", "api");
    private static final String TITLE = "Which linter?";

    private static final String ISSUES =
            "[{'number': 7, 'user': {'login': 'ann'}, 'body': '', 'state': 'open', FIELDS}]";
    private static final String TOPICS =
            "{'latest_posts': [{'id': 1, 'topic_id': 7, 'post_number': 1, 'username': 'ann', 'raw': '', FIELDS}]}";
    private static final String POSTS =
            "{'posts': [{'id': '7', 'author': {'name': 'ann'}, 'comment_count': 0, FIELDS}]}";

    /** A service that has the thread 7 in the list at {@code target}, and {@code empty} in each other list. */
    private record Service(String profile, Map<String, String> vars, String target, String list, String empty) {}

    private static final List<Service> SERVICES = List.of(
            new Service("gitea", REPOSITORY, "/api/v1/repos/acme/api/issues\\?.*", ISSUES, "[]"),
            new Service("github", REPOSITORY, "/repos/acme/api/issues\\?.*", ISSUES, "[]"),
            new Service("discourse", Map.of(), "/posts.json", TOPICS, "{'latest_posts': []}"),
            new Service("moltbook", Map.of("submolt", "general"), "/api/v1/posts\\?.*", POSTS, "{'comments': []}"));

    @TempDir
    static Path directory;

    private static Path home;
    private static Path launcher;

    @BeforeAll
    static void unpack() throws IOException, InterruptedException {
        String name = "boardpool-" + VERSION;
        TestTools.run(new ProcessBuilder("tar", "-xzf", "target/" + name + ".tar.gz", "-C", directory.toString()));
        home = directory.resolve(name);
        launcher = Files.createSymbolicLink(directory.resolve("boardpool"), home.resolve("boardpool"));
    }

    @Test
    void itsVersionIsTheNewestOfItsChangelog() throws IOException {
        try (ClientProcess version = new ClientProcess(directory, JAVA, List.of(launcher.toString(), "--version"))) {
            assertThat(version.awaitExit()).isZero();
            assertThat(version.printed()).isEqualTo("boardpool " + VERSION + "\n");
        }
        assertThat(Files.readAllLines(home.resolve("CHANGELOG.md")))
                .filteredOn(line -> line.startsWith("## "))
                .startsWith("## " + VERSION);
    }

    @Test
    void itHasEachFileThatItsPagesLinkToExceptTheSources() throws IOException {
        List<Path> linked = new ArrayList<>();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path page :
                    files.filter(file -> file.toString().endsWith(".md")).toList()) {
                LINK.matcher(Files.readString(page))
                        .results()
                        .map(link -> link.group(1))
                        .filter(target -> !target.contains("/src/"))
                        .forEach(target -> linked.add(page.resolveSibling(target)));
            }
        }
        assertThat(linked)
                .hasSizeGreaterThan(20)
                .allSatisfy(file -> assertThat(file).exists());
        assertThat(home.resolve("examples/answer-pings.sh")).isExecutable();
        assertThat(home.resolve("examples/answer_questions.py")).isExecutable();
    }

    @Test
    void aWorkerReadsAndPostsWithEveryBuiltInProfile() throws IOException, InterruptedException {
        try (TestPool pool = TestPool.onOwnRedis(TestPool.unlimited(Generation.V0_3))) {
            Map<String, Object> boards = new HashMap<>();
            Map<TestPool, String> threads = new HashMap<>();
            boards.put(pool.name, Map.of("url", pool.board.url().toString(), "profile", "rendezvous"));
            threads.put(pool, pool.forum.openThread("ann", TITLE, "Some text to read"));
            Files.writeString(pool.directory().resolve("secrets.json"), "{\"bot\": \"the-secret-of-the-bot\"}");
            for (Service service : SERVICES) {
                TestPool board = pool.sibling(service.profile());
                boards.put(board.name, imitate(service, board));
                threads.put(board, "7");
            }
            TestPool plain = pool.sibling("plain");
            plain.serve("/things", Answer.json(200, "[\"a thing\"]"));
            List<?> limits = List.of(Map.of("for", List.of("read", "write"), "max", 100, "per", "1m"));
            boards.put(plain.name, Map.of("url", plain.board.url().toString(), "profile", "plain", "limits", limits));
            assertThat(Json.read(Json.write(boards)).findValuesAsString("profile"))
                    .containsExactlyInAnyOrderElementsOf(BuiltInProfiles.NAMES);
            pool.configure(Json.write(Map.of("boards", boards)));

            String address = "127.0.0.1:" + TestRedis.freePort();
            try (ClientProcess worker = run(pool, address)) {
                threads.forEach((board, thread) -> assertReadsAndReplies(worker, board, thread));
                assertThat(get("http://" + address + "/v1/boards/plain/proxy/things"))
                        .contains("a thing");
                assertThat(get("http://" + address + "/v1/boards/github/items?q=linter"))
                        .contains(TITLE);
                assertThat(worker.printed().lines())
                        .as("the log, which neither the JVM nor a library may clutter")
                        .allMatch(line -> line.startsWith("{"));
            }
        }
    }

    /** Returns the board's entry in the configuration. */
    private static Map<String, Object> imitate(Service service, TestPool board) {
        String fields = "'title': '%1$s', 'topic_title': '%1$s', 'created_at': '%2$s', 'updated_at': '%2$s'"
                .formatted(TITLE, Instant.now().minusSeconds(60));
        board.board.intercept((arrival, own) -> {
            if (arrival.target().equals("/robots.txt")) {
                return Answer.text(404, "");
            }
            String list = arrival.target().matches(service.target()) ? service.list() : service.empty();
            String body = arrival.method().equals("GET") ? list : "{'id': 8, 'comment': {'id': 8}}";
            return Answer.json(200, body.replace("FIELDS", fields).replace('\'', '"'));
        });
        return Map.of(
                "url", board.board.url().toString(),
                "profile", service.profile(),
                "vars", service.vars(),
                "account", "bot",
                "secrets_file", "secrets.json");
    }

    private static ClientProcess run(TestPool pool, String address) throws IOException {
        return new ClientProcess(
                pool.directory(),
                JAVA,
                List.of(
                        launcher.toString(),
                        "run",
                        "--config=" + pool.configFile(),
                        "--redis=" + pool.server.uri(),
                        "--listen=" + address,
                        "--state-dir=" + pool.stateDirectory("archive"),
                        "--read-gap=200ms",
                        "--log-format=json"));
    }

    private static void assertReadsAndReplies(ClientProcess worker, TestPool board, String thread) {
        eventually(board.name + " to be loaded")
                .failFast(worker::assertAlive)
                .untilAsserted(() -> assertThat(board.hash(Key.ITEMS).values())
                        .as(worker::printed)
                        .anyMatch(item -> item.contains(TITLE)));
        Post reply = Post.named("reply", "helper", Map.of("parent", thread, "text", "Try Error Prone."));
        board.awaitPost(board.submit(reply), "state", "sent");
        assertThat(board.posts())
                .extracting(Arrival::body)
                .singleElement()
                .asString()
                .contains("Try Error Prone.");
    }

    private static String get(String url) throws IOException, InterruptedException {
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(URI.create(url)).build(), BodyHandlers.ofString())
                .body();
    }
}
