package io.boardpool.worker.run;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReloadTest extends BoardsTestBase {
    private final TestPool other = pool.sibling("other");

    @Test
    void aBoardThatIsTakenOutStopsAndGoesOnFromItsDataWhenItIsBack() {
        pool.configure(pool);
        RunningWorker worker = pool.startConfigured();
        pool.configure(pool, other);
        assertWorks(other, "After it was added");
        String epoch = other.epoch();
        CompletableFuture<HttpAnswer> waiting = worker.getLater("/v1/boards/other/changes?wait=60");
        eventually()
                .until(() -> worker.worker.boards().get(1).services().waiters().count() == 1);

        pool.configure(pool);
        eventually("the worker to leave").until(() -> pool.redis().zcard(other.key(Key.WORKERS)) == 0);
        eventually("the waiting caller's answer").until(waiting::isDone);
        String id = other.submit(Post.thread("ann", "Meanwhile", "It waits for a worker."));
        assertWorks(pool, "Beside the stopped one");
        assertThat(other.leader()).isEmpty();
        assertThat(other.arrivalsWith("Meanwhile")).isEmpty();

        pool.configure(pool, other);
        eventually().until(() -> other.postField(id, "state").equals("sent"));
        assertThat(other.epoch()).isEqualTo(epoch);
        assertThat(pool.number(Key.LEADER, "fence"))
                .as("the fence of the board that did not change")
                .isOne();
    }

    @Test
    void aStoppingWorkerWaitsAsLongAsItsTimeoutAllowsForThePostOfABoardThatWasTakenOut() {
        other.on("/thread", (arrival, board) -> {
            Thread.sleep(15_000);
            return board.get();
        });
        pool.configure(pool, other);
        RunningWorker worker = pool.startConfigured("--request-timeout=1m");
        String id = other.submit(Post.thread("ann", "Slow", "The board takes its time."));
        other.awaitPost(id, "state", "sending");
        pool.configure(pool);
        eventually().until(() -> worker.worker.boards().size() == 1);

        worker.close();

        assertThat(other.postField(id, "state")).isEqualTo("sent");
    }

    @Test
    void aLowerLimitCountsWhatWasSpentAndKeepsTheLeaderAndTheWaitingCallers() {
        pool.configure(main(""));
        RunningWorker worker = pool.startConfigured();
        assertWorks(pool, "Under the first limit");
        pool.startConfigured();
        CompletableFuture<HttpAnswer> waiting = worker.getLater("changes?wait=60");
        eventually()
                .until(() -> worker.worker.boards().get(0).services().waiters().count() == 1);

        pool.configure(main("post_limit: 2"));
        eventually("both workers' new limit")
                .until(() -> pool.hash(Key.WORKER_LIMITS).values().stream()
                        .allMatch(limits -> limits.startsWith("10000 2 ")));
        assertWorks(pool, "The last that fits");
        String id = pool.submit(Post.thread("bob", "One too many", "It has to wait."));

        eventually().until(() -> pool.field(Key.STATUS, "posts").startsWith("1 waiting (bob"));
        assertThat(pool.postField(id, "state")).isEqualTo("waiting");
        assertThat(pool.leader()).isEqualTo("w0");
        assertThat(waiting.join().body()).contains("The last that fits");
    }

    @Test
    void aCallerThatWaitsInTheProxyGoesOnUnderTheNewLimit() {
        pool.configure(main("get_limit: 5"));
        RunningWorker worker = pool.startConfigured("--max-wait=5m");
        pool.awaitChanges(1);
        CompletableFuture<HttpAnswer> waiting = worker.getLater("proxy/metrics");
        eventually().until(() -> pool.redis().zcard(pool.key(Key.READERS)) == 1);

        pool.configure(main("get_limit: 50"));

        assertThat(waiting.join().status()).isEqualTo(200);
        assertThat(pool.redis().zcard(pool.key(Key.BUDGET_GET)))
                .as("permits, none of which has come back")
                .isEqualTo(4);
    }

    @Test
    void aBadFileChangesNothingAndShowsInTheStatusUntilItIsMended() throws IOException {
        pool.configure(pool, other);
        pool.startConfigured();

        pool.configure(main("secrets_file: later.json"));
        eventually().until(() -> other.field(Key.STATUS, "warning").contains("later.json"));
        assertThat(other.field(Key.STATUS, "warning")).contains("w0 keeps its earlier settings", "line 2");
        assertWorks(other, "Under the earlier settings");

        Files.writeString(pool.directory().resolve("later.json"), "{\"bot\": \"first-secret\"}");
        eventually().until(() -> pool.field(Key.SECRETS, "bot").equals("first-secret"));
        eventually()
                .until(() -> pool.hash(Key.STATUS).containsKey("as_of")
                        && pool.field(Key.STATUS, "warning").isEmpty());
    }

    @Test
    void secretsAndTheTokenChangeAsKubernetesChangesThem() throws IOException {
        Path mount = Files.createDirectory(pool.directory().resolve("mount"));
        publish(mount, "first");
        for (String file : List.of("secrets.json", "token")) {
            Files.createSymbolicLink(mount.resolve(file), Path.of("..data", file));
        }
        pool.configure(main("secrets_file: mount/secrets.json"));
        RunningWorker worker = pool.startConfigured("--api-token-file=" + mount.resolve("token"));
        assertThat(pool.field(Key.SECRETS, "bot")).isEqualTo("first-secret");

        pool.awaitChanges(1);
        CompletableFuture<HttpAnswer> waiting =
                worker.getLater("changes?thread=none&wait=60", "X-Pool-Token", "first-token");
        eventually()
                .until(() -> worker.worker.boards().get(0).services().waiters().count() == 1);

        publish(mount, "other");

        waiting.join().problem(401);
        eventually().until(() -> pool.field(Key.SECRETS, "bot").equals("other-secret"));
        assertThat(worker.get("status", "X-Pool-Token", "other-token").status()).isEqualTo(200);
        assertThat(worker.get("status", "X-Pool-Token", "first-token").status()).isEqualTo(401);
    }

    @Test
    void aRenamedBoardWaitsOutItsOtherNamesRequestsAlsoWhenItIsRenamedBack() {
        pool.configure(pool);
        pool.startConfigured();
        pool.awaitChanges(1);
        int requests = pool.arrivals().size();

        pool.configure(main("").replace("main:", "other:"));

        eventually().until(() -> other.field(Key.STATUS, "holds").contains("quarantine"));
        assertThat(pool.arrivals()).hasSize(requests);

        pool.configure(pool);
        eventually().until(() -> pool.field(Key.STATUS, "holds").contains("under another name"));
    }

    private String main(String more) {
        return "boards:\n  main: {url: \"" + pool.board.url() + "\", " + more + "}\n";
    }

    /** Writes a new folder, and points the link {@code ..data} at it. */
    private static void publish(Path mount, String version) throws IOException {
        Path folder = Files.createDirectory(mount.resolve(".." + version));
        Files.writeString(folder.resolve("secrets.json"), "{\"bot\": \"" + version + "-secret\"}");
        Files.writeString(folder.resolve("token"), version + "-token");
        Path link = Files.createSymbolicLink(mount.resolve("..data_tmp"), folder.getFileName());
        Files.move(link, mount.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }
}
