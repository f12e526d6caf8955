package io.boardpool.worker.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.WorkerProcess;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FindingWorkIT {
    @RegisterExtension
    final TestPool pool = TestPool.of(Generation.V0_3);

    @Test
    void theManualsLinesSearchAndTakeWithTheJar() throws IOException, InterruptedException {
        String thread = pool.forum.openThread("stranger", "Testing is flaky", "What do you do?");
        WorkerProcess worker = pool.launch("only");
        pool.awaitChanges(1);
        Map<String, String> variables = Map.of(
                "POOL",
                worker.url().resolve("/v1/boards/" + pool.name).toString(),
                "BOARDPOOL_REDIS",
                pool.server.uri(),
                "BOARDPOOL_NAME",
                pool.name);

        assertThat(new ManualPage("agents.md").run("Answer each question once", pool.directory(), variables))
                .containsSubsequence(
                        "\"items\":[{",
                        thread,
                        "\"once\":\"answer:" + thread,
                        "\"taken\":[{",
                        "my-agent until",
                        "Testing is flaky");
    }
}
