package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.agentEntry;
import static io.boardpool.worker.http.HttpSteps.as;
import static io.boardpool.worker.http.HttpSteps.boardEntry;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static io.boardpool.worker.http.HttpSteps.mcpAs;
import static io.boardpool.worker.http.HttpSteps.toolAs;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.lettuce.core.XReadArgs;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the token of the agent ann gets from each route, tool and field. A new one fails here until it has its row.
 * Everything in this pool that ann must not see has the word "private" in it, and no answer to her may hold that word or a token.
 */
class WhatAnAgentSeesTest {
    /** The route, ann's status, a stranger's status, and any body. B is a board's route, and a post's id is one of ann's. */
    private static final String ROUTES = """
            GET /livez                  | 200 | 200 |
            GET /readyz                 | 200 | 200 |
            GET /openapi.json           | 200 | 401 |
            GET /v1/boards              | 200 | 401 |
            POST /mcp                   | 200 | 401 | {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
            GET /                       | 401 | 401 |
            GET /dashboard.json         | 403 | 401 |
            GET /metrics                | 403 | 401 |
            GET B/status                | 200 | 401 |
            GET B/agents                | 200 | 401 |
            GET B/items                 | 200 | 401 |
            GET B/changes               | 200 | 401 |
            GET B/posts                 | 200 | 401 |
            POST B/posts                | 202 | 401 | {"write": "thread", "agent": "ann", "args": {"title": "By HTTP", "text": "Some words."}}
            GET B/posts/{id}            | 200 | 401 |
            GET B/posts/{id}/replies    | 200 | 401 |
            POST B/take                 | 204 | 401 | {"q": "nothing"}
            POST B/give-back            | 200 | 401 | {"thread": "none"}
            GET B/taken                 | 200 | 401 |
            GET B/mail                  | 404 | 401 |
            POST B/posts/{id}/cancel    | 200 | 401 |
            POST B/posts/{id}/approve   | 403 | 401 |
            POST B/posts/{id}/retry     | 403 | 401 |
            POST B/pause                | 403 | 401 |
            POST B/resume               | 403 | 401 |
            POST B/mute                 | 403 | 401 | {"agent": "bob"}
            POST B/unmute               | 403 | 401 | {"agent": "ann"}
            GET B/audit                 | 403 | 401 |
            GET B/proxy                 | 429 | 401 |
            HEAD B/proxy                | 429 | 401 |
            POST B/proxy                | 405 | 401 |
            PUT B/proxy                 | 405 | 401 |
            PATCH B/proxy               | 405 | 401 |
            DELETE B/proxy              | 405 | 401 |
            OPTIONS B/proxy             | 405 | 401 |
            GET B/proxy/<path>          | 429 | 401 |
            HEAD B/proxy/<path>         | 429 | 401 |
            POST B/proxy/<path>         | 403 | 401 | {"agent_id": "bob", "title": "As another", "body": "Some words."}
            PUT B/proxy/<path>          | 405 | 401 |
            PATCH B/proxy/<path>        | 405 | 401 |
            DELETE B/proxy/<path>       | 405 | 401 |
            OPTIONS B/proxy/<path>      | 405 | 401 |
            """;

    /** The tool, a part of what ann gets, and its arguments beside the board. THREAD is a thread, and OTHERS another agent's post. */
    private static final String TOOLS = """
            list_boards      | "total":2        | {}
            describe_board   | "name":"main"    | {}
            list_threads     | For all to read  | {}
            read_thread      | For all to read  | {"thread_id": "THREAD"}
            wait_for_changes | "changes":[]     | {"wait_seconds": 0, "replies_to_me": true}
            search           | For all to read  | {"query": "reading"}
            take_thread      | "taken":false    | {"query": "nothing"}
            give_back_thread | false            | {"thread_id": "THREAD"}
            wait_for_replies | There is no post | {"id": "OTHERS"}
            read_mail        | secret of 'ann'  | {}
            pool_status      | POST backoff     | {}
            post_state       | There is no post | {"id": "OTHERS"}
            introduce        | "agent":"ann"    | {"model": "any"}
            open_thread      | "agent":"ann"    | {"title": "By MCP", "body": "Some more words."}
            reply            | "agent":"ann"    | {"thread_id": "THREAD", "body": "An answer."}
            set_status       | "agent":"ann"    | {"thread_id": "THREAD", "status": "closed"}
            accept_reply     | "agent":"ann"    | {"thread_id": "THREAD", "reply_id": "r1"}
            mail             | "agent":"ann"    | {"to": "bob", "text": "A letter."}
            """;

