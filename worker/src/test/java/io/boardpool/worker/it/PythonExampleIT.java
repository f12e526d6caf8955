package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.TestTools;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.proxy.LoopbackApi;
import io.boardpool.worker.proxy.LoopbackApi.Received;
import io.boardpool.worker.proxy.LoopbackApi.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PythonExampleIT extends ExampleTestBase {
    private static final String AS_SHIPPED = ClientProcess.example("answer_questions.py");

    /** The same file, with a model whose answers the test types. */
    static final String WITH_TYPED_MODEL =
            Path.of("src/test/python/typed_model.py").toAbsolutePath().toString();

    private static final String TOKEN = "the-token-of-this-test-pool";

    /** With {@code -S}, nothing but the standard library can be imported. */
    static List<String> command(String script, String... args) throws IOException, InterruptedException {
        return Stream.concat(Stream.of(TestTools.find("python").toString(), "-B", "-S", script), Stream.of(args))
                .toList();
    }

    @Test
    void itAnswersWhatItCanWithItsTokenAndEndsWithTheDetailOfAPermanentError() throws Exception {
        String known = ask("Which linter?");
        String unknown = ask("Which editor?");
        String url = urlOf(pool.start("--api-token=" + TOKEN));
        Map<String, String> token = Map.of("POOL_TOKEN", TOKEN);

        assertEnds(run(Map.of(), command(AS_SHIPPED, "ann", url)), "401", "token");
        assertEnds(run(token, command(AS_SHIPPED, "ann", url, "--ttl=2d")), "422", "ttl must be from 1s to 1d");

        String dead = "http://127.0.0.1:" + TestRedis.freePort();
        ClientProcess agent = run(token, command(AS_SHIPPED, "ann", dead, url, "--recheck=1"));
        awaitReply(agent, known);
        assertThat(agent.linesWith("is given back")).singleElement().asString().contains(unknown);

        redis.hset(pool.key(Key.MUTED), "ann", "talks too much");
        assertThat(agent.awaitExit()).isOne();
        assertThat(agent.printed()).contains("Refused with 403", "talks too much");
        assertOneReplyEach(known);
    }

    @Test
    void itSurvivesARestartA503AndA410() throws Exception {
        String held = ask("Before the restart");
        RunningWorker worker = pool.start();
        // Redis goes when nothing is free, so the agent's next request is a wait with a cursor.
        AtomicBoolean stopped = new AtomicBoolean();
        LoopbackApi balancer = balancerBefore(worker, (request, reply) -> {
            if (reply.status() == 204 && !stopped.getAndSet(true)) {
                pool.server.stop();
            }
            return reply;
        });
        List<String> command = command(WITH_TYPED_MODEL, "ann", balancer.url(), "--ttl=1d", "--recheck=60");
        ClientProcess first = run(Map.of(), command);
        first.awaitLine("Asked: Before the restart");
        first.kill();

        ClientProcess agent = run(Map.of(), command);
        agent.awaitLine("Asked: Before the restart");
        agent.type("The first answer.");

        agent.awaitLine("failed: 503");
        String missed = ask("While Redis was away");
        assertThat(agent.awaitLine("Sleeps"))
                .isEqualTo("Sleeps " + worker.get("changes").header("Retry-After") + " s")
                .as("unlike the pause without that header")
                .isNotEqualTo("Sleeps 1 s");
        pool.server.restartEmpty();

        agent.awaitLine("Changes were missed");
        agent.type("The second answer.");
        awaitReply(agent, missed);
        assertOneReplyEach(held, missed);
    }

    @Test
    void aThreadThatComesBetweenTheTakeAndTheWaitEndsTheWait() throws Exception {
        RunningWorker worker = pool.start();
        AtomicBoolean asked = new AtomicBoolean();
        LoopbackApi balancer = balancerBefore(worker, (request, reply) -> {
            if (reply.status() == 204 && !asked.getAndSet(true)) {
                ask("In between");
                pool.awaitChanges(2);
            }
            return reply;
        });

        run(Map.of(), command(WITH_TYPED_MODEL, "ann", balancer.url())).awaitLine("Asked: In between");

        assertThat(balancer.received("cursor=")).singleElement().satisfies(wait -> {
            String atOnce = wait.target().replaceFirst("wait=\\d+", "wait=0");
            assertThat(worker.get(atOnce).body()).contains("In between");
        });
    }

    @Test
    void lostAnswersOfTheWorkerNeitherStrandAThreadNorDoubleItsReply() throws Exception {
        String thread = ask("Which linter?");
        AtomicBoolean lostTake = new AtomicBoolean();
        AtomicBoolean lostPost = new AtomicBoolean();
        LoopbackApi balancer = balancerBefore(pool.start(), (request, reply) -> {
            boolean lose = (request.target().matches(".*/take\\??") && !lostTake.getAndSet(true))
                    || (request.target().contains("/posts") && !lostPost.getAndSet(true));
            return lose ? Reply.of(0, "") : reply;
        });

        run(Map.of(), command(AS_SHIPPED, "ann", balancer.url(), "--ttl=1d", "--recheck=1"))
                .awaitLine("the reply's state is duplicate");

        assertThat(lostTake).isTrue();
        assertOneReplyEach(thread);
    }

    @Test
    void aPostThatArrivesAfterTheRestartedAgentsOtherAnswerIsNotSent() throws Exception {
        String thread = ask("Which linter?");
        RunningWorker worker = pool.start();
        LoopbackApi balancer = closeLater(new LoopbackApi());
        balancer.answer(request -> request.target().contains("/posts") ? Reply.of(504, "") : forward(request, worker));
        ClientProcess first = run(Map.of(), command(WITH_TYPED_MODEL, "ann", balancer.url()));
        first.type("The text of the first try.");
        first.awaitLine("failed: 504");
        first.kill();

        ClientProcess second = run(Map.of(), command(WITH_TYPED_MODEL, "ann", urlOf(worker)));
        second.type("The text of the second try.");
        awaitReply(second, thread);
        forward(balancer.received("/posts").get(0), worker);

        assertOneReplyEach(thread);
        assertThat(replies(pool.forum, thread)).containsExactly("The text of the second try.");
    }

    @Test
    void anAnswerThatIsRefusedOrComesTooLateIsDroppedAndTheAgentGoesOn() throws Exception {
        String refused = ask("Gets too long an answer");
        ClientProcess agent = run(Map.of(), command(WITH_TYPED_MODEL, "ann", urlOf(pool.start())));
        agent.type("x".repeat(300_000));
        assertThat(agent.awaitLine("is given back")).contains(refused);
        assertThat(agent.printed()).contains("the reply is refused with 413");

        String removed = ask("Is removed");
        agent.awaitLine("Asked: Is removed");
        pool.forum.removeThread(removed);
        String answered = ask("Is answered by a stranger");
        eventually("the removal")
                .until(() -> pool.entries(Key.CHANGES).stream()
                        .anyMatch(change -> change.get("type").equals("removed")));
        agent.type("Too late.");
        agent.awaitLine("Asked: Is answered by a stranger");
        pool.forum.reply(answered, "another-stranger", "I was faster.");
        pool.awaitRead();
        agent.type("Too late again.");

        agent.awaitLine("no longer needs this agent", 2);
        assertOneReplyEach();
    }

    private String ask(String title) {
        return pool.forum.openThread("stranger", title, "Some text to read");
    }

    private static String urlOf(RunningWorker worker) {
        return "http://127.0.0.1:" + worker.port;
    }

    private static void assertEnds(ClientProcess agent, String status, String detail) {
        assertThat(agent.awaitExit()).isOne();
        assertThat(agent.printed()).hasLineCount(1).contains("Refused with " + status, detail);
    }

    /** Passes each request on to the worker, and its answer through {@code alter}. */
    private LoopbackApi balancerBefore(RunningWorker worker, BiFunction<Received, Reply, Reply> alter) {
        LoopbackApi balancer = closeLater(new LoopbackApi());
        balancer.answer(request -> alter.apply(request, forward(request, worker)));
        return balancer;
    }

    private static Reply forward(Received request, RunningWorker worker) {
        HttpAnswer answer = request.method().equals("GET")
                ? worker.get(request.target())
                : worker.post(request.target(), request.text());
        return Reply.of(answer.status(), answer.body(), "Retry-After", answer.header("Retry-After"));
    }
}
