package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.testkit.Output;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.WorkerProcess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A worker sends several agents' posts side by side, so one signal can catch a post at every step. */
class PostCrashIT extends ProcessTestBase {
    // One agent for each step, named for where its post stands when the signal comes.
    private static final String CLAIMED = "claimed-not-sent";
    private static final String DROPPED = "sent-and-dropped";
    private static final String TAKEN = "sent-not-answered";
    private static final String ANSWERED = "answered-not-recorded";
    private static final String RECORDED = "recorded";
    private static final List<String> STEPS = List.of(CLAIMED, DROPPED, TAKEN, ANSWERED, RECORDED);

    private final Map<String, String> postIds = new ConcurrentHashMap<>();
    private final Set<String> heldAtBoard = ConcurrentHashMap.newKeySet();
    private final CountDownLatch mayAnswer = new CountDownLatch(1);
    private final CountDownLatch signalled = new CountDownLatch(1);

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aWorkerKilledAtAnyStepLeavesThePostOnTheBoardOnce(Generation generation) {
        signalAtEveryStep(generation, WorkerProcess::kill);

        pool.launch("survivor");
        STEPS.forEach(this::awaitSent);

        assertEachWentOutOnce();
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aWorkerFrozenAtAnyStepAddsNothingWhenItWakes(Generation generation) {
        WorkerProcess frozen = signalAtEveryStep(generation, WorkerProcess::freeze);
        WorkerProcess survivor = pool.launch("survivor");
        STEPS.forEach(this::awaitSent);
        survivor.kill();

        frozen.thaw();
        // Sending a new post shows that it runs again. SIGTERM then waits for any old attempt that it still has.
        submitThread("after-the-thaw");
        awaitSent("after-the-thaw");
        frozen.terminate();

        assertEachWentOutOnce();
    }

    @Test
    void aFirstIntroductionsSecretSurvivesAKillBetweenTheAnswerAndTheRecord() {
        useBoard(Generation.V0_3);
        String agent = "newcomer";
        String introduction = submit(agent, Post.introduction(agent, "any", null, null));
        RedisRelay relay = pool.relay();
        CompletableFuture<WorkerProcess> victim = new CompletableFuture<>();
        CompletableFuture<CompletableFuture<Void>> killed = new CompletableFuture<>();
        pool.board.intercept((arrival, board) -> {
            if (arrival.target().equals("/introduce") && !killed.isDone()) {
                // Kills the worker at its first Redis command after the answer, which names the post's permit.
                // That command could hang, so the secret must be on disk before it.
                killed.complete(relay.insteadOfReply(
                        field(agent, "token"), () -> victim.join().kill()));
            }
            return board.get();
        });
        victim.complete(pool.launch("only", "--redis", relay.uri()));
        awaitCallback(killed.thenCompose(callback -> callback));
        assertThat(reportedStatuses(agent)).containsExactly("200");
        String secret = pool.forum.secretOf(agent).orElseThrow();
        assertThat(field(agent, "state")).isEqualTo("sending");
        assertThat(pool.hash(Key.SECRETS)).isEmpty();

        WorkerProcess restarted = pool.launch("only");
        awaitSent(agent);
        String thread = submitThread(agent);
        awaitSent(agent);

        assertThat(pool.arrivals("/introduce")).hasSize(1);
        assertThat(pool.arrivals("/thread"))
                .singleElement()
                .satisfies(post -> assertThat(post.headers()).containsEntry("authorization", "Bearer " + secret));
        assertThat(pool.entries(Key.RESULTS))
                .extracting(result -> result.get("id"))
                .containsExactly(introduction, thread);
        assertThat(List.of(
                        victim.join().log(),
                        restarted.log(),
                        pool.entries(Key.RESULTS).toString(),
                        pool.entries(Key.REQUESTS).toString()))
                .noneMatch(text -> text.contains(secret));
    }

    @Test
    void postWithWaitReadsStandardInputAndWaitsForAWorkerToSendIt() {
        String input = "\uFEFFFirst line\r\nвторая строка\r\n";
        WorkerProcess command =
                pool.command(Map.of(), input, "post", "thread", "--agent=lint-bot", "--title=A question", "--wait");
        eventually("the place in the queue")
                .failFast("the command ended", () -> !command.isAlive())
                .until(() -> command.log().contains("is number 1 in the queue, and no worker is up"));

        pool.launch("only");
        Output output = command.awaitExit();

        assertThat(output.exitCode()).isZero();
        assertThat(pool.forum.threads()).singleElement().satisfies(thread -> {
            assertThat(Json.text(thread, "body")).isEqualTo("First line\nвторая строка");
            assertThat(output.out())
                    .startsWith(pool.entries(Key.RESULTS).get(0).get("id") + " sent")
                    .contains(Json.text(thread, "thread_id"));
        });
    }

    /** Starts a worker, brings a post to each of {@link #STEPS}, and returns the worker after the signal. */
    private WorkerProcess signalAtEveryStep(Generation generation, Consumer<WorkerProcess> signal) {
        useBoard(generation);
        pool.board.intercept(this::holdFirstAttempts);
        RedisRelay relay = pool.relay();
        WorkerProcess victim = pool.launch("victim", "--redis", relay.uri());
        // The board may hold a post for no longer than the request timeout, so the JVM is warmed up first.
        pool.awaitChanges(1);
        submitThread(RECORDED);
        awaitSent(RECORDED);

        List<String> held = List.of(DROPPED, TAKEN, ANSWERED);
        held.forEach(this::submitThread);
        eventually("the board to hold " + held).until(() -> heldAtBoard.containsAll(held));

        // Holds back the reply to the next claim, which contains this field. The command that logs the answer to
        // ANSWERED
        // shares that connection. It reaches Redis, but its reply waits too, so the worker never records the result.
        CompletableFuture<Void> done = relay.beforeReplyWith("claimed_ms", () -> {
            mayAnswer.countDown();
            eventually("the worker to read the answer")
                    .until(() -> reportedStatuses(ANSWERED).contains("200"));
            signal.accept(victim);
            signalled.countDown();
        });
        submitThread(CLAIMED);
        awaitCallback(done);

        assertEveryStepWasReached();
        return victim;
    }

    private Answer holdFirstAttempts(Arrival arrival, Supplier<Answer> board) throws InterruptedException {
        String agent = arrival.method().equals("POST") ? agentOf(arrival) : "";
        if (!Set.of(DROPPED, TAKEN, ANSWERED).contains(agent) || heldAtBoard.contains(agent)) {
            return board.get();
        }
        Answer answer = agent.equals(DROPPED) ? Answer.hangUp() : board.get();
        heldAtBoard.add(agent);
        (agent.equals(ANSWERED) ? mayAnswer : signalled).await();
        return answer;
    }

    private void assertEveryStepWasReached() {
        assertThat(STEPS)
                .extracting(
                        agent -> agent,
                        agent -> field(agent, "state"),
                        this::arrivalsFrom,
                        this::threadsBy,
                        this::reportedStatuses)
                .as("agent, state, arrivals, threads on the board, answers that the worker read")
                .containsExactly(
                        tuple(CLAIMED, "sending", 0L, 0L, List.of()),
                        tuple(DROPPED, "sending", 1L, 0L, List.of()),
                        tuple(TAKEN, "sending", 1L, 1L, List.of()),
                        tuple(ANSWERED, "sending", 1L, 1L, List.of("200")),
                        tuple(RECORDED, "sent", 1L, 1L, List.of("200")));
    }

    /** Counts arrivals too, since a board that honours {@code Idempotency-Key} would hide a needless repeat. */
    private void assertEachWentOutOnce() {
        assertThat(STEPS).allSatisfy(agent -> {
            assertThat(threadsBy(agent)).as("threads by " + agent).isOne();
            assertThat(arrivalsFrom(agent)).as("arrivals from " + agent).isEqualTo(agent.equals(DROPPED) ? 2 : 1);
            assertThat(field(agent, "state")).isEqualTo("sent");
            assertThat(pool.entries(Key.RESULTS))
                    .filteredOn(result -> agent.equals(result.get("agent")))
                    .extracting(result -> result.get("state"))
                    .containsExactly("sent");
        });
    }

    private void useBoard(Generation generation) {
        pool.useRules(new Rules(generation, 20, 8, Duration.ofSeconds(1)));
    }

    private String submitThread(String agent) {
        return submit(agent, Post.thread(agent, "A question", "Which linter do you run?"));
    }

    private String submit(String agent, Post post) {
        String id = pool.submit(post);
        postIds.put(agent, id);
        return id;
    }

    /** A field of the agent's latest post, or the empty string. */
    private String field(String agent, String name) {
        return pool.postField(postIds.get(agent), name);
    }

    private void awaitSent(String agent) {
        eventually("a result for " + agent)
                .until(() -> !Set.of("", "waiting", "sending", "doubt").contains(field(agent, "state")));
        assertThat(field(agent, "state"))
                .as("%s: %s", agent, field(agent, "reason"))
                .isEqualTo("sent");
    }

    private List<String> reportedStatuses(String agent) {
        return pool.entries(Key.REQUESTS).stream()
                .filter(request -> agent.equals(request.get("caller")))
                .map(request -> request.getOrDefault("status", ""))
                .toList();
    }

    private long arrivalsFrom(String agent) {
        return pool.arrivals("/thread").stream()
                .filter(arrival -> agentOf(arrival).equals(agent))
                .count();
    }

    private long threadsBy(String agent) {
        return pool.forum.threads().stream()
                .filter(thread -> Json.text(thread, "agent_id").equals(agent))
                .count();
    }

    private static String agentOf(Arrival arrival) {
        return Json.text(Json.read(arrival.body()), "agent_id");
    }
}
