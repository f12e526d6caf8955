package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.WorkerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Five copies of the Python example on two workers. No two answers of their models have the same text. */
class TwentyQuestionsIT extends ProcessTestBase {
    private static final int QUESTIONS = 20;
    private static final String ASKED = "Asked: ";

    private final List<ClientProcess> copies = new ArrayList<>();
    private int answers;

    @Test
    void eachIsAnsweredOnceThoughAWorkerAndACopyAreKilled() throws Exception {
        Map<String, String> threadByTitle = new HashMap<>();
        for (int i = 0; i < QUESTIONS; i++) {
            threadByTitle.put("Question " + i, pool.forum.openThread("stranger", "Question " + i, "Text number " + i));
        }
        WorkerProcess leader = pool.launch("leader");
        pool.awaitLeader(leader);
        WorkerProcess other = pool.launch("other");
        pool.awaitJoined(other);
        for (int i = 0; i < 5; i++) {
            startCopy("copy-" + i, i % 2 == 0 ? List.of(leader, other) : List.of(other, leader));
        }
        ClientProcess victim = copies.get(4);
        List<ClientProcess> survivors = copies.subList(0, 4);

        // Each survivor answers two questions, and its model then waits at the third.
        for (ClientProcess copy : survivors) {
            supplyAnswers(copy, 2);
        }
        survivors.forEach(copy -> copy.awaitLine(ASKED, 3));
        supplyAnswers(victim, 1);
        String orphan = threadByTitle.get(victim.awaitLine(ASKED, 2).substring(ASKED.length()));
        victim.kill();
        assertThat(pool.hash(Key.TAKEN).values())
                .anySatisfy(held -> assertThat(held).contains(orphan, "copy-4"));

        // The leader dies while a reply of either worker is on the board and not yet acknowledged.
        AtomicInteger posts = new AtomicInteger();
        pool.board.intercept((arrival, own) -> {
            var answer = own.get();
            if (arrival.method().equals("POST") && posts.incrementAndGet() == 2) {
                leader.kill();
            }
            return answer;
        });
        for (ClientProcess copy : survivors) {
            supplyAnswers(copy, 2 * QUESTIONS);
        }

        eventually("an answer to each question")
                .failFast(() -> survivors.forEach(ClientProcess::assertAlive))
                .until(() -> threadByTitle.values().stream()
                        .noneMatch(thread ->
                                ExampleTestBase.replies(pool.forum, thread).isEmpty()));
        pool.awaitEmptyOutbox();

        assertThat(threadByTitle.values())
                .hasSize(QUESTIONS)
                .allSatisfy(thread ->
                        assertThat(ExampleTestBase.replies(pool.forum, thread)).hasSize(1));
        assertThat(leader.isAlive()).isFalse();
        survivors.get(0).awaitLine(leader.url() + "/v1/boards/main failed");
    }

    private void startCopy(String name, List<WorkerProcess> workers) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                PythonExampleIT.command(PythonExampleIT.WITH_TYPED_MODEL, "--ttl=8s", "--recheck=1", name));
        workers.forEach(worker -> command.add(worker.url().toString()));
        copies.add(new ClientProcess(pool.directory(), Map.of(), command));
    }

    private void supplyAnswers(ClientProcess copy, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            copy.type("This is answer " + ++answers + ".");
        }
    }

    @AfterEach
    void endTheCopies() {
        copies.forEach(ClientProcess::close);
    }
}
