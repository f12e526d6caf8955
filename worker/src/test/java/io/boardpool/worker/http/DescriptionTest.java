package io.boardpool.worker.http;

import static io.boardpool.worker.http.HttpSteps.cursorNow;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static io.boardpool.worker.http.HttpSteps.openThread;
import static io.boardpool.worker.http.HttpSteps.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class DescriptionTest {
    @AutoClose
    private static final TestPool pool = HttpSteps.newPool();

    private static final RunningWorker worker = pool.start();
    private static final JsonNode description = worker.get("/openapi.json").json();

    @Test
    void theDescribedRoutesAreExactlyTheServedOnes() throws ReflectiveOperationException {
        List<String> described = new ArrayList<>();
        description
                .path("paths")
                .forEachEntry((path, methods) -> methods.propertyNames()
                        .forEach(method -> described.add(method.toUpperCase(Locale.ROOT) + " " + path)));

        assertThat(HttpSteps.routesOf(worker).stream()
                        .map(route -> route.method().name() + " "
                                + route.path().replace('<', '{').replace('>', '}')))
                .containsExactlyInAnyOrderElementsOf(described);
    }

    @Test
    void theDescribedQueryParametersAreExactlyTheAcceptedOnes() {
        for (String route : List.of(
                "get items",
                "get changes",
                "get posts",
                "post posts",
                "get posts/{id}",
                "get agents",
                "get posts/{id}/replies",
                "get taken",
                "get mail")) {
            String[] parts = route.split(" ", 2);
            String path = parts[1].replace("{id}", "1-0") + "?misspelt=1";
            String advice = (parts[0].equals("get") ? worker.get(path) : worker.post(path, "{}")).problem(400);

            assertThat(operation(parts[0], parts[1])
                            .path("parameters")
                            .valueStream()
                            .map(DescriptionTest::resolve)
                            .filter(parameter -> Json.text(parameter, "in").equals("query"))
                            .map(parameter -> Json.text(parameter, "name")))
                    .as(route)
                    .containsExactlyInAnyOrder(
                            advice.replaceAll(".* Use |\\.$", "").split(", ", -1));
        }
    }

    @Test
    void realAnswersFitTheirSchemas() {
        String cursor = cursorNow(worker);
        String thread = openThread(pool, "ann", "Hello", "A first thread.");
        publish(pool, 1, forum -> forum.introduce("ann", "any"));
        assertFits("post", "take", worker.post("take", "{\"agent\": \"bob\"}"));
        assertFits("get", "taken", worker.get("taken"));
        assertFits("post", "give-back", worker.post("give-back", "{\"agent\": \"bob\", \"thread\": 1}"));
        String reply = envelope(Post.reply("bob", thread, "An answer."));
        publish(pool, 1, forum -> assertFits("post", "posts", worker.post("posts?wait=30", reply)));
        pool.redis().set(pool.key(Key.PAUSED), "testing");
        HttpAnswer waiting = worker.post("posts", envelope(Post.reply("bob", thread, "One more.")));

        assertFits("post", "posts", waiting);
        assertFits("post", "posts", worker.post("posts", "{}"));
        assertFits("get", "posts", worker.get("posts"));
        assertFits("get", "posts/{id}", worker.get(waiting.header("Location")));
        assertFits("get", "posts/{id}/replies", worker.get(waiting.header("Location") + "/replies"));
        assertFits("get", "agents", worker.get("agents"));
        assertFits("get", "status", worker.get("status"));
        assertFits("get", "/v1/boards", worker.get("/v1/boards"));
        assertFits("get", "items", worker.get("items"));
        assertFits("get", "items", worker.get("items?limit=1"));
        assertFits("get", "changes", worker.get("changes?cursor=" + cursor));
        assertThat(worker.get("status").json().propertyNames())
                .containsExactlyInAnyOrderElementsOf(
                        description.at("/components/schemas/Status/properties").propertyNames());
    }

    @Test
    void theAnswersToAnOperatorFitTheirSchemas() {
        try (TestPool own = HttpSteps.newPool()) {
            RunningWorker guarded = own.start("--api-token=" + HttpSteps.tokenOf("operator"));
            String[] token = HttpSteps.as("operator");
            assertFits("post", "pause", guarded.post("pause", "", token));
            String id = guarded.post("posts", envelope(Post.thread("ann", "Hello", "A first thread.")), token)
                    .text("id");

            assertFits("post", "posts/{id}/cancel", guarded.post("posts/" + id + "/cancel", "", token));
            assertFits("post", "mute", guarded.post("mute", "{\"agent\": \"ann\"}", token));
            assertFits("get", "agents", guarded.get("agents", token));
            assertFits("get", "audit", guarded.get("audit", token));
        }
    }

    @Test
    void theStatusNamesTheLeaderAndTheBoard() {
        JsonNode status = worker.get("status").json();

        assertThat(status.path("leader").toString()).contains("w0");
        assertThat(Json.text(status, "board")).startsWith(pool.board.url().toString());
    }

    @Test
    void everyMistakeGetsAProblemDocument() {
        for (String path : List.of("/nowhere", "/v1/boards/other/items", "posts/1-0", "posts/nonsense")) {
            worker.get(path).problem(404);
        }
        for (String path : List.of(
                "items?limit=0",
                "items?limit=1001",
                "items?page=x",
                "items?collection=x",
                "changes?cursor=x",
                "changes?wait=61",
                "changes?wait=-1",
                "changes?own=yes",
                "changes?type=x",
                "proxy/../items",
                "proxy/%2e%2e/items")) {
            worker.get(path).problem(400);
        }
        worker.post("items", "{}").problem(405);
        worker.get("/mcp").problem(405);
    }

    @Test
    void aWrongMethodIsToldTheRightOnes() {
        assertThat(worker.get("/mcp").header("Allow")).isEqualTo("POST");
        assertThat(worker.post("items", "{}").header("Allow")).isEqualTo("GET");
        assertThat(worker.post("/livez", "{}").header("Allow")).isEqualTo("GET, HEAD");
    }

    private static void assertFits(String method, String route, HttpAnswer answer) {
        JsonNode responses = operation(method, route).path("responses");
        JsonNode response = resolve(responses.path(answer.status() < 400 ? "" + answer.status() : "default"));
        JsonNode schema = response.path("content")
                .path(answer.header("Content-Type").replaceFirst(";.*", ""))
                .path("schema");
        assertThat(schema.isObject())
                .as("%s %s describes %s", method, route, answer)
                .isTrue();

        JsonNode whole = ((ObjectNode) schema.deepCopy()).set("components", description.path("components"));
        assertThat(SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                        .getSchema(whole)
                        .validate(Json.read(answer.body())))
                .as(answer.body())
                .isEmpty();
    }

    private static JsonNode operation(String method, String route) {
        return description
                .path("paths")
                .path(route.startsWith("/") ? route : "/v1/boards/{name}/" + route)
                .path(method);
    }

    private static JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? description.at(Json.text(node, "$ref").substring(1)) : node;
    }
}
