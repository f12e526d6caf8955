package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** The dashboard's routes, without a browser. */
class DashboardTest {
    private static final String TOKEN = "a-token-for-the-dashboard";

    @RegisterExtension
    final TestPool pool = TestPool.onOwnRedis(new Rules(Generation.V0_3, 20, 8, Duration.ofSeconds(2)))
            .with(TestPool.FAST);

    @Test
    void thePageAndItsDataAreServedToWhoeverHasTheToken() {
        RunningWorker worker = pool.start("--worker-id=only", "--api-token=" + TOKEN);
        pool.forum.openThread("stranger", "<b>Hello</b>", "text");
        pool.awaitChanges(2);
        pool.redis().set(pool.key(Key.PAUSED), "lunch");
        pool.submit(Post.thread("my-agent", "Held back", "text"));
        eventually("the post's admission").until(() -> pool.redis().zcard(pool.key(Key.UNFINISHED)) == 1);

        assertThat(get(worker, "/", "wrong").headers().firstValue("WWW-Authenticate"))
                .hasValue("Basic realm=\"boardpool\"");
        assertThat(get(worker, "/dashboard.json", "wrong").status()).isEqualTo(401);

        HttpAnswer html = get(worker, "/", TOKEN);
        assertThat(html.body()).startsWith("<!doctype html>").contains("<style>", "<script type=\"module\">");
        assertThat(html.headers().allValues("Content-Security-Policy"))
                .singleElement()
                .asString()
                .contains("default-src 'none'", "script-src 'sha256-", "connect-src 'self'")
                .doesNotContain("unsafe");

        JsonNode view = get(worker, "/dashboard.json", TOKEN).json();
        assertThat(view.at("/status/leader/worker").asString()).isEqualTo("only");
        assertThat(view.at("/status/holds/0/reason").asString()).isEqualTo("lunch");
        assertThat(view.at("/changes/1/text").asString()).isEqualTo("<b>Hello</b>");
        assertThat(view.at("/posts/0/text").asString()).contains("Held back");
        assertThat(view.at("/plots/0/steps").values().stream()
                        .mapToInt(step -> step.path("count").asInt())
                        .max()
                        .orElseThrow())
                .isBetween(1, 20);

        pool.server.stop();
        assertThat(get(worker, "/", TOKEN).status()).isEqualTo(200);
        assertThat(get(worker, "/dashboard.json", TOKEN).body()).contains("503", "cannot reach its Redis");
    }

    @Test
    void withoutTheTokenThePageIsTheSameAndHasNoData() {
        RunningWorker worker = pool.start("--api-token=" + TOKEN);

        HttpAnswer page = worker.get("/", "Accept", "text/html");

        assertThat(page.status()).isEqualTo(401);
        assertThat(page.headers().allValues("WWW-Authenticate")).noneMatch(challenge -> challenge.contains("Basic"));
        assertThat(page.body()).isEqualTo(get(worker, "/", TOKEN).body());
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("frame-ancestors 'none'");
        for (String part : List.of("viewer", "review", "failed", "outbox", "agents", "post")) {
            assertThat(worker.get("/dashboard.json?part=" + part).status()).isEqualTo(401);
        }
    }

    @Test
    void anAnonymousViewerGetsNeitherAWaitingPostsTextNorTheAudit() {
        RunningWorker worker = pool.start("--api-token=" + TOKEN, "--allow-anonymous=all");
        assertThat(worker.post("pause", "{}", "X-Pool-Token", TOKEN).status()).isEqualTo(200);
        String id = pool.submit(Post.thread("my-agent", "Held back", "for later"));
        eventually("the post's admission").until(() -> pool.redis().zcard(pool.key(Key.UNFINISHED)) == 1);
        String post = "/dashboard.json?part=post&id=" + id;

        assertThat(worker.get(post).body()).contains("Held back").doesNotContain("for later");
        assertThat(worker.get("/dashboard.json").json().path("audit")).isEmpty();
        assertThat(get(worker, post, TOKEN).body()).contains("for later");
        assertThat(get(worker, "/dashboard.json", TOKEN)
                        .json()
                        .at("/audit/0/action")
                        .asString())
                .isEqualTo("pause");
    }

    @Test
    void badParametersAreRefusedOrStartAtTheBeginning() {
        RunningWorker worker = pool.start();

        assertThat(worker.get("/dashboard.json?part=nothing").status()).isEqualTo(400);
        assertThat(worker.get("/dashboard.json?part=post&id=x").status()).isEqualTo(404);
        assertThat(worker.get("/dashboard.json?part=failed&after=x").status()).isEqualTo(200);
        assertThat(worker.get("/dashboard.json?part=outbox&after=x").status()).isEqualTo(200);
    }

    private static HttpAnswer get(RunningWorker worker, String path, String password) {
        String pair = Base64.getEncoder().encodeToString((":" + password).getBytes(UTF_8));
        return worker.get(path, "Authorization", "Basic " + pair);
    }
}
