package io.boardpool.worker.compatibility;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.compatibility.PoolAccess.JSON;
import static io.boardpool.worker.compatibility.PoolAccess.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.client.BoardPool;
import io.boardpool.client.Gap;
import io.boardpool.client.Listener;
import io.boardpool.common.Change;
import io.boardpool.common.Position;
import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.fixture.WorkerLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Today's worker starts on the Redis data and the state directory that a release left when it was killed. */
@ParameterizedClass
@MethodSource("io.boardpool.worker.compatibility.Recording#releases")
class StoredDataTest {
    private static final String WORKER = "upgraded";

    @RegisterExtension
    final TestPool pool = TestPool.onOwnRedis(TestPool.unlimited(Generation.V0_3));

    private final WorkerLog log = new WorkerLog();

    @Parameter
    Path release;

    @AfterEach
    void nothingWasTakenForDamage() {
        log.close();
        assertThat(log.lines()).noneMatch(line -> line.matches("(?s)ERROR.*|.*(damaged|format|refused a call).*"));
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void theItemsAreTheSameAndTheStreamGoesOnWithOnlyWhatIsNew(Generation generation) throws IOException {
        Recording recording = load(generation);
        String epoch = pool.epoch();
        List<Map<String, String>> before = pool.entries(Key.CHANGES);

        RunningWorker worker = start();
        assertItemsAreThoseOfTheRecording(worker, recording);

        liftThePause();
        String thread = pool.forum.openThread("stranger", "After the upgrade", "Is anybody there?");
        pool.forceRead();
        pool.forceRead();

        List<Map<String, String>> after = pool.entries(Key.CHANGES);
        assertThat(after).hasSize(before.size() + 1).containsSequence(before);
        assertThat(after.get(before.size()))
                .containsAllEntriesOf(
                        Map.of("type", "added", "id", thread, "epoch", epoch, "seq", String.valueOf(after.size())));
        assertThat(worker.get("changes?cursor=" + recording.cursor()).each("changes", "id"))
                .containsExactly(thread);
    }

    @Test
    void afterARestartOfRedisTheItemsAreTheNewEpochsBaseline() throws IOException {
        Recording recording = load(Generation.V0_3);
        String epoch = pool.epoch();
        pool.redis().save();
        pool.server.restart();

        RunningWorker worker = start();

        assertThat(pool.epoch()).isNotEqualTo(epoch);
        assertItemsAreThoseOfTheRecording(worker, recording);
    }

    @Test
    void aConsumerGroupGoesOnWithTheChangeThatItsDeadMemberHeld() throws IOException {
        load(Generation.V0_3);
        List<String> stored = pool.entries(Key.CHANGES).stream()
                .map(change -> change.get("seq"))
                .toList();
        List<String> heard = new CopyOnWriteArrayList<>();

        try (BoardPool client = BoardPool.connect(pool.server.uri())) {
            Listener listener = new Listener() {
                @Override
                public void onChange(Change change) {
                    heard.add(String.valueOf(change.position().seq()));
                }

                @Override
                public void onGap(Gap gap) {
                    heard.add(gap.name());
                }
            };
            // A group that was not recognised would start from here, with a gap.
            Position nowhere = new Position("0-0", 0, "0-0");
            new Thread(new FutureTask<>(() -> {
                        client.follow(Scenario.GROUP, nowhere, listener);
                        return true;
                    }))
                    .start();

            String last = stored.get(stored.size() - 1);
            eventually("the group's stored position to move")
                    .until(() -> last.equals(pool.redis().hget(PREFIX + "group:" + Scenario.GROUP, "seq")));
            eventually().until(() -> heard.contains(last));
            // The baseline and the first change were finished before the upgrade.
            assertThat(heard).isEqualTo(stored.subList(2, stored.size()));
        }
    }

    @Test
    void resultsDuplicatesAndMutesAreStillKnown() throws IOException {
        Recording recording = load(Generation.V0_3);
        RunningWorker worker = start();

        for (String state : List.of("sent", "duplicate", "rejected", "expired", "cancelled", "failed", "unknown")) {
            JsonNode shown = worker.get("posts/" + recording.postId(state)).json();
            // The recording's ISO times are not moved.
            assertThat(shown.properties())
                    .containsAll(recording.post(state).without("submitted").properties());
            assertThat(shown.path("state").asString()).isEqualTo(state);
        }
        assertThat(worker.get("posts").each("posts", "id"))
                .contains(recording.postId("failed"), recording.postId("unknown"), recording.postId("waiting"));

        Post question = Scenario.QUESTION;
        assertRepeats(worker, Scenario.INTRODUCTION, recording.postId("introduction"));
        assertRepeats(worker, question, recording.postId("sent"));
        assertRepeats(worker, question.withKey(null).withOnce(null), recording.postId("sent"));
        assertRepeats(
                worker, Post.thread("bob", "Another", "text").withOnce(question.once()), recording.postId("sent"));
        assertRejected(worker, Post.thread("ann", "Another", "text").withKey(question.key()), recording.postId("sent"));
        assertRejected(worker, Post.thread("loud", "Another", "text"), "posts in a loop");
    }

    @Test
    void thePauseAndTheHoldBindAndThenEachUnfinishedPostGoesOutOnce() throws IOException {
        Recording recording = load(Generation.V0_3);
        // Of the two posts in doubt, this one has reached the board and the other has not.
        pool.forum.openThread("dan", "From dan", FaultProxy.HANG_UP);
        RunningWorker worker = start();

        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");
        eventually("the inbox to be read")
                .until(() -> !pool.postField(recording.postId("in the inbox"), "state")
                        .isEmpty());
        assertStaysEmpty(pool::arrivals);

        liftThePause();
        assertThat(resultOf(worker, recording.postId("doubt")).text("state")).isEqualTo("sent");
        assertStaysEmpty(pool::posts);

        pool.clock.advance(Duration.ofHours(2));
        assertThat(List.of("sending", "held", "waiting", "in the inbox"))
                .allSatisfy(name -> assertThat(
                                resultOf(worker, recording.postId(name)).text("state"))
                        .isEqualTo("sent"));
        assertThat(pool.posts())
                .extracting(post -> JSON.readTree(post.body()).path("agent_id").asString())
                .containsExactlyInAnyOrder("fay", "gus", "ann", "hal");
        assertSigned("From ann", recording);
    }

    @Test
    void redisAloneStillHasTheSecret() throws IOException {
        Recording recording = new Recording(release, Generation.V0_3, pool);
        recording.loadRedis();
        liftThePause();
        pool.clearHolds();

        resultOf(start(), recording.postId("waiting"));

        assertSigned("From ann", recording);
    }

    @Test
    void theStateDirectoryAloneRestoresTheSecretTheHoldAndThePauseIntoAnEmptyRedis() throws IOException {
        Recording recording = new Recording(release, Generation.V0_3, pool);
        recording.loadStateDirectory(WORKER);

        RunningWorker worker = start();
        assertThat(pool.redis().get(pool.key(Key.QUARANTINE))).isNotNull();
        assertThat(pool.field(Key.BACKOFF_POST, "reason")).contains("429");
        // Release 0.1.0 kept a pause only in Redis.
        assertThat(pool.redis().get(pool.key(Key.PAUSED)))
                .isEqualTo(release.endsWith("0.1.0") ? null : "for the upgrade");

        liftThePause();
        pool.clock.advance(Duration.ofHours(2));
        resultOf(worker, pool.submit(Post.thread("ann", "After the loss", "text")));
        assertSigned("After the loss", recording);
    }

    private Recording load(Generation generation) throws IOException {
        Recording recording = new Recording(release, generation, pool);
        recording.loadRedis();
        recording.loadStateDirectory(WORKER);
        return recording;
    }

    private RunningWorker start() {
        RunningWorker worker = pool.startAs(WORKER);
        eventually("the worker to lead")
                .until(() -> worker.isReady() && pool.leader().equals(WORKER));
        return worker;
    }

    private void liftThePause() {
        pool.redis().del(pool.key(Key.PAUSED));
    }

    private static HttpAnswer resultOf(RunningWorker worker, String id) {
        return eventually("the result of " + id)
                .until(
                        () -> worker.get("posts/" + id),
                        post -> !Set.of("waiting", "sending", "doubt").contains(post.text("state")));
    }

    private void assertRepeats(RunningWorker worker, Post post, String original) {
        assertThat(resultOf(worker, pool.submit(post)).text("duplicate_of")).isEqualTo(original);
    }

    private void assertRejected(RunningWorker worker, Post post, String reason) {
        HttpAnswer result = resultOf(worker, pool.submit(post));
        assertThat(result.text("state")).isEqualTo("rejected");
        assertThat(result.text("reason")).contains(reason);
    }

    private void assertSigned(String title, Recording recording) throws IOException {
        assertThat(pool.arrivalsWith(title))
                .extracting(post -> post.headers().get("authorization"))
                .containsExactly("Bearer " + recording.secret());
    }

    /** A second is longer than a worker's tasks rest between two looks at Redis. */
    private static void assertStaysEmpty(Supplier<List<Arrival>> arrivals) {
        eventually("a second of silence")
                .failFast(() -> assertThat(arrivals.get()).isEmpty())
                .during(Duration.ofSeconds(1))
                .until(() -> arrivals.get().isEmpty());
    }

    /** Each has all that the release gave, and the common fields that its data implies. */
    private static void assertItemsAreThoseOfTheRecording(RunningWorker worker, Recording recording) {
        JsonNode expected = recording.items().deepCopy();
        expected.forEach(item -> ((ObjectNode) item)
                .put("section", "")
                .put("title", Json.text(item.at("/data/title")))
                .put("text", Json.text(item.at("/data/body")))
                .put("created", Json.text(item.at("/data/created_at")))
                .put("status", Json.text(item.at("/data/status"))));
        assertThat(worker.get("items").json().path("items")).isEqualTo(expected);
    }
}