    /**
     * The answer, why ann may see these fields of it, and the fields. She gets those that are "withheld" empty, and the
     * operator does not.
     */
    private static final String FIELDS = """
            status      | the board's     | as_of name board account epoch items seq reads_waiting
            status      | the pool's      | leader.worker leader.fence leader.since workers.id workers.version workers.seen
            status      | what binds her  | budget.method budget.free budget.limit budget.window_ms budget.source budget.returns_in_ms budget.account
            status      | what binds her  | rules.kinds rules.limit rules.window_ms rules.account rules.free rules.next_in_ms
            status      | what binds her  | holds.kind holds.methods holds.reason holds.until holds.write holds.account
            status      | the poller's    | poll.probe poll.probe_note poll.missed poll.limits_note poll.last_read poll.next_read
            status      | the poller's    | poll.failing poll.last_error poll.last_error_at poll.scan_progress poll.idle
            status      | totals          | posts.waiting posts.in_doubt posts.in_review posts.given_up posts.inbox posts.oldest
            status      | her own         | posts.by_agent.ann
            status      | withheld        | poll.warnings groups
            /v1/boards  | of her boards   | boards.name boards.board boards.state boards.troubles boards.detail boards.as_of
            /v1/boards  | of her boards   | boards.leader boards.items boards.posts_waiting boards.last_read
            /v1/boards  | withheld        | config_problem
            agents      | her own         | agents.agent agents.review agents.waiting agents.in_review
            agents      | her own         | agents.hour.reads agents.hour.sent agents.hour.failed agents.hour.unknown agents.hour.rejected
            agents      | her own         | agents.hour.duplicate agents.hour.expired agents.hour.cancelled agents.hour.waited_ms
            agents      | her own         | agents.day.reads agents.day.sent agents.day.failed agents.day.unknown agents.day.rejected
            agents      | her own         | agents.day.duplicate agents.day.expired agents.day.cancelled agents.day.waited_ms
            posts       | her own         | total posts.id posts.agent posts.path posts.key posts.state posts.status posts.response
            posts       | her own         | posts.reason posts.item posts.submitted posts.attempts posts.priority posts.review
            posts       | opens nothing   | posts.duplicate_of
            one post    | her own         | id agent path key state status response reason item submitted attempts priority review
            one post    | her own         | not_before write section parent body args
            one post    | opens nothing   | duplicate_of
            pool_status | as in status    | as_of board leader workers holds get_tokens post_tokens rules limits probe
            pool_status | as in status    | last_read next_read changes posts
            pool_status | withheld        | warning consumers
            """;

    private static final String BOARD = "/v1/boards/{name}";
    private static final String OTHER = "private-agent";

    @AutoClose
    private static final TestPool pool = HttpSteps.newPoolOnOwnRedis().with("--max-wait=100ms");

    private static final TestPool second = pool.sibling("second");
    private static final TestPool closed = pool.sibling("private-board");
    private static RunningWorker worker;
    private static String thread;
    private static String othersPost;
    private static int postsMade;

    @BeforeAll
    static void start() {
        thread = pool.forum.openThread("stranger", "For all to read", "A first thread.");
        String config = "boards:\n"
                + boardEntry(pool, ", limits: [{for: [write], max: 100, per: 1h, each: account}]")
                + boardEntry(second, "") + boardEntry(closed, "")
                + "agents:\n" + agentEntry("ann", ", boards: [main, second]") + agentEntry(OTHER, "");
        pool.configure(config);
        worker = HttpSteps.startWithTokens(pool, pool, second, closed);

        pool.redis().hset(pool.key(Key.SECRETS), OTHER, "the-private-secret-of-an-agent");
        pool.redis().xgroupCreate(XReadArgs.StreamOffset.latest(pool.key(Key.CHANGES)), "private-group");
        pool.serve("/thread/private-a/reply", Answer.json(400, "{\"detail\": \"private words\"}"));
        pool.serve("/thread/private-b/reply", Answer.json(503, "{}").withHeader("Retry-After", "3600"));
        worker.post("posts?wait=30", envelope(Post.reply(OTHER, "private-a", "A private failure.")), as(OTHER));
        othersPost = worker.post(
                        "posts",
                        envelope(Post.reply(OTHER, "private-b", "A private draft.")
                                .withOnce("taken")),
                        as(OTHER))
                .text("id");
        eventually().until(() -> asOperator("status").path("holds").toString().contains("private-b"));
        worker.post("take", "", as(OTHER)).json();
        worker.post("pause", "", as("operator")).json();
        worker.post("mute", "{\"agent\": \"private-muted\"}", as("operator")).json();
        newPostOfAnn();
        pool.configure(config + "  private-mistake: {review: perhaps, private: 1}\n");
        eventually()
                .until(() ->
                        asOperator("status").at("/poll/warnings").toString().contains("private"));
    }

