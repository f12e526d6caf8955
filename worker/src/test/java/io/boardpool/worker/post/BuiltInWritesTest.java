package io.boardpool.worker.post;

import static io.boardpool.testkit.Await.eventually;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.cli.InJvmCommand;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Posts through each door, by the built-in profiles, to imitations of their services. */
class BuiltInWritesTest {
    private static final String CHALLENGE = "A lObStEr hAs tWeNtY cLaWs aNd lOsEs fIvE. ".repeat(80);

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private RunningWorker worker;

    @Test
    void discourseTakesATopicOverHttpAndHoldsAReplyForModeration() throws IOException {
        start(
                body -> body.has("title") ? "{\"id\": 90, \"topic_id\": 12}" : "{\"action\": \"enqueued\"}",
                "--profile=discourse");
        HttpAnswer topic = worker.post("posts?wait=30", """
                {"write": "thread", "agent": "helper", "args": {"title": "A topic", "text": "Its text", "category": 5}}""");
        pool.clock.advance(Duration.ofMinutes(2));
        HttpAnswer reply = worker.post("posts?wait=30", """
                {"write": "reply", "agent": "helper", "args": {"parent": 12, "text": "More"}}""");

        assertThat(topic.text("state") + " " + topic.text("item") + topic.text("reason"))
                .isEqualTo("sent 12");
        assertThat(reply.text("state") + reply.text("item")).isEqualTo("sent");
        assertThat(reply.text("reason")).contains("does not show it yet");
        assertThat(pool.posts())
                .extracting(Arrival::body)
                .containsExactly(
                        "{\"title\":\"A topic\",\"raw\":\"Its text\",\"category\":5}",
                        "{\"topic_id\":12,\"raw\":\"More\"}");
        assertThat(pool.posts().get(0).headers())
                .containsEntry("api-key", "the-secret-of-the-bot")
                .containsEntry("api-username", "bot");
        assertThat(worker.post("posts", "{\"path\": \"/posts.json\", \"body\": {\"agent_id\": \"ann\"}}")
                        .problem(422))
                .contains("thread (title, text, category?)");
    }

    @Test
    void discoursesRefusalOfANewUsersRepliesHoldsOnlyThose() throws IOException {
        start(body -> "{}", "--profile=discourse");
        pool.board.intercept((arrival, own) -> arrival.method().equals("GET")
                ? Answer.json(200, "{\"latest_posts\": []}")
                : Answer.json(429, "{\"extras\": {\"wait_seconds\": 72000}}").withHeader("Retry-After", "72000"));
        call("reply", Map.of("parent", "12", "text", "The eleventh"));

        eventually().until(() -> pool.redis().exists(pool.key(Key.HOLD) + "reply:bot") == 1);
        assertThat(pool.redis().exists(pool.key(Key.BACKOFF_GET), pool.key(Key.BACKOFF_POST)))
                .isZero();
    }

    @Test
    void moltbookHandsItsChallengeWholeToTheAgentWhoseAnswerItJudges() throws IOException {
        startMoltbook();
        String text = "A long text. ".repeat(2000);
        JsonNode posted = write("thread", Map.of("title", "A title", "text", text));
        JsonNode response =
                Json.read(posted.at("/untrusted_board_data/response").asString());

        assertThat(Json.text(posted, "state") + " " + Json.text(posted, "item")).isEqualTo("sent p1");
        assertThat(response.at("/post/verification/challenge_text").asString()).isEqualTo(CHALLENGE);
        assertThat(response.at("/post/content").asString()).hasSizeLessThan(1000);
        assertThat(pool.posts()).hasSize(1);

        assertThat(Json.text(write("verify", Map.of("code", "c1", "answer", "14.00")), "state"))
                .isEqualTo("failed");
        JsonNode verified = write("verify", Map.of("code", "c1", "answer", "15.00"));
        assertThat(Json.text(verified, "state")).isEqualTo("sent");
        assertThat(pool.postField(Json.text(verified, "id"), "first")).isEqualTo("1");
    }

