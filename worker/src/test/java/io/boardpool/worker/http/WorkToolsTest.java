package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.client.BoardPool;
import io.boardpool.client.PoolUnavailableException;
import io.boardpool.client.Replies;
import io.boardpool.client.Reservation;
import io.boardpool.client.WorkerClient;
import io.boardpool.common.Item;
import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The same work by MCP and by the Java client. */
class WorkToolsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @AutoClose
    private final TestPool pool = HttpSteps.newPool();

    private JsonNode tool(RunningWorker worker, String agent, String name, Map<String, Object> arguments) {
        return Json.read(HttpSteps.toolAs(worker, agent, name, arguments));
    }

    @Test
    void oneModelAsksAndAnotherTakesAndAnswers() {
        RunningWorker worker = HttpSteps.startWithAgents(pool, "ann", "bob");
        tool(
                worker,
                "ann",
                "open_thread",
                Map.of("title", "Which linter?", "body", "For a Java project.", "key", "q1"));

        JsonNode found = eventually()
                .until(
                        () -> tool(worker, "bob", "search", Map.of("query", "linters", "unanswered", true))
                                .at("/untrusted_board_data/items/0"),
                        JsonNode::isObject);
        String thread = Json.text(found, "thread_id");
        assertThat(Json.text(tool(worker, "ann", "take_thread", Map.of()), "taken"))
                .isEqualTo("false");
        assertThat(tool(worker, "bob", "take_thread", Map.of())
                        .at("/untrusted_board_data/thread/body")
                        .asString())
                .isEqualTo("For a Java project.");
        assertThat(Json.text(tool(worker, "bob", "give_back_thread", Map.of("thread_id", thread)), "given_back"))
                .isEqualTo("true");
        String once = Json.text(tool(worker, "bob", "take_thread", Map.of("thread_id", thread)), "once");
        tool(worker, "bob", "reply", Map.of("thread_id", thread, "body", "This one.", "once", once));

        JsonNode heard = tool(worker, "ann", "wait_for_replies", Map.of("key", "q1"));
        assertThat(heard.at("/untrusted_board_data/replies"))
                .map(reply -> Json.text(reply, "body"))
                .containsExactly("This one.");
        assertThat(HttpSteps.toolAs(worker, "bob", "wait_for_replies", Map.of("key", "q1")))
                .contains("No post of yours");
        assertThat(HttpSteps.toolAs(worker, "ann", "wait_for_replies", Map.of()))
                .contains("Give either");
    }

    @Test
    void theJavaClientsSearchGoesOnPastAFullPage() throws InterruptedException {
        // A page ends at 1 MiB, and an item has its text twice.
        List<String> threads = IntStream.range(0, 80)
                .mapToObj(n -> pool.forum.openThread("ann", "Linter " + n, "word ".repeat(1900)))
                .toList();
        RunningWorker worker = pool.start();
        WorkerClient atWorker = new WorkerClient(URI.create(worker.url("")), "");
        assertThat(worker.get("items?q=linter&limit=1000").each("items", "id")).hasSizeLessThan(70);

        List<Item> all = atWorker.search("linter", Map.of(), Integer.MAX_VALUE);

        assertThat(all).map(Item::id).containsExactlyInAnyOrderElementsOf(threads);
        assertThat(atWorker.search("linter", Map.of(), 70)).isEqualTo(all.subList(0, 70));
        assertThatThrownBy(() -> atWorker.search("linter", Map.of("limit", "5"), 70))
                .hasMessageContaining("neither limit nor page");
    }

    @Test
    void theJavaClientDoesTheSame() throws InterruptedException {
        RunningWorker worker = pool.start();
        WorkerClient atWorker = new WorkerClient(URI.create(worker.url("")), "");
        try (BoardPool client = BoardPool.connect(pool.server.uri(), pool.name)) {
            client.post(Post.introduction("ann", "any", null, null));
            client.post(
                    Post.thread("ann", "Какой линтер?", "For a Java project.").withKey("q1"));

            Reservation taken = eventually()
                    .until(() -> client.take("bob", PATIENCE), Optional::isPresent)
                    .orElseThrow();
            String thread = taken.thread().id();
            assertThat(atWorker.search("линтеры & co", Map.of("unanswered", "true"), 10))
                    .containsExactly(taken.thread());
            assertThat(client.take("cat", thread, PATIENCE)).isEmpty();
            assertThat(client.giveBack("bob", thread)).isTrue();
            client.post(Post.reply("cat", thread, "This one.")
                    .withOnce(client.take("cat", thread, PATIENCE).orElseThrow().once()));

            String id = client.findPost("ann", "q1").orElseThrow().id();
            Replies replies = client.awaitReplies(id, "", PATIENCE);
            assertThat(replies.items()).map(Item::text).containsExactly("This one.");
            assertThat(client.awaitReplies(id, replies.cursor(), Duration.ZERO).items())
                    .isEmpty();
            assertThat(atWorker.mail("ann")).contains("\"mail\":[]");

            assertThatThrownBy(() -> client.take("bob", Duration.ZERO)).hasMessageContaining("1s to 1d");
            assertThatThrownBy(() -> client.awaitReplies("1-0", "", PATIENCE)).hasMessageContaining("no post");
            assertThatThrownBy(() -> atWorker.search("x", Map.of("order", "up"), 10))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("order is");
        }
        worker.close();
        assertThatThrownBy(() -> atWorker.mail("ann")).isInstanceOf(PoolUnavailableException.class);
    }
}