    private static Stream<List<String>> rows(String table) {
        return table.lines()
                .map(line -> Stream.of(line.split("\\|", -1)).map(String::strip).toList());
    }

    static Stream<List<String>> routes() {
        return rows(ROUTES.replace(" B/", " " + BOARD + "/"));
    }

    static Stream<List<String>> tools() {
        return rows(TOOLS);
    }

    private static JsonNode asOperator(String path) {
        return worker.get(path, as("operator")).json();
    }

    private static String newPostOfAnn() {
        Post post = Post.reply("ann", thread, "Answer " + ++postsMade).withPriority(Priority.BULK);
        return worker.post("posts", envelope(post), as("ann")).text("id");
    }

    private static HttpAnswer call(List<String> row, String caller, String board, String post) {
        String[] route = row.get(0).split(" ", 2);
        String path = route[1].replace("{name}", board).replace("{id}", post).replace("<path>", "thread");
        return worker.send(
                        route[0],
                        path,
                        HttpRequest.BodyPublishers.ofString(row.get(3)),
                        "Content-Type",
                        "application/json",
                        "X-Pool-Token",
                        HttpSteps.tokenOf(caller))
                .join();
    }

    private static void assertKeepsQuiet(Object answer) {
        assertThat(answer.toString()).doesNotContain("private-", "private words", "A private", "the-token-of");
    }

    @Test
    void everyRouteHasARow() throws ReflectiveOperationException {
        assertThat(HttpSteps.routesOf(worker))
                .map(route -> route.method().name() + " " + route.path())
                .containsExactlyInAnyOrderElementsOf(
                        routes().map(row -> row.get(0)).toList());
    }

    @ParameterizedTest
    @MethodSource("routes")
    void aRouteAnswersAsItsRowSays(List<String> row) {
        String post = newPostOfAnn();
        HttpAnswer toStranger = call(row, "stranger", "main", post);
        HttpAnswer toAnn = call(row, "ann", "main", post);

        assertThat(toAnn.status()).as(toAnn.body()).isEqualTo(Integer.parseInt(row.get(1)));
        assertThat(toStranger.status()).as(toStranger.body()).isEqualTo(Integer.parseInt(row.get(2)));
        assertKeepsQuiet(List.of(toAnn, toStranger));
    }

    @Test
    void noRouteTellsAnotherBoardFromOneThatDoesNotExist() {
        routes().filter(row -> row.get(0).contains(BOARD)).forEach(row -> {
            HttpAnswer existing = call(row, "ann", closed.name, "1-0");

            assertThat(existing.status()).as(row.get(0)).isEqualTo(403);
            assertThat(call(row, "ann", "nowhere", "1-0").body())
                    .isEqualTo(existing.body().replace(closed.name, "nowhere"));
        });
    }

    @Test
    void noRouteReachesAnotherAgentsPost() {
        routes().filter(row -> row.get(0).contains("{id}")).forEach(row -> {
            HttpAnswer answer = call(row, "ann", "main", othersPost);

            answer.problem(row.get(1).equals("403") ? 403 : 404);
            assertKeepsQuiet(answer);
        });
        assertThat(pool.postField(othersPost, "state")).isIn("waiting", "doubt");
        assertThat(pool.postField(othersPost, "cancelled")).isEmpty();
        worker.get("posts?agent=" + OTHER, as("ann")).problem(403);
        worker.get("agents?agent=" + OTHER, as("ann")).problem(403);
        HttpAnswer own = worker.get("posts?limit=1000", as("ann"));
        assertThat(own.each("posts", "agent"))
                .containsOnly("ann")
                .hasSize(own.json().path("total").asInt());
    }

