package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.local.redis.RedisInstall;
import io.boardpool.worker.cli.InJvmCommand;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.lettuce.core.XReadArgs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs every line of docs/runbook.md, as it stands there, through a shell and the real redis-cli. */
class RunbookTest {
    private static final Pattern SECTION = Pattern.compile("(?ms)^## ([^\n]+)\n(?:(?!^## ).)*?^```sh\n(.*?)^```");

    @RegisterExtension
    final TestPool pool = TestPool.onOwnRedis(new Rules(Generation.V0_3, 20, 8, Duration.ofSeconds(2)))
            .with(TestPool.FAST)
            .with("--probe=off", "--read-interval=1h");

    private final Map<String, String> sectionsToRun = new LinkedHashMap<>();

    @Test
    void everyLineDoesWhatItsHeadingSaysAndTheLimitHolds() throws Exception {
        SECTION.matcher(Files.readString(Path.of("../docs/runbook.md")))
                .results()
                .forEach(section -> sectionsToRun.put(section.group(1), section.group(2)));
        pool.configure("boards: {main: {url: \"%s\"}}\nagents: {eve: {review: true}}".formatted(pool.board.url()));
        RunningWorker first = pool.startConfigured();
        pool.startConfigured();
        pool.awaitChanges(1);

        pauseAndResume();
        forceARead();
        clearABackoff();
        mute();
        handOver();
        retry();
        removeAGroup(first);
        review();
        listTheTaken(first);
        run("Follow a board that has moved");
        assertThat(pool.hash(Key.META)).doesNotContainKey("board");

        assertThat(sectionsToRun).isEmpty();
    }

    private void pauseAndResume() throws Exception {
        run("Pause");
        String id = post("ann", "while paused");
        eventually("the status")
                .until(() -> status("holds").contains("being moved")
                        && status("posts").contains("ann 1"));
        assertThat(run("Who leads, why is nothing being sent, and when will it resume?"))
                .contains(pool.leader() + " since 20", "paused until an operator resumes: the board is being moved");
        assertThat(state(id)).isEqualTo("waiting");
        eventually("the board's line")
                .until(() -> String.valueOf(pool.redis().hget(Key.BOARDS.in(Key.POOL), "main"))
                        .contains("paused"));
        assertThat(run("List the boards")).contains("main", "leader=" + pool.leader() + " state=paused");
        run("Resume");
        awaitState(id, "sent");

        assertThat(InJvmCommand.run(pool.server.uri(), "pause for a test --for=1h")
                        .output())
                .contains("paused until 20", "for a test");
        assertThat(InJvmCommand.run(pool.server.uri(), "resume").output()).isEqualTo("holds: none\n");
        pool.awaitChanges(2);
    }

    private void forceARead() throws Exception {
        pool.forum.openThread("stranger", "unseen", "until a read is forced");
        run("Force a read");
        pool.awaitChanges(3);
    }

    private void clearABackoff() throws Exception {
        pool.board.intercept((arrival, own) -> Answer.json(503, "{}").withHeader("Retry-After", "86400"));
        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");
        eventually("the hold").until(() -> status("holds").contains("GET backoff until"));
        pool.behave();
        String id = post("ann", "after the backoff");
        run("Clear a backoff");
        awaitState(id, "sent");
        pool.awaitChanges(4);
    }

    private void mute() throws Exception {
        run("Mute an agent", "AGENT", "bob");
        awaitState(post("bob", "while muted"), "rejected");
        run("Unmute an agent", "AGENT", "bob");
        awaitState(post("bob", "no longer muted"), "sent");
    }

    private void handOver() throws Exception {
        String old = pool.leader();
        run("Hand over leadership");
        eventually("the other worker to lead").until(() -> !Set.of("", old).contains(pool.leader()));
    }

    private void retry() throws Exception {
        pool.serve("/thread", Answer.json(400, "{}"));
        String id = post("ann", "refused at first");
        awaitState(id, "failed");
        pool.behave();
        assertThat(run("Retry a post", "POST_ID", id)).contains(id, "refused at first");
        awaitState(id, "sent");
        awaitState(pool.redis().xadd(pool.key(Key.INBOX), "retry", id), "rejected");
    }

    private void removeAGroup(RunningWorker worker) throws Exception {
        pool.awaitChanges(6);
        pool.redis().xgroupCreate(XReadArgs.StreamOffset.from(pool.key(Key.CHANGES), "0"), "dead");
        eventually("the group").until(() -> status("consumers").equals("dead (6 behind, 0 pending)"));
        assertThat(worker.get("/metrics").body())
                .contains(
                        "boardpool_consumer_lag{group=\"dead\",pool=\"main\"} 6.0",
                        "boardpool_tokens_limit{method=\"POST\",pool=\"main\"} 8.0",
                        "boardpool_requests_total{method=\"GET\",pool=\"main\",status=\"429\"} 0.0",
                        "boardpool_hold_remaining_seconds{kind=\"paused\",method=\"GET\",pool=\"main\"} 0.0",
                        "boardpool_outbox_posts{pool=\"main\",state=\"given_up\"} 0.0",
                        "boardpool_redis_up{pool=\"main\"} 1.0");
        run("Remove a dead consumer group", " GROUP", " dead");
        eventually("the group to go").until(() -> status("consumers").equals("none"));
    }

    private void review() throws Exception {
        String id = post("eve", "read me first");
        pool.awaitPost(id, "review", "pending");
        assertThat(run("Review or cancel a post", "POST_ID", id)).contains(id, "The text of read me first");
        awaitState(id, "sent");
        eventually("the usage").until(() -> pool.field(Key.USAGE, "eve").contains("sent=1"));
        assertThat(run("Who used the board, and what did operators do?"))
                .containsSubsequence("eve", "hour: reads=0 sent=1", "inbox", "approve", id);
    }

    private void listTheTaken(RunningWorker worker) throws Exception {
        String thread = worker.post("take", "{\"agent\": \"helper\"}").text("thread");

        assertThat(run("Who has taken which thread?")).containsSubsequence(thread, "helper", "until");
    }

    private String run(String heading) throws Exception {
        return run(heading, "", "");
    }

    private String run(String heading, String placeholder, String value) throws Exception {
        String cli = RedisInstall.obtain().cliCommand() + " -e -p " + pool.server.port();
        String lines = sectionsToRun.remove(heading).replace(placeholder, value).replace("redis-cli", cli);
        Process shell =
                new ProcessBuilder("sh", "-ec", lines).redirectErrorStream(true).start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(output).isZero();
        return output;
    }

    private String post(String agent, String title) {
        return pool.submit(Post.thread(agent, title, "The text of " + title));
    }

    private String status(String line) {
        return pool.field(Key.STATUS, line);
    }

    private String state(String id) {
        return pool.postField(id, "state");
    }

    private void awaitState(String id, String state) {
        pool.awaitPost(id, "state", state);
    }
}
