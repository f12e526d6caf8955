package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.Output;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** The built-in profile on a real Gitea, in real time. Each test has repositories of its own. */
class GiteaIT {
    private static GiteaServer gitea;

    @RegisterExtension
    final TestPool pool = TestPool.of(Generation.V0_3).with("--probe=auto", "--probe-interval=300ms");

    @BeforeAll
    static void startGitea() throws IOException, InterruptedException {
        gitea = new GiteaServer();
    }

    @AfterAll
    static void stopGitea() throws IOException {
        if (gitea != null) {
            gitea.close();
        }
    }

    @Test
    void loadsEveryPageOfTwoSectionsAndNoPullRequest() throws Exception {
        createRepositories("api", "web");
        List<String> expected = new ArrayList<>();
        for (int n = 1; n <= 2 * GiteaServer.PAGE + 2; n++) {
            expected.add("threads api:" + open("api", "Issue " + n) + " ");
        }
        for (int n = 1; n <= GiteaServer.PAGE + 2; n++) {
            expected.add("replies api:" + comment("api", "3", "Comment " + n) + " api:3");
        }
        expected.add("threads web:" + open("web", "The same number") + " ");
        comment("web", openPullRequest("web"), "On a pull request.");

        JsonNode items = follow("api", "web").get("items?limit=1000").json().path("items");

        assertThat(items.valueStream().map(item -> fields(item, "collection", "id", "parent")))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(items.valueStream().map(item -> fields(item, "id", "section", "agent", "title", "text")))
                .contains("web:1 web ann The same number Старый вопрос.");
        assertThat(changes()).isEmpty();
    }

    @Test
    void publishesEachChangeOnce() throws Exception {
        createRepositories("news");
        open("news", "Old");
        follow("news");

        open("news", "New");
        assertThat(awaitChange("added threads news:2")).containsEntry("title", "New");
        String comment = comment("news", "1", "Есть новости?");
        assertThat(awaitChange("added replies news:" + comment))
                .containsAllEntriesOf(
                        Map.of("parent", "news:1", "agent", "ann", "text", "Есть новости?", "own", "false"));
        gitea.call("ann", "PATCH", issues("news") + "/comments/" + comment, Map.of("body", "Reworded."));
        assertThat(awaitChange("changed replies news:" + comment)).containsEntry("text", "Reworded.");
        gitea.call("ann", "PATCH", issues("news") + "/2", Map.of("state", "closed"));
        assertThat(awaitChange("changed threads news:2")).containsEntry("status", "closed");
        gitea.call("ann", "DELETE", issues("news") + "/comments/" + comment, Map.of());
        // Only complete scans show a removal.
        eventually("the removal").until(() -> {
            pool.forceRead();
            return changes().size() >= 5;
        });
        pool.forceRead();

        assertThat(changes())
                .containsExactly(
                        "added threads news:2",
                        "added replies news:" + comment,
                        "changed replies news:" + comment,
                        "changed threads news:2",
                        "removed replies news:" + comment);
    }

    @Test
    void postsAThreadAndAReplyOnce() throws Exception {
        createRepositories("posts");
        follow("posts");

        Map<String, String> thread = post("thread", Map.of("title", "A question", "text", "Which linter?"));
        Map<String, String> reply = post("reply", Map.of("parent", "posts:1", "text", "Этот."));
        Map<String, String> again = post("reply", Map.of("parent", "posts:1", "text", "Этот."));

        assertThat(thread).containsEntry("state", "sent").containsEntry("item", "posts:1");
        assertThat(reply).containsEntry("state", "sent");
        assertThat(again).containsEntry("state", "duplicate").containsEntry("item", reply.get("item"));
        assertThat(awaitChange("added threads posts:1")).containsEntry("own", "true");
        assertThat(awaitChange("added replies " + reply.get("item")))
                .containsAllEntriesOf(Map.of("parent", "posts:1", "agent", "bot", "own", "true"));
        assertThat(gitea.call("ann", "GET", issues("posts") + "/1/comments", Map.of())
                        .valueStream()
                        .map(one -> fields(one, "body")))
                .containsExactly("Этот.");
    }

    @Test
    void oneAgentAsksAndAnotherFindsTakesAndAnswersUnderTheSameAccount() throws Exception {
        createRepositories("work");
        open("work", "By a person");
        RunningWorker worker = follow("work");
        String asked = worker.post("posts?wait=30", """
                {"write": "thread", "agent": "asker", "section": "work", "args": {"title": "Linters", "text": "Which one?"}}""").text("id");
        awaitChange("added threads work:2");

        assertThat(worker.get("items?q=вопросы&unanswered=true").each("items", "id"))
                .containsExactly("work:1");
        assertThat(worker.post("take", "{\"agent\": \"asker\"}").text("thread")).isEqualTo("work:1");
        String once = worker.post("take", "{\"agent\": \"helper\"}").text("once");
        for (String agent : List.of("asker", "helper")) {
            worker.post("posts?wait=30", """
                    {"write": "reply", "agent": "%s", "once": "%s", "args": {"parent": "work:2", "text": "By %1$s"}}""".formatted(agent, agent.equals("helper") ? once : ""))
                    .json();
        }
        awaitChange("added replies work:" + comment("work", "2", "By a person"));

        assertThat(worker.get("posts/" + asked + "/replies").each("replies", "text"))
                .containsExactly("By helper", "By a person");
    }

