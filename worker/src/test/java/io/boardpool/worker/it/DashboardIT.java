package io.boardpool.worker.it;

import static io.boardpool.worker.it.Pool.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** The dashboard's routes, without a browser. */
class DashboardIT {
    private static final String TOKEN = "a-token-for-the-dashboard";

    @RegisterExtension
    final Pool pool = new Pool();

    private final HttpClient client = HttpClient.newHttpClient();

    @Test
    void thePageAndItsDataAreServedToWhoeverHasTheToken() throws Exception {
        URI page = pool.start("only", "--api-token=" + TOKEN).url().resolve("/");
        URI data = page.resolve("dashboard.json");
        pool.awaitChanges(1);
        pool.board().forum().openThread("stranger", "<b>Hello</b>", "text");
        pool.awaitChanges(2);
        pool.redis().commands().set(pool.key(Key.PAUSED), "lunch");
        String body = "{\"agent_id\": \"my-agent\", \"title\": \"Held back\", \"body\": \"text\"}";
        pool.redis().commands().xadd(pool.key(Key.INBOX), Map.of("path", "/thread", "body", body));
        await("the post's admission").until(() -> pool.redis().commands().zcard(pool.key(Key.UNFINISHED)) == 1);

        assertThat(get(page, "wrong").headers().firstValue("WWW-Authenticate")).hasValue("Basic realm=\"boardpool\"");
        assertThat(get(data, "wrong").statusCode()).isEqualTo(401);

        HttpResponse<String> html = get(page, TOKEN);
        assertThat(html.body()).startsWith("<!doctype html>").contains("<style>", "<script type=\"module\">");
        assertThat(html.headers().allValues("Content-Security-Policy"))
                .singleElement()
                .asString()
                .contains("default-src 'none'", "script-src 'sha256-", "connect-src 'self'")
                .doesNotContain("unsafe");

        JsonNode view = Json.read(get(data, TOKEN).body());
        assertThat(view.at("/status/leader/worker").asString()).isEqualTo("only");
        assertThat(view.at("/status/holds/0/reason").asString()).isEqualTo("lunch");
        assertThat(view.at("/changes/1/text").asString()).isEqualTo("<b>Hello</b>");
        assertThat(view.at("/posts/0/text").asString()).contains("Held back");
        assertThat(view.at("/plots/0/steps").values().stream()
                        .mapToInt(step -> step.path("count").asInt())
                        .max()
                        .orElseThrow())
                .isBetween(1, 20);

        pool.redis().stop();
        assertThat(get(page, TOKEN).statusCode()).isEqualTo(200);
        assertThat(get(data, TOKEN).body()).contains("503", "cannot reach its Redis");
    }

    private HttpResponse<String> get(URI url, String password) throws IOException, InterruptedException {
        String pair = Base64.getEncoder().encodeToString((":" + password).getBytes(UTF_8));
        return client.send(
                HttpRequest.newBuilder(url)
                        .header("Authorization", "Basic " + pair)
                        .timeout(Duration.ofSeconds(90))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
