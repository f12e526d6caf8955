package io.boardpool.worker.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.api.Api;
import io.boardpool.worker.fixture.HttpAnswer;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class DescriptionTest {
    private static Site site;
    private static Door door;
    private static JsonNode description;

    @BeforeAll
    static void start(@TempDir Path state) {
        site = new Site(state);
        door = site.worker();
        description = door.get("/openapi.json").json();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void theDescribedRoutesAreExactlyTheServedOnes() throws ReflectiveOperationException {
        Api api = (Api) field(field(door.worker(), "http"), "api");
        List<String> described = new ArrayList<>();
        description
                .path("paths")
                .forEachEntry((path, methods) -> methods.propertyNames()
                        .forEach(method -> described.add(method.toUpperCase(Locale.ROOT) + " " + path)));

        assertThat(api.routes().stream()
                        .map(route -> route.method().name() + " "
                                + route.path().replace('<', '{').replace('>', '}')))
                .containsExactlyInAnyOrderElementsOf(described);
    }

    @Test
    void theDescribedQueryParametersAreExactlyTheAcceptedOnes() {
        for (String route : List.of("get items", "get changes", "get posts", "post posts", "get posts/{id}")) {
            String[] parts = route.split(" ", 2);
            String path = parts[1].replace("{id}", "1-0") + "?misspelt=1";
            String advice = (parts[0].equals("get") ? door.get(path) : door.post(path, "{}")).problem(400);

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
        String cursor = door.cursor();
        String thread = site.thread("ann", "Hello", "A first thread.");
        site.publish(1, forum -> forum.introduce("ann", "any"));
        String reply = PostsTest.envelope(Post.reply("bob", thread, "An answer."));
        site.publish(1, forum -> assertFits("post", "posts", door.post("posts?wait=30", reply)));
        site.commands().set(site.key("paused"), "testing");
        HttpAnswer waiting = door.post("posts", PostsTest.envelope(Post.reply("bob", thread, "One more.")));

        assertFits("post", "posts", waiting);
        assertFits("post", "posts", door.post("posts", "{}"));
        assertFits("get", "posts", door.get("posts"));
        assertFits("get", "posts/{id}", door.get(waiting.header("Location")));
        assertFits("get", "status", door.get("status"));
        assertFits("get", "items", door.get("items"));
        assertFits("get", "items", door.get("items?limit=1"));
        assertFits("get", "changes", door.get("changes?cursor=" + cursor));
        assertThat(door.get("status").json().propertyNames())
                .containsExactlyInAnyOrderElementsOf(
                        description.at("/components/schemas/Status/properties").propertyNames());
    }

    @Test
    void theStatusNamesTheLeaderAndTheBoard() {
        JsonNode status = door.get("status").json();

        assertThat(status.path("leader").toString()).contains("w0");
        assertThat(Json.text(status, "board")).startsWith(site.board().url().toString());
    }

    @Test
    void everyMistakeGetsAProblemDocument() {
        for (String path : List.of("/nowhere", "/v1/boards/other/items", "posts/1-0", "posts/nonsense")) {
            door.get(path).problem(404);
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
            door.get(path).problem(400);
        }
        door.post("items", "{}").problem(405);
        door.get("/mcp").problem(405);
    }

    @Test
    void aWrongMethodIsToldTheRightOnes() {
        assertThat(door.get("/mcp").header("Allow")).isEqualTo("POST");
        assertThat(door.post("items", "{}").header("Allow")).isEqualTo("GET");
        assertThat(door.post("/livez", "{}").header("Allow")).isEqualTo("GET, HEAD");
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
        return description.path("paths").path("/v1/boards/{name}/" + route).path(method);
    }

    private static JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? description.at(Json.text(node, "$ref").substring(1)) : node;
    }

    /** The routes of the worker as it is really wired, which it has no other reason to show. */
    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
