package io.boardpool.worker.compatibility;

import static io.boardpool.worker.compatibility.PoolAccess.API;
import static io.boardpool.worker.compatibility.PoolAccess.JSON;
import static io.boardpool.worker.compatibility.PoolAccess.PREFIX;

import io.lettuce.core.Range;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Lists what a release offers, one fact a line. Each fact stands by itself, so that an addition leaves the earlier lines
 * true. Text for people is left out.
 */
final class Surface {
    /** The lists, by the names of their files. */
    static final List<String> LISTS = List.of("commands", "java", "routes", "mcp", "answers", "metrics", "keys");

    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");
    private static final Set<String> LABELS_WITH_FIXED_VALUES = Set.of("kind", "method", "state");

    /** Whether a value goes into the pool or comes out of it. */
    private enum Flow {
        IN,
        OUT
    }

    private final PoolAccess pool;
    private final SortedSet<String> lines = new TreeSet<>();

    private Surface(PoolAccess pool) {
        this.pool = pool;
    }

    /** One of {@link #LISTS}, for a pool that has been through the whole {@link Scenario}. */
    static SortedSet<String> list(String name, PoolAccess pool) throws Exception {
        Surface surface = new Surface(pool);
        switch (name) {
            case "commands" -> surface.lines.addAll(CommandList.lines());
            case "java" -> surface.lines.addAll(SignatureList.lines());
            case "routes" -> surface.routes();
            case "mcp" -> surface.mcpTools();
            case "answers" -> surface.answers();
            case "metrics" -> surface.metrics();
            case "keys" -> surface.keys();
            default -> throw new IllegalArgumentException(name);
        }
        return surface.lines;
    }

    private void add(Object... words) {
        lines.add(String.join(" ", Stream.of(words).map(String::valueOf).toList()));
    }

    private void routes() {
        JsonNode description = pool.get("/openapi.json");
        description
                .path("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, operation) -> {
                    if (!operation.has("x-internal")) {
                        operation(method.toUpperCase(Locale.ROOT) + " " + path, operation, description);
                    }
                }));
        description
                .at("/components/schemas")
                .forEachEntry((name, schema) -> schema(name, schema, name.equals("Post") ? Flow.IN : Flow.OUT));
    }

    private void operation(String route, JsonNode operation, JsonNode description) {
        add(route);
        for (JsonNode given : operation.path("parameters")) {
            String reference = given.path("$ref").asString("");
            JsonNode parameter = reference.isEmpty() ? given : description.at(reference.substring(1));
            String name = String.join(
                    " ",
                    route,
                    parameter.path("in").asString(),
                    parameter.path("name").asString());
            field(name, parameter.path("schema"), parameter.path("required").asBoolean(false), Flow.IN);
        }
        for (JsonNode content : operation.at("/requestBody/content")) {
            schema(route + " body", content.path("schema"), Flow.IN);
        }
        for (Map.Entry<String, JsonNode> response : operation.path("responses").properties()) {
            String name = route + " " + response.getKey();
            response.getValue()
                    .path("content")
                    .forEachEntry((type, content) -> schema(name + " " + type, content.path("schema"), Flow.OUT));
        }
    }

    private void mcpTools() {
        String request = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/list\"}";
        JSON.readTree(PoolAccess.fetch(pool.workerUrl() + "/mcp?agent=ann", request))
                .at("/result/tools")
                .forEach(tool -> schema(tool.path("name").asString(), tool.path("inputSchema"), Flow.IN));
    }

    private void schema(String name, JsonNode schema, Flow flow) {
        for (String fact : List.of("type", "$ref", "default", "minimum", "maximum", "maxLength", "enum")) {
            JsonNode value = schema.path(fact);
            (value.isArray() ? value.valueStream() : Stream.of(value))
                    .filter(each -> !each.isMissingNode())
                    .forEach(each -> add(name, fact, each.asString("null")));
        }
        List<String> required =
                schema.path("required").valueStream().map(JsonNode::asString).toList();
        schema.path("properties")
                .forEachEntry((field, inner) -> field(name + "." + field, inner, required.contains(field), flow));
        if (schema.has("items")) {
            schema(name + "[]", schema.path("items"), flow);
        }
    }

    /** A caller relies on what it may leave out, and on what it always gets. The opposite changes break nobody. */
    private void field(String name, JsonNode schema, boolean required, Flow flow) {
        schema(name, schema, flow);
        if (flow == Flow.IN && !required) {
            add(name, "optional");
        } else if (flow == Flow.OUT && required) {
            add(name, "always");
        }
    }

    /** The fields that routes and commands really give, whatever the description says. */
    private void answers() {
        for (String route : List.of("/status", "/items", "/posts")) {
            fields("GET " + route + " ", pool.get(API + route));
        }
        for (String command : List.of("status --json", "outbox --json", "tail --no-follow --json")) {
            pool.run(command).lines().forEach(line -> fields(command + " ", JSON.readTree(line)));
        }
    }

    private void fields(String name, JsonNode value) {
        // The fields of an item's data are the board's.
        if (value.isValueNode() || name.endsWith(".data")) {
            add(name, value.getNodeType().name().toLowerCase(Locale.ROOT));
        } else if (value.isArray()) {
            value.forEach(entry -> fields(name + "[]", entry));
        } else {
            value.forEachEntry((field, inner) -> fields(name + "." + field, inner));
        }
    }

    private void metrics() {
        for (String line :
                PoolAccess.fetch(pool.workerUrl() + "/metrics", "").lines().toList()) {
            if (line.startsWith("# TYPE boardpool_")) {
                add(line.substring("# TYPE ".length()));
            } else if (line.startsWith("boardpool_")) {
                String metric = line.split("[{ ]", 2)[0];
                LABEL.matcher(line)
                        .results()
                        .forEach(label -> add(
                                metric,
                                "label",
                                label.group(LABELS_WITH_FIXED_VALUES.contains(label.group(1)) ? 0 : 1)));
            }
        }
    }

    private void keys() {
        RedisCommands<String, String> redis = pool.redis();
        for (String key : redis.keys("*")) {
            long lifetimeMs = redis.pttl(key);
            // A key that lives for seconds may be gone before a slow machine lists it.
            if (lifetimeMs != -1 && lifetimeMs < 30_000) {
                continue;
            }
            // The ids of posts and of threads differ in every run.
            String name = key.replaceFirst("^" + Pattern.quote(PREFIX), "")
                    .replaceFirst(":\\d+-\\d+$|(?<=^thread:posts):.*", ":ID");
            String type = redis.type(key);
            add(name, type);
            // The fields of the lock are its owners, and those of the items hold the board's ids.
            if (type.equals("hash") && !Set.of("lock", "items").contains(name)) {
                redis.hkeys(key).forEach(field -> add(name, "field", field));
            } else if (type.equals("stream")) {
                redis.xrange(key, Range.unbounded())
                        .forEach(entry -> entry.getBody().keySet().forEach(field -> add(name, "field", field)));
            }
        }
        redis.hvals(PREFIX + "items").forEach(item -> fields("items value ", JSON.readTree(item)));
    }
}
