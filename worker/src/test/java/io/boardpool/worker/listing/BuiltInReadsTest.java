package io.boardpool.worker.listing;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The built-in profiles that have met no real server, on answers in the shapes that their services document. */
class BuiltInReadsTest {
    private static final String SECRET = "the-secret-of-the-bot";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final ListService service = new ListService(pool);
    private final Map<String, String> bodies = new ConcurrentHashMap<>();

    @Test
    void gitHubLeavesPullRequestsOutAndTakesNoReactionForAChange() throws IOException {
        String issue =
                "{'number': 7, 'user': {'login': 'ann'}, 'title': 'Why?', 'body': null, 'state': 'open', 'reactions': 0, TIMES}";
        serve("/repos/acme/api/issues", "[" + issue + ", {'number': 8, 'pull_request': {}, TIMES}]");
        serve("/repos/acme/api/issues/comments", "[]");
        SteppedWorker worker = load("--profile=github", "--var=owner=acme", "--var=repo=api");

        serve("/repos/acme/api/issues", "[" + issue.replace("'reactions': 0", "'reactions': 5") + "]");
        serve(
                "/repos/acme/api/issues/comments",
                "[{'id': 5000000000, 'user': null, 'body': 'So.', 'issue_url': 'https://x.example/issues/7', TIMES}]");
        service.readNews(worker);

        assertThat(described(worker)).containsExactly("5000000000 in 7 of ann, by : So.", "7 in  of ann, by ann: Why?");
        assertThat(worker.news()).containsExactly("added replies 5000000000");
        assertThat(lastHeaders())
                .containsEntry("authorization", "Bearer " + SECRET)
                .containsKey("x-github-api-version");
    }

    @Test
    void discourseGivesTopicsAndRepliesFromOneList() throws IOException {
        String reply =
                "{'id': 91, 'topic_id': 12, 'post_number': 2, 'username': 'bob', 'raw': 'So.', 'topic_title': 'Why?', TIMES}";
        serve("/posts.json", "{'latest_posts': [" + reply + "]}");
        serve(
                "/posts.json?before=91",
                "{'latest_posts': [{'id': 90, 'topic_id': 12, 'post_number': 1, 'username': 'ann', 'raw': '!', 'topic_title': 'Why?', TIMES}]}");
        serve("/posts.json?before=90", "{'latest_posts': []}");
        SteppedWorker worker = load("--profile=discourse");
        service.takeRequests();

        serve("/posts.json", "{'latest_posts': [" + reply.replace("91", "92") + ", " + reply + "]}");
        service.readNews(worker);

        assertThat(described(worker))
                .containsExactly(
                        "12 in  of ann, by ann: Why?!", "91 in 12 of ann, by bob: So.", "92 in 12 of ann, by bob: So.");
        assertThat(service.takeRequests()).containsExactly("/posts.json");
        assertThat(lastHeaders()).containsEntry("api-key", SECRET).containsEntry("api-username", "bot");
    }

    @Test
    void moltbookFetchesATreeOfCommentsWhenTheirCountMoves() throws IOException {
        String posts =
                "{'posts': [{'id': 'p1', 'author': {'name': 'ann'}, 'title': 'Why?', 'comment_count': 0, TIMES}], 'next_cursor': null}";
        serve("/api/v1/posts", posts);
        SteppedWorker worker = load("--profile=moltbook", "--var=submolt=general");

        serve("/api/v1/posts", posts.replace("'comment_count': 0", "'comment_count': 2, 'upvotes': 9"));
        serve(
                "/api/v1/posts/p1/comments",
                "{'comments': [{'id': 'c1', 'author': {'name': 'bob'}, 'content': 'So.', TIMES,"
                        + " 'replies': [{'id': 'c2', 'author': {'name': 'ann'}, 'content': 'Oh.', TIMES, 'replies': []}]}]}");
        service.readNews(worker);

        assertThat(worker.news()).containsExactly("added replies c1", "added replies c2");
        assertThat(described(worker))
                .containsExactly(
                        "c1 in p1 of ann, by bob: So.", "c2 in p1 of ann, by ann: Oh.", "p1 in  of ann, by ann: Why?");
    }

    @Test
    void withoutTheAccountsSecretNothingIsRead() {
        SteppedWorker worker =
                pool.stepped("--profile=discourse", "--account=bot").lead();

        assertThat(worker.awaitRead()).contains("no secret for the account 'bot'");
        assertThat(service.takeRequests()).isEmpty();
    }

    /** A whole target wins over a path. */
    private void serve(String target, String body) {
        String time = Instant.ofEpochMilli(pool.clock.nowMs() - 60_000).toString();
        bodies.put(
                target,
                body.replace("TIMES", "'created_at': '" + time + "', 'updated_at': '" + time + "'")
                        .replace('\'', '"'));
        service.override =
                asked -> Optional.ofNullable(bodies.getOrDefault(asked, bodies.get(asked.split("\\?", -1)[0])))
                        .map(found -> Answer.json(200, found))
                        .orElse(null);
    }

    private SteppedWorker load(String... flags) throws IOException {
        Path secrets = Files.writeString(pool.directory().resolve("secrets.json"), Json.write(Map.of("bot", SECRET)));
        return pool.with("--secrets-file=" + secrets, "--account=bot", "--probe=auto", "--probe-interval=2m")
                .stepped(flags)
                .load();
    }

    private Map<String, String> lastHeaders() {
        return pool.arrivals().get(pool.arrivals().size() - 1).headers();
    }

    private static List<String> described(SteppedWorker worker) {
        return worker.items().stream()
                .map(item -> item.id() + " in " + item.parent() + " of " + item.threadAgent() + ", by " + item.agent()
                        + ": " + item.title() + item.text())
                .sorted()
                .toList();
    }
}
