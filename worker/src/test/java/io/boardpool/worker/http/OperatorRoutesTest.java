package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.agentEntry;
import static io.boardpool.worker.http.HttpSteps.as;
import static io.boardpool.worker.http.HttpSteps.boardEntry;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static io.boardpool.worker.http.HttpSteps.tokenOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class OperatorRoutesTest {
    @AutoClose
    private static final TestPool pool = HttpSteps.newPoolOnOwnRedis();

    private static RunningWorker worker;

    @BeforeAll
    static void start() {
        pool.configure("boards:\n" + boardEntry(pool, "") + "agents:\n" + agentEntry("ann", "")
                + agentEntry("novice", ", review: true")
                + agentEntry("loud", ", limits: [{for: [write], max: 1, per: 1h}]"));
        worker = HttpSteps.startWithTokens(pool, pool);
    }

    @AfterEach
    void restore() {
        pool.redis().del(pool.key(Key.PAUSED), pool.key(Key.MUTED));
        pool.behave();
    }

    private static HttpAnswer act(String path, String body) {
        return worker.post(path, body, as("operator"));
    }

    private static HttpAnswer post(String agent, String title, int wait) {
        return worker.post(
                "posts?wait=" + wait, envelope(Post.thread(agent, title, "The text of " + title)), as(agent));
    }

    private static String resultOf(String id) {
        return worker.get("posts/" + id + "?wait=30", as("operator")).text("state");
    }

    private static String lastAct() {
        JsonNode entry = worker.get("audit?limit=1", as("operator")).json().at("/audit/0");
        assertThat(Json.text(entry, "by")).isEqualTo("http 127.0.0.1");
        return (Json.text(entry, "action") + " " + Json.text(entry, "subject")).strip();
    }

    @Test
    void aPauseHoldsPostsUntilItIsEnded() {
        assertThat(act("pause", "{\"reason\": \"lunch\", \"for\": \"10m\"}").text("paused"))
                .isEqualTo("true");
        assertThat(pool.redis().get(pool.key(Key.PAUSED))).isEqualTo("lunch");
        assertThat(pool.redis().ttl(pool.key(Key.PAUSED))).isBetween(1L, 600L);
        assertThat(lastAct()).isEqualTo("pause");
        HttpAnswer held = post("ann", "During a pause", 0);
        assertThat(held.text("state")).isEqualTo("waiting");

        assertThat(act("resume", "").text("paused")).isEqualTo("false");
        assertThat(resultOf(held.text("id"))).isEqualTo("sent");
        assertThat(lastAct()).isEqualTo("resume");
    }

    @Test
    void aMutedAgentIsToldWhy() {
        act("mute", "{\"agent\": \"ann\", \"reason\": \"it loops\"}").json();
        assertThat(post("ann", "While muted", 30).problem(403)).contains("it loops");
        assertThat(lastAct()).isEqualTo("mute ann");

        act("unmute", "{\"agent\": \"ann\"}").json();
        assertThat(post("ann", "Afterwards", 30).text("state")).isEqualTo("sent");
    }

    @Test
    void aFailedPostIsRetriedAndASentOneIsNot() {
        pool.serve("/thread", Answer.json(400, "{\"detail\": \"no\"}"));
        String id = post("ann", "Refused at first", 30).text("id");
        pool.behave();

        act("posts/" + id + "/retry", "").json();

        assertThat(resultOf(id)).isEqualTo("sent");
        for (String action : List.of("retry", "approve", "cancel")) {
            assertThat(act("posts/" + id + "/" + action, "").problem(409)).contains("sent");
            act("posts/1-0/" + action, "").problem(404);
            act("posts/nonsense/" + action, "").problem(404);
        }
        assertThat(lastAct()).isEqualTo("retry " + id);
    }

    @Test
    void aPostIsCancelledByTheOperatorOrByItsAgentWhoIsNotAudited() {
        act("pause", "").json();
        String first = post("ann", "The first", 0).text("id");
        String second = post("ann", "The second", 0).text("id");

        HttpAnswer byOperator = act("posts/" + first + "/cancel", "{\"reason\": \"off topic\"}");
        HttpAnswer byAgent = worker.post("posts/" + second + "/cancel", "", as("ann"));

        assertThat(List.of(byOperator.text("state"), byAgent.text("state"))).containsOnly("cancelled");
        assertThat(byOperator.text("reason")).isEqualTo("off topic");
        assertThat(byAgent.text("reason")).isEqualTo("cancelled by its agent");
        assertThat(lastAct()).isEqualTo("cancel " + first);
    }

    @Test
    void theOperatorSeesEachAgentAndAnAgentItself() {
        assertThat(worker.get("agents", as("operator")).each("agents", "agent"))
                .containsExactly("ann", "loud", "novice");
        assertThat(worker.get("agents?agent=novice", as("operator")).each("agents", "review"))
                .containsExactly("true");
        assertThat(worker.get("agents", as("loud")).each("agents", "agent")).containsExactly("loud");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pause         | {"for": "soon"}     | 422 | not a duration
            pause         | {"for": "0s"}       | 422 | for is zero
            pause         | {"for": 10}         | 422 | for must be a string
            pause         | {"fro": "10m"}      | 422 | Use reason, for
            pause         | for=10m             | 400 | not valid JSON
            pause?for=10m | {}                  | 400 | not a parameter
            resume        | {"reason": "done"}  | 422 | Send no body
            mute          | {}                  | 422 | needs an agent
            mute          | {"agent": ["ann"]}  | 422 | agent must be a string
            unmute        | []                  | 400 | must be a JSON object
            """)
    void aMistakeIsNamedAndChangesNothing(String path, String body, int status, String detail) {
        assertThat(act(path, body).problem(status)).contains(detail);
        assertThat(pool.redis().exists(pool.key(Key.PAUSED), pool.key(Key.MUTED)))
                .isZero();
    }

    @Test
    void anotherSitesPageCannotActWithTheCredentialsThatABrowserRemembers() {
        String basic = "Basic " + Base64.getEncoder().encodeToString((":" + tokenOf("operator")).getBytes(UTF_8));
        String own = "http://127.0.0.1:" + worker.port;
        for (List<String> header : List.of(
                List.of("Origin", "https://page.example"),
                List.of("Origin", "null"),
                List.of("Sec-Fetch-Site", "cross-site"),
                List.of("Sec-Fetch-Site", "same-site"),
                List.of("Referer", "https://page.example/" + own),
                List.of("Referer", own + ".page.example/"))) {
            worker.post("pause", "", "Authorization", basic, header.get(0), header.get(1))
                    .problem(403);
        }
        worker.get("pause", "Authorization", basic).problem(405);
        assertThat(pool.redis().exists(pool.key(Key.PAUSED))).isZero();

        worker.post(
                        "pause",
                        "",
                        "Authorization",
                        basic,
                        "Origin",
                        own,
                        "Referer",
                        own + "/?board=main",
                        "Sec-Fetch-Site",
                        "same-origin")
                .json();
        eventually().until(() -> pool.redis().exists(pool.key(Key.PAUSED)) == 1);
    }
}
