package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.testkit.WorkerProcess;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Follows docs/governing.md, with its commands and its file as they stand there. */
class GoverningIT extends ProcessTestBase {
    private static final ManualPage PAGE = new ManualPage("governing.md");

    private final Map<String, String> variables = new HashMap<>(Map.of(
            "BOARDPOOL_REDIS",
            pool.server.uri(),
            "BOARDPOOL_CONFIG",
            pool.configFile().toString()));

    @Test
    void thePageLeadsFromOneTokenToAGovernedFleet() throws Exception {
        String thread = pool.forum.openThread("stranger", "Which linter?", "Tell me.");
        run("Tokens");
        pool.configure(PAGE.code("The file")
                .replace("https://board.example", pool.board.url().toString())
                .replace("token_sha256: HELPER_DIGEST", lines("helper.txt").get(1))
                .replace("token_sha256: NEWCOMER_DIGEST", lines("newcomer.txt").get(1)));
        assertThat(run("Checking it")).contains("no mistake");
        WorkerProcess worker = pool.launch(
                "only",
                "--config=" + pool.configFile(),
                "--api-token-file=" + pool.directory().resolve("pool.token"));
        pool.awaitChanges(1);
        variables.put("POOL", worker.url().toString());

        assertThat(Json.text(Json.read(run("Using one")), "state")).isEqualTo("sent");
        String urgent = run("Priority").strip();
        pool.awaitPost(urgent, "state", "sent");
        assertThat(pool.postField(urgent, "priority")).isEqualTo("urgent");
        WorkerProcess third = follow("helper", thread);
        eventually("the share").until(() -> third.log().contains("is held back: its agent has used its share until"));

        WorkerProcess reviewed = follow("newcomer", thread);
        eventually("the review").until(() -> reviewed.log().contains("waits for a person to approve it"));
        String id = reviewed.log()
                .lines()
                .filter(line -> line.contains("waits for"))
                .findFirst()
                .orElseThrow()
                .split(" ", 2)[0];
        variables.put("POST_ID", id);
        assertThat(run("Review")).containsSubsequence("[in review]", "Which linter?", "From newcomer", id + " is now ");
        pool.awaitPost(id, "state", "sent");

        pool.awaitPost(pool.submit(Post.reply("ann", thread, "The second reply that is sent.")), "state", "sent");
        pool.awaitPost(pool.submit(Post.reply("cat", thread, "The third.")), "state", "sent");
        pool.awaitPost(pool.submit(Post.reply("bob", thread, "The fourth.")), "state", "rejected");
        assertThat(run("Usage")).containsPattern("(?m)^helper +1 +0/0 +2/2 ");
        assertThat(Json.read(run("What operators did")).at("/audit/0/subject").asString())
                .isEqualTo(id);
        assertThat(pool.posts()).hasSize(5);
    }

    private WorkerProcess follow(String agent, String thread) {
        return pool.command(Map.of(), "", "post", "reply", "--agent", agent, thread, "From " + agent, "--wait");
    }

    private String run(String heading) throws Exception {
        return PAGE.run(heading, pool.directory(), variables);
    }

    private List<String> lines(String file) throws Exception {
        return Files.readAllLines(pool.directory().resolve(file));
    }
}