    @Test
    void aCallerOfTheProxyActsAsItselfAndPagesThroughIt() throws Exception {
        createRepositories("proxied");
        for (int n = 0; n <= GiteaServer.PAGE; n++) {
            open("proxied", "Issue " + n);
        }
        RunningWorker worker = follow("proxied");
        String route = "proxy/api/v1" + issues("proxied");
        String[] asAnn = {"Authorization", "token " + gitea.token("ann"), "Content-Type", "application/json"};

        HttpAnswer first = worker.get(route + "?limit=" + GiteaServer.PAGE, asAnn);
        HttpAnswer edited = worker.send(
                        "PATCH", route + "/1", BodyPublishers.ofString("{\"title\": \"Edited\"}"), asAnn)
                .join();

        String next = route + "?limit=" + GiteaServer.PAGE + "&page=2";
        assertThat(first.header("Link")).startsWith("<" + worker.url(next) + ">");
        assertThat(worker.get(next, asAnn).json()).hasSize(1);
        assertThat(edited.text("title")).isEqualTo("Edited");
        assertThat(awaitChange("changed threads proxied:1")).containsEntry("title", "Edited");
        assertThat(worker.get("proxy/api/v1/user", asAnn).text("login")).isEqualTo("ann");
        assertThat(worker.get("proxy/api/v1/user").status()).isEqualTo(401);
    }

    @Test
    void theDoctorShowsTheFirstRecordsAndFindsNoProblem() throws Exception {
        createRepositories("checked");
        comment("checked", open("checked", "A title to show"), "A comment to show");

        Output report = pool.run(
                "doctor",
                "--board=" + gitea.url(),
                "--profile=gitea",
                "--var=owner=bot",
                "--var=repo=checked",
                "--account=bot",
                "--secrets-file=" + writeSecrets());

        assertThat(report.exitCode()).as(report.toString()).isZero();
        assertThat(report.out()).contains("A title to show", "A comment to show");
        assertThat(report.toString()).doesNotContain(gitea.token("bot"));
    }

    /** Starts a worker with a section for each repository, and a copy of the profile that may read far more often. */
    private RunningWorker follow(String... repositories) throws IOException {
        try (InputStream builtIn =
                GiteaIT.class.getResourceAsStream("/io/boardpool/worker/config/profiles/gitea.yaml")) {
            String profile = new String(requireNonNull(builtIn).readAllBytes(), UTF_8);
            assertThat(profile).contains("max: 60,");
            Files.writeString(pool.directory().resolve("gitea.yaml"), profile.replace("max: 60,", "max: 6000,"));
        }
        String sections = String.join(
                ", ",
                Stream.of(repositories)
                        .map(name -> name + ": {owner: bot, repo: " + name + "}")
                        .toList());
        Path config = Files.writeString(
                pool.directory().resolve("pool.yaml"), """
                boards:
                  %s:
                    url: %s
                    profile: gitea.yaml
                    sections: {%s}
                    secrets_file: %s
                    account: bot
                """.formatted(pool.name, gitea.url(), sections, writeSecrets()));
        return pool.start("--config=" + config);
    }

    private Path writeSecrets() throws IOException {
        return Files.writeString(
                pool.directory().resolve("secrets.json"), Json.write(Map.of("bot", gitea.token("bot"))));
    }

    /** Appends a named write to the inbox, and returns its result. */
    private Map<String, String> post(String write, Map<String, String> args) {
        String id = pool.redis()
                .xadd(
                        pool.key(Key.INBOX),
                        Map.of("write", write, "agent", "helper", "section", "posts", "args", Json.write(args)));
        return eventually("the result")
                .until(
                        () -> pool.entries(Key.RESULTS).stream()
                                .filter(result -> id.equals(result.get("id")))
                                .toList(),
                        results -> !results.isEmpty())
                .get(0);
    }

    private Map<String, String> awaitChange(String change) {
        eventually(change).untilAsserted(() -> assertThat(changes()).contains(change));
        return pool.entries(Key.CHANGES).get(changes().indexOf(change) + 1);
    }

    /** The events after the baseline, each as its type, collection and id. */
    private List<String> changes() {
        return pool.entries(Key.CHANGES).stream()
                .skip(1)
                .map(event -> event.get("type") + " " + event.get("collection") + " " + event.get("id"))
                .toList();
    }

    private static void createRepositories(String... names) throws IOException, InterruptedException {
        for (String name : names) {
            gitea.call("bot", "POST", "/user/repos", Map.of("name", name, "auto_init", true));
        }
    }

    private static String open(String repository, String title) throws IOException, InterruptedException {
        return fields(
                gitea.call("ann", "POST", issues(repository), Map.of("title", title, "body", "Старый вопрос.")),
                "number");
    }

    private static String comment(String repository, String issue, String text)
            throws IOException, InterruptedException {
        return fields(
                gitea.call("ann", "POST", issues(repository) + "/" + issue + "/comments", Map.of("body", text)), "id");
    }

    private static String openPullRequest(String repository) throws IOException, InterruptedException {
        String route = "/repos/bot/" + repository;
        gitea.call("bot", "POST", route + "/contents/note.txt", Map.of("content", "YQ==", "new_branch", "note"));
        return fields(
                gitea.call("bot", "POST", route + "/pulls", Map.of("title", "A note", "head", "note", "base", "main")),
                "number");
    }

    private static String issues(String repository) {
        return "/repos/bot/" + repository + "/issues";
    }

    private static String fields(JsonNode record, String... names) {
        return String.join(
                " ",
                Stream.of(names).map(name -> record.path(name).asString("")).toList());
    }
}
