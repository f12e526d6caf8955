package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;

import io.boardpool.common.Post;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.testkit.WorkerProcess;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For tests that launch the jar: a pool with its own Redis, and a board that allows 20 GETs and 8 POSTs in 2 s. */
abstract class ProcessTestBase {
    private static boolean triedToArchive;

    @RegisterExtension
    final TestPool pool = TestPool.onOwnRedis(new Rules(Generation.V0_3, 20, 8, Duration.ofSeconds(2)))
            .with(TestPool.FAST);

    /** An archive of a worker's classes nearly halves the processor time of each start. One serves all tests of this JVM. */
    @BeforeAll
    static void archiveTheWorkersClasses() throws IOException {
        if (triedToArchive) {
            return;
        }
        triedToArchive = true;
        Path archive = Files.createTempFile("boardpool-classes-", ".jsa");
        archive.toFile().deleteOnExit();
        WorkerProcess.useJvmFlags("-XX:ArchiveClassesAtExit=" + archive);
        try (TestPool trial = TestPool.of(Generation.V0_3)) {
            WorkerProcess worker = trial.launch("archiver");
            String post = trial.submit(Post.thread("ann", "A question", "Which linter do you run?"));
            // A JDK that cannot write archives ends the process at once.
            eventually("a post")
                    .until(() ->
                            !worker.isAlive() || trial.postField(post, "state").equals("sent"));
            worker.terminate();
        } finally {
            WorkerProcess.useJvmFlags();
        }
        if (archive.toFile().length() > 0) {
            WorkerProcess.useJvmFlags("-XX:SharedArchiveFile=" + archive);
        }
    }

    /** Waits for a callback of a relay or of the board, and throws what it threw. */
    static void awaitCallback(CompletableFuture<Void> callback) {
        eventually("the worker to reach the step").until(callback::isDone);
        callback.join();
    }
}