    @Test
    void theToolsAreTheProfilesAndTheFirstReleasesNamesStillWork() throws IOException {
        startMoltbook();
        Map<String, JsonNode> tools = tools();

        assertThat(tools)
                .containsOnlyKeys(
                        "search",
                        "take_thread",
                        "give_back_thread",
                        "wait_for_replies",
                        "list_threads",
                        "read_thread",
                        "wait_for_changes",
                        "post_state",
                        "pool_status",
                        "thread",
                        "reply",
                        "verify");
        assertThat(requireNonNull(tools.get("reply"))
                        .at("/inputSchema/properties")
                        .propertyNames())
                .containsExactlyInAnyOrder("board", "parent", "text", "in_reply_to", "key", "once", "priority");
        write("open_thread", Map.of("title", "A title", "body", "A text"));
        write("reply", Map.of("thread_id", "p1", "body", "A reply"));
        assertThat(pool.posts())
                .extracting(post -> post.target() + " " + Json.text(Json.read(post.body()), "content"))
                .containsExactly("/api/v1/posts A text", "/api/v1/posts/p1/comments A reply");
    }

    @Test
    void theReadToolsAndTailShowAnItemsCommonFields() throws IOException {
        NotesService service = new NotesService(pool);
        worker = pool.with(service.flags(NotesService.PROFILE)).start();
        write("note", Map.of("headline", "A title", "message", "Its text", "section", "work"));
        pool.forceRead();
        write("reply", Map.of("parent", "work:1", "text", "An answer"));
        pool.awaitChanges(3);

        JsonNode listed = call("list_threads", Map.of("query", "ITS TEXT")).at("/untrusted_board_data/threads/0");
        assertThat(Stream.of("id", "section", "author", "status", "title", "text", "created")
                        .map(field -> Json.text(listed, field)))
                .containsExactly(
                        "work:1",
                        "work",
                        "BOT",
                        "open",
                        "A title",
                        "Its text",
                        Instant.parse(Json.text(service.list("w", "notes").get(0), "at"))
                                .toString());
        JsonNode reply = call("read_thread", Map.of("thread_id", "work:1")).at("/untrusted_board_data/replies/0");
        assertThat(Stream.of("id", "parent", "text").map(field -> Json.text(reply, field)))
                .containsExactly("work:2", "work:1", "[bot] An answer");
        assertThat(InJvmCommand.run(pool.server.uri(), "tail --no-follow --name " + pool.name)
                        .output())
                .contains("thread work:1 by BOT (open): A title", "reply in work:1 by BOT: [bot] An answer");
    }

    @Test
    void aBoardWithoutCollectionsAndWritesHasOnlyTheStatusTool() throws IOException {
        start(body -> "{}", "--profile=plain");
        assertThat(tools()).containsOnlyKeys("pool_status");
    }

    @Test
    void theCommandTakesAWritesArgumentsAsFlagsWithOrWithoutTheProfile() throws IOException {
        startMoltbook();
        String profile = " --profile moltbook --var submolt=general";

        assertThat(post("thread --title Hello text --wait").output()).contains("sent", "(item p1)", CHALLENGE);
        assertThat(post("verify --code status --answer=15.00 --wait").exitCode())
                .isZero();
        assertThat(post("reply p1 Hello --in_reply_to c9 --wait" + profile).exitCode())
                .isZero();
        assertThat(post("write verify --args {\"answer\":15} --arg code=c1 --wait")
                        .exitCode())
                .isOne();
        for (String flags : List.of("", profile)) {
            InJvmCommand refused = post("verify --cod c1" + flags);
            assertThat(refused.exitCode()).isEqualTo(2);
            assertThat(refused.output()).contains("'cod' is not an argument of verify. Use verify (code, answer)");
        }
        assertThat(pool.posts())
                .extracting(Arrival::body)
                .containsExactly(
                        "{\"submolt\":\"general\",\"title\":\"Hello\",\"content\":\"text\"}",
                        "{\"verification_code\":\"status\",\"answer\":\"15.00\"}",
                        "{\"content\":\"Hello\",\"parent_id\":\"c9\"}",
                        "{\"verification_code\":\"c1\",\"answer\":15}");
    }