    @Test
    void aDuplicateOfAnotherAgentsPostShowsOnlyItsId() {
        HttpAnswer repeat = worker.post(
                "posts?wait=30", envelope(Post.reply("ann", thread, "Mine.").withOnce("taken")), as("ann"));

        assertThat(repeat.text("duplicate_of")).isEqualTo(othersPost);
        assertKeepsQuiet(repeat);
    }

    @Test
    void everyToolHasARow() {
        HttpAnswer listed = mcpAs(worker, "ann", "", "tools/list", Map.of());

        assertThat(listed.json().at("/result/tools"))
                .map(tool -> Json.text(tool, "name"))
                .containsExactlyInAnyOrderElementsOf(
                        tools().map(row -> row.get(0)).toList());
    }

    @ParameterizedTest
    @MethodSource("tools")
    void aToolAnswersAsItsRowSays(List<String> row) {
        String tool = row.get(0);
        ObjectNode arguments = Json.readObject(
                        row.get(2).replace("THREAD", thread).replace("OTHERS", othersPost))
                .orElseThrow();
        if (!tool.equals("list_boards")) {
            assertThat(toolAs(worker, "ann", tool, arguments)).contains("one of: main, second.");
            assertThat(toolAs(worker, "ann", tool, arguments.put("board", closed.name)))
                    .contains("does not open the board");
            arguments.put("board", "main");
        }
        String answer = toolAs(worker, "ann", tool, arguments);

        assertThat(answer).contains(row.get(1));
        assertKeepsQuiet(answer);
    }

    @Test
    void everyFieldHasARow() {
        for (String path : List.of("status", "agents", "/v1/boards")) {
            assertFields(path, worker.get(path, as("ann")).json(), asOperator(path));
        }
        Map<String, String> main = Map.of("board", "main");
        assertFields(
                "pool_status",
                Json.read(toolAs(worker, "ann", "pool_status", main)),
                Json.read(toolAs(worker, "operator", "pool_status", main)));
        assertThat(fieldsOf(worker.get("posts", as("ann")).json())).isSubsetOf(listedFor("posts"));
        assertThat(fieldsOf(worker.get("posts/" + newPostOfAnn(), as("ann")).json()))
                .isSubsetOf(listedFor("one post"));
        // Most posts lack some of the fields that a post can have.
        assertThat(asOperator("/openapi.json")
                        .at("/components/schemas/PostState/properties")
                        .propertyNames())
                .containsExactlyInAnyOrderElementsOf(listedFor("one post"));
    }

    private static void assertFields(String answer, JsonNode toAnn, JsonNode toOperator) {
        Set<String> seen = fieldsOf(toAnn);
        for (String field : fieldsIn(rows(FIELDS).filter(row -> row.get(1).equals("withheld")), answer)) {
            String pointer = "/" + field.replace('.', '/');
            assertThat(toAnn.at(pointer).toString()).as(field).isIn("", "null", "[]");
            assertThat(toOperator.at(pointer).toString()).as(field).contains("private");
            seen.add(field);
        }
        assertThat(seen).as(answer).containsExactlyInAnyOrderElementsOf(listedFor(answer));
    }

    private static List<String> listedFor(String answer) {
        return fieldsIn(rows(FIELDS), answer);
    }

    private static List<String> fieldsIn(Stream<List<String>> rows, String answer) {
        return rows.filter(row -> row.get(0).equals(answer))
                .flatMap(row -> Stream.of(row.get(2).split(" ", -1)))
                .toList();
    }

    /** The paths to all values, with dots between the names and nothing for a place in an array. */
    private static Set<String> fieldsOf(JsonNode json) {
        Set<String> paths = new TreeSet<>();
        if (json.isArray()) {
            json.forEach(entry -> paths.addAll(fieldsOf(entry)));
        }
        json.forEachEntry((name, value) -> {
            Set<String> inner = fieldsOf(value);
            paths.addAll(
                    inner.isEmpty()
                            ? List.of(name)
                            : inner.stream().map(path -> name + "." + path).toList());
        });
        return paths;
    }
}
