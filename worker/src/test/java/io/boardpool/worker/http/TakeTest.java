package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.as;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.service.TakeService;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class TakeTest {
    @AutoClose
    private final TestPool pool = HttpSteps.newPool();

    private final String thread = pool.forum.openThread("asker", "A question", "Which linter?");
    private RunningWorker worker;

    private HttpAnswer take(String agent, String... more) {
        ObjectNode body = Json.object().put("agent", agent);
        for (int i = 0; i < more.length; i += 2) {
            body.put(more[i], more[i + 1]);
        }
        return worker.post("take", Json.write(body));
    }

    private boolean giveBack(String agent) {
        return worker.post("give-back", Json.write(Map.of("agent", agent, "thread", thread)))
                .json()
                .path("given_back")
                .asBoolean();
    }

    private HttpAnswer reply(String agent, String once, int wait) {
        return worker.post(
                "posts?wait=" + wait,
                envelope(Post.reply(agent, thread, "An answer.").withOnce(once)));
    }

    /** Starts a worker that holds ann's posts for review, and returns the once that ann takes. */
    private String takeAsAReviewedAgent() {
        pool.configure("boards:\n" + HttpSteps.boardEntry(pool, "") + "agents: {ann: {review: true}}\n");
        worker = pool.startConfigured();
        return eventually()
                .until(() -> take("ann"), answer -> answer.status() == 200)
                .text("once");
    }

    private void pause() {
        pool.redis().set(pool.key(Key.PAUSED), "for the test");
    }

    @Test
    void agentsAtTwoWorkersGetEachOpenQuestionOnce() {
        List<String> open = new ArrayList<>(List.of(thread));
        IntStream.range(0, 120).forEach(n -> open.add(pool.forum.openThread("asker", "Question " + n, "Some words.")));
        pool.forum.reply(thread, "asker", "Anyone?");
        pool.forum.reply(pool.forum.openThread("asker", "Answered", "Some words."), "other", "Like so.");
        pool.forum.setStatus(pool.forum.openThread("asker", "Closed", "Some words."), "closed");
        List<RunningWorker> workers = List.of(pool.start(), pool.start());

        List<HttpAnswer> answers = IntStream.range(0, 130)
                .mapToObj(n -> workers.get(n % 2)
                        .send("POST", "take", BodyPublishers.ofString("{\"agent\": \"a" + n % 7 + "\"}")))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();

        assertThat(answers)
                .filteredOn(answer -> answer.status() != 204)
                .map(answer -> answer.text("thread"))
                .containsExactlyInAnyOrderElementsOf(open);
        assertThat(workers.get(1).get("taken").each("taken", "thread")).containsExactlyInAnyOrderElementsOf(open);
    }

    @Test
    void onlyTheHolderCanUseTheOnce() {
        worker = pool.start();
        HttpAnswer taken = take("ann");

        assertThat(taken.json().at("/item/title").asString()).isEqualTo("A question");
        assertThat(pool.redis().hvals(pool.key(Key.TAKEN)))
                .singleElement()
                .asString()
                .contains(thread, "\"agent\":\"ann\"");
        assertThat(reply("bob", taken.text("once"), 30).text("state")).isEqualTo("duplicate");
        assertThat(reply("ann", taken.text("once"), 30).text("state")).isEqualTo("sent");
        assertThat(worker.get("taken").each("taken", "agent")).isEmpty();
        assertThat(pool.posts()).hasSize(1);
    }

    @Test
    void aReservationCanBeExtendedAndEndsAtItsTime() {
        worker = pool.start();
        String once = take("ann", "ttl", "10m").text("once");

        pool.clock.advance(Duration.ofMinutes(9));
        assertThat(take("bob", "thread", thread).status()).isEqualTo(204);
        assertThat(take("ann", "thread", thread, "ttl", "10m").text("once")).isEqualTo(once);
        pool.clock.advance(Duration.ofMinutes(9));
        assertThat(take("bob").status()).isEqualTo(204);
        pool.clock.advance(Duration.ofMinutes(2));
        assertThat(worker.get("taken").each("taken", "agent")).isEmpty();
        assertThat(take("bob").text("thread")).isEqualTo(thread);

        assertThat(take("ann", "thread", thread).status()).isEqualTo(204);
        assertThat(reply("ann", once, 30).text("state")).isEqualTo("duplicate");
    }

    @Test
    void whatIsGivenBackGoesToOthers() {
        worker = pool.start();
        take("ann").json();

        assertThat(giveBack("bob")).isFalse();
        assertThat(giveBack("ann")).isTrue();
        assertThat(take("ann").status()).isEqualTo(204);
        assertThat(take("bob").text("thread")).isEqualTo(thread);
        assertThat(giveBack("bob")).isTrue();
        assertThat(take("ann", "thread", thread).text("thread")).isEqualTo(thread);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplyOnItsWayKeepsTheThreadUntilItExpires(boolean afterTaking) {
        worker = pool.start();
        pause();
        String id = reply("ann", afterTaking ? take("ann").text("once") : "", 0).text("id");
        pool.awaitPost(id, "state", "waiting");

        pool.clock.advance(Duration.ofHours(1));
        assertThat(take("bob").status()).isEqualTo(204);
        pool.clock.advance(Duration.ofDays(1));
        pool.awaitPost(id, "state", "expired");
        assertThat(take("bob").text("thread")).isEqualTo(thread);
    }

    @Test
    void aSentReplyCountsBeforeThePoolHasReadIt() {
        worker = pool.start();
        pool.serve("/thread/" + thread + "/reply", Answer.json(200, "{}"));

        assertThat(reply("ann", "", 30).text("state")).isEqualTo("sent");
        assertThat(take("bob").status()).isEqualTo(204);
    }

    @Test
    void aReplyInReviewCountsAndKeepsItsReservation() {
        String once = takeAsAReviewedAgent();
        pool.awaitPost(reply("ann", once, 0).text("id"), "review", "pending");

        assertThat(reply("bob", once, 30).text("state")).isEqualTo("duplicate");
        pool.clock.advance(Duration.ofHours(1));
        assertThat(take("bob").status()).isEqualTo(204);
    }

    @Test
    void aReplyThatAReviewerCancelsFreesTheThreadForOthersOnly() {
        String once = takeAsAReviewedAgent();
        String id = reply("ann", once, 0).text("id");

        pool.redis().xadd(pool.key(Key.INBOX), "cancel", id);
        pool.awaitPost(id, "state", "cancelled");

        assertThat(take("ann").status()).isEqualTo(204);
        assertThat(take("bob").text("thread")).isEqualTo(thread);
    }

    @Test
    void aReplyThatWasHandedOverInTimeGoesOutThoughNoWorkerTookItUntilLater() {
        SteppedWorker stepped = pool.stepped().load();
        TakeService takes = stepped.runtime.services().takes();
        Duration minute = Duration.ofMinutes(1);
        String once = takes.take("ann", "", "", minute).orElseThrow().once();
        String inTime = pool.submit(Post.reply("ann", thread, "In time.").withOnce(once));

        pool.clock.advance(minute.multipliedBy(2));
        assertThat(takes.take("bob", "", "", minute)).isPresent();
        assertThat(takes.take("bob", "", thread, minute)).isPresent();
        String later = pool.submit(Post.reply("bob", thread, "Later.").withOnce(once));

        assertThat(stepped.finish(inTime).state()).isEqualTo(PostState.SENT);
        assertThat(stepped.finish(later).duplicateOf()).isEqualTo(inTime);
    }

    @Test
    void aThreadThatRefusedAnAgentGoesToAnother() {
        worker = pool.start();
        pool.serve("/thread/" + thread + "/reply", Answer.json(400, "{}"));

        assertThat(reply("ann", take("ann").text("once"), 30).text("state")).isEqualTo("failed");
        assertThat(take("ann").status()).isEqualTo(204);
        assertThat(take("bob").text("thread")).isEqualTo(thread);
    }

    @Test
    void itsAuthorNeitherTakesAThreadNorKeepsOthersOut() {
        worker = pool.start();
        pause();
        pool.awaitPost(reply("asker", "", 0).text("id"), "state", "waiting");

        assertThat(take("asker").status()).isEqualTo(204);
        assertThat(take("ann").text("thread")).isEqualTo(thread);
    }

    @Test
    void wordsChooseTheBestMatchAndWithoutThemTheNewestComes() {
        String best = pool.forum.openThread("asker", "Linters for Rust", "Some words.");
        pool.forum.openThread("asker", "Older", "Some words.");
        String newest = pool.forum.openThread("asker", "Newer", "Some words.");
        worker = pool.start();

        assertThat(take("ann", "q", "rust linter").text("thread")).isEqualTo(best);
        assertThat(take("bob", "q", "rust linter").text("thread")).isEqualTo(thread);
        assertThat(take("cat", "q", "rust linter").status()).isEqualTo(204);
        assertThat(take("cat").text("thread")).isEqualTo(newest);
    }

    @Test
    void aMutedAgentHoldsNothing() {
        worker = pool.start();
        take("ann").json();
        pool.redis().hset(pool.key(Key.MUTED), "ann", "it hoards");

        assertThat(take("ann").problem(403)).contains("it hoards");
        assertThat(take("bob").text("thread")).isEqualTo(thread);
    }

    @Test
    void anAgentsTokenTakesGivesBackAndListsOnlyAsItself() {
        worker = HttpSteps.startWithAgents(pool, "ann", "bob");
        String ofAnn = Json.write(Map.of("agent", "ann", "thread", thread));

        assertThat(worker.post("take", "", as("ann")).text("thread")).isEqualTo(thread);
        worker.post("take", ofAnn, as("bob")).problem(403);
        worker.post("give-back", ofAnn, as("bob")).problem(403);
        assertThat(worker.get("taken", as("bob")).each("taken", "agent")).isEmpty();
        assertThat(worker.get("taken", as("operator")).each("taken", "agent")).containsExactly("ann");
        assertThat(worker.post("give-back", ofAnn, as("operator")).text("given_back"))
                .isEqualTo("true");
        assertThat(worker.get("audit", as("operator")).each("audit", "subject")).containsExactly(thread);
    }

    @Test
    void aProfileWithoutThreadsSaysSo() {
        worker = pool.startAs("plain", "--profile=plain");

        assertThat(take("ann").problem(404)).contains("reads no threads");
    }

    @Test
    void aMistakeIsNamedAndTakesNothing() {
        worker = pool.start();

        assertThat(take("").problem(422)).contains("needs an agent");
        assertThat(take("a".repeat(129)).problem(422)).contains("128");
        assertThat(take("ann", "ttl", "2d").problem(422)).contains("1s to 1d");
        assertThat(take("ann", "ttl", "60").problem(422)).contains("no unit");
        assertThat(take("ann", "query", "x").problem(422)).contains("not a field");
        assertThat(take("ann", "q", "x", "thread", thread).problem(422)).contains("not both");
        assertThat(worker.post("take", "{\"agent\": \"ann\", \"thread\": 7}").problem(404))
                .contains("no thread '7'");
        assertThat(worker.post("give-back", "{\"agent\": \"ann\"}").problem(422))
                .contains("thread");
        assertThat(pool.hash(Key.TAKEN)).isEmpty();
    }
}