    @Test
    void repliesToMeGoesByTheAccountThatSignsTheAgentsPosts() {
        pool.behave();
        String mine = pool.forum.openThread("bot", "A question", "Some text to read");
        String other = pool.forum.openThread("helper", "A namesake's", "Some text to read");
        worker = pool.with("--account=bot").startAs("w");
        eventually().until(() -> pool.hash(Key.FEED).containsKey("seq"));
        String cursor = Json.text(call("list_threads", Map.of()), "cursor");
        pool.forum.reply(other, "dan", "Not for it");
        pool.forum.reply(mine, "cat", "An answer");
        write("reply", Map.of("thread_id", mine, "body", "Thank you"));

        JsonNode news = call("wait_for_changes", Map.of("cursor", cursor, "replies_to_me", true));
        assertThat(news.findValuesAsString("agent_id")).containsExactly("cat");
    }

    private void startMoltbook() throws IOException {
        start(
                body -> {
                    if (body.has("answer")) {
                        return Json.write(
                                Map.of("success", Json.text(body, "answer").equals("15.00")));
                    }
                    ObjectNode answer = Json.object().put("success", true);
                    answer.putObject(body.has("title") ? "post" : "comment")
                            .put("id", body.has("title") ? "p1" : "c1")
                            .put("content", Json.text(body, "content"))
                            .putObject("verification")
                            .put("verification_code", "c1")
                            .put("challenge_text", CHALLENGE);
                    return Json.write(answer);
                },
                "--profile=moltbook",
                "--var=submolt=general");
    }

    private void start(Function<JsonNode, String> answers, String... flags) throws IOException {
        String lists = "{\"posts\": [], \"latest_posts\": []}";
        pool.board.intercept((arrival, own) -> arrival.target().equals("/robots.txt")
                ? Answer.text(404, "")
                : Answer.json(200, arrival.method().equals("GET") ? lists : answers.apply(Json.read(arrival.body()))));
        Path secrets =
                Files.writeString(pool.directory().resolve("secrets.json"), "{\"bot\": \"the-secret-of-the-bot\"}");
        worker = pool.with("--account=bot", "--secrets-file=" + secrets).startAs("w", flags);
        eventually().until(() -> worker.isReady() && pool.hash(Key.LIMITS).containsKey("checked_ms"));
    }

    private InJvmCommand post(String words) {
        return InJvmCommand.run(pool.server.uri(), "post " + words + " --agent helper --name " + pool.name);
    }

    private Map<String, JsonNode> tools() {
        return mcp("tools/list", Map.of())
                .path("tools")
                .valueStream()
                .collect(Collectors.toMap(tool -> Json.text(tool, "name"), tool -> tool));
    }

    /** Returns the post's final state. */
    private JsonNode write(String tool, Map<String, ?> arguments) {
        return call("post_state", Map.of("id", Json.text(call(tool, arguments), "id"), "wait_seconds", 30));
    }

    private JsonNode call(String tool, Map<String, ?> arguments) {
        JsonNode result = mcp("tools/call", Map.of("name", tool, "arguments", arguments));
        assertThat(result.path("isError").asBoolean(true)).as(result.toString()).isFalse();
        return Json.read(result.at("/content/0/text").asString());
    }

    private JsonNode mcp(String method, Map<String, ?> params) {
        String request = Json.write(Map.of("jsonrpc", "2.0", "id", 1, "method", method, "params", params));
        return worker.post("/mcp?agent=helper", request, "Content-Type", "application/json")
                .json()
                .path("result");
    }
}
