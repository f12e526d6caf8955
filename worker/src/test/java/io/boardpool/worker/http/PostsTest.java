package io.boardpool.worker.http;

import static io.boardpool.worker.http.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.worker.api.Requests;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.service.WaiterLimit;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

class PostsTest {
    private static Site site;
    private static Door door;

    @BeforeAll
    static void start(@TempDir Path state) {
        site = new Site(state);
        door = site.worker("--max-waiting-per-agent=1");
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @AfterEach
    void resume() {
        site.commands().del(site.key("paused"));
    }

    static String envelope(Post post) {
        ObjectNode json = Json.object();
        JsonCodec.fields(post).forEach(json::put);
        return Json.write(json.set("body", Json.read(post.body())));
    }

    private static String thread(String agent, String title) {
        return envelope(Post.thread(agent, title, "A text that is long enough."));
    }

    @Test
    void aRepeatedIdempotencyKeyPostsOnce() {
        HttpAnswer first = door.post("posts?wait=30", thread("keyed", "Héllo 🙂"), "Idempotency-Key", "k");
        HttpAnswer again = door.post("posts?wait=30", thread("keyed", "Héllo 🙂"), "Idempotency-Key", "k");

        assertThat(first.status()).isEqualTo(200);
        assertThat(first.text("state")).isEqualTo("sent");
        assertThat(again.text("duplicate_of")).isEqualTo(first.text("id"));
        assertThat(site.forum().threads())
                .filteredOn(it -> Json.text(it, "title").equals("Héllo 🙂"))
                .hasSize(1);
        assertThat(door.post("posts?wait=30", thread("keyed", "Another"), "Idempotency-Key", "k")
                        .problem(409))
                .contains(first.text("id"));
    }

    @Test
    void aWaitingPostIsListedAndCanBeFollowed() {
        site.commands().set(site.key("paused"), "testing");
        HttpAnswer taken = door.post("posts", thread("patient", "Later"));

        assertThat(taken.status()).isEqualTo(202);
        assertThat(door.get("posts?agent=patient").each("posts", "id")).containsExactly(taken.text("id"));
        assertThat(door.get("posts?agent=nobody").each("posts", "id")).isEmpty();
        HttpAnswer full = door.post("posts?wait=30", thread("patient", "Too many"));
        full.problem(429);
        assertThat(full.header("Retry-After")).isNotEmpty();

        resume();
        assertThat(door.get(taken.header("Location") + "?wait=30").text("state"))
                .isEqualTo("sent");
    }

    @Test
    void theBoardsRefusalIsAResult() {
        HttpAnswer answer = door.post("posts?wait=30", envelope(Post.reply("lost", "no-such-thread", "Hello?")));

        assertThat(answer.text("state")).isEqualTo("failed");
        assertThat(answer.text("status")).isEqualTo("404");
    }

    @Test
    void aSecretStaysOutOfTheAnswer() {
        HttpAnswer answer = door.post("posts?wait=30", envelope(Post.introduction("newcomer", "any", null, null)));

        assertThat(answer.body())
                .doesNotContain(site.forum().secretOf("newcomer").orElseThrow());
    }

    @Test
    void aMutedAgentIsForbidden() {
        site.commands().hset(site.key("muted"), "noisy", "posts in a loop");

        assertThat(door.post("posts?wait=30", thread("noisy", "Again")).problem(403))
                .contains("posts in a loop");
    }

    @Test
    void aMalformedPostIsRefusedAtOnce() {
        String body = "\"body\": {\"agent_id\": \"ann\"}";
        for (String notJson : List.of("", "{", "[]", "{} {}", "{\"path\": 1, \"path\": 2}")) {
            door.post("posts", notJson).problem(400);
        }
        for (String fields : List.of(
                body,
                "\"path\": \"/thread\"",
                "\"path\": \"/thread\", \"body\": {}",
                "\"path\": \"/thread\", \"body\": null",
                "\"path\": \"/thread/../x\", " + body,
                "\"path\": \"/thread\", \"onse\": \"x\", " + body,
                "\"path\": \"/thread\", \"ttl\": 60, " + body)) {
            door.post("posts", "{" + fields + "}").problem(422);
        }
        door.post("posts", "{\"path\": \"/thread\", \"key\": \"a\", " + body + "}", "Idempotency-Key", "b")
                .problem(422);
        door.send("POST", "posts", HttpRequest.BodyPublishers.ofByteArray(new byte[] {(byte) 0xFF}))
                .join()
                .problem(400);
    }

    @Test
    void aKeyOrOnceThatIsNoTextIsRefusedRatherThanIgnored() {
        for (String field : List.of("key", "once", "ttl")) {
            ObjectNode post = (ObjectNode) Json.read(thread("ann", "With " + field));
            post.putArray(field).add("x");
            assertThat(door.post("posts", Json.write(post)).problem(422)).contains(field);
        }
    }

    @Test
    void oversizedAndDeeplyNestedRequestsAreRefused() {
        byte[] large = new byte[Requests.LARGEST_BODY + 1];
        door.send("POST", "posts", HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large)))
                .join()
                .problem(413);
        door.post("posts", envelope(Post.thread("ann", "Long", "x".repeat(260 * 1024))))
                .problem(413);
        try (Line unsent = new Line(
                door.port(),
                "POST /v1/boards/main/posts HTTP/1.0\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n{")) {
            assertThat(unsent.status()).isEqualTo(413);
        }
        for (int depth : new int[] {40, 1000, 100_000}) {
            door.post("posts", "{\"body\":" + "[".repeat(depth) + "]".repeat(depth) + "}")
                    .problem(400);
        }
        door.get("status", "X-Padding", "x".repeat(20_000)).problem(431);
    }

    /** Fills the waiting room, and hangs up afterwards. */
    private static void whileFull(Runnable check) {
        String probe =
                "posts/" + door.post("posts?wait=30", thread("prober", "Probe")).text("id") + "?wait=1";
        List<Line> waiting = new ArrayList<>();
        try {
            for (int i = 0; i < WaiterLimit.MAX_WAITERS; i++) {
                waiting.add(door.open("changes?wait=60&agent=nobody", "Host: localhost"));
            }
            // The probe takes a seat for a moment, and so may have turned one of them away.
            eventually().until(() -> {
                waiting.add(door.open("changes?wait=60&agent=nobody", "Host: localhost"));
                return door.get(probe).status() == 503;
            });
            check.run();
        } finally {
            waiting.forEach(Line::close);
            eventually().until(() -> door.get(probe).status() == 200);
        }
    }

    @Test
    void oneWaitingCallerTooManyIsRefusedUntilOthersHangUp() {
        whileFull(() -> {
            HttpAnswer refused = door.get("changes?wait=30");
            assertThat(refused.problem(503)).contains("callers waiting");
            assertThat(refused.header("Retry-After")).isNotEmpty();
            assertThat(door.get("/readyz").status()).isEqualTo(200);
            assertThat(door.get("items").status()).isEqualTo(200);
        });
    }

    @Test
    void bodiesThatNeverArriveLeaveTheProbesAndReadsAThread() {
        String unfinished = "POST /v1/boards/main/posts HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{";
        List<Line> uploads = new ArrayList<>();
        try {
            // More than the server has threads.
            for (int i = 0; i < 600; i++) {
                uploads.add(new Line(door.port(), unfinished));
            }
            eventually().until(() -> {
                uploads.add(new Line(door.port(), unfinished));
                return door.post("posts", "{}").status() == 503;
            });
            assertThat(door.get("/livez").status()).isEqualTo(200);
            assertThat(door.get("items").status()).isEqualTo(200);
        } finally {
            uploads.forEach(Line::close);
        }
        eventually().until(() -> door.post("posts", "{}").status() == 422);
    }

    @Test
    void longPollsDoNotKeepOthersFromPosting() {
        whileFull(() -> {
            String id =
                    door.post("posts", thread("writer", "Through the crowd")).text("id");
            eventually().until(() -> door.get("posts/" + id).text("state").equals("sent"));
        });
    }
}
