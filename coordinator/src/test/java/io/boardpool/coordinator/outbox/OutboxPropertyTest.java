package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.FAILED;
import static io.boardpool.common.PostState.SENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostsInDoubt.Doubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class OutboxPropertyTest {
    /** The keys that do not grow with the number of posts, or are trimmed. */
    private static final List<Key> LASTING =
            List.of(Key.META, Key.LIMITS, Key.POLL, Key.INBOX, Key.RESULTS, Key.AGENTS, Key.BUDGET_POST);

    @Property(seed = "3", tries = 10, shrinking = ShrinkingMode.OFF)
    void whateverHappensEachPostLandsOnceInOrderOrIsToldAndThenAgesOut(@ForAll long seed) {
        try (TestBoard pool = new TestBoard()) {
            OutboxSteps steps = new OutboxSteps(pool);
            History history = new History(pool, steps, new Random(seed));
            for (int step = 0; step < 150; step++) {
                history.step();
            }
            history.drain();

            assertThat(history.board).doesNotHaveDuplicates();
            for (String id : history.agents.keySet()) {
                assertThat(steps.results(id)).hasSize(1);
                assertThat(steps.state(id) == SENT).as(id).isEqualTo(history.board.contains(id));
            }
            for (String agent : Set.copyOf(history.agents.values())) {
                assertThat(history.board.stream()
                                .filter(id -> history.agents.get(id).equals(agent))
                                .toList())
                        .isSortedAccordingTo(Comparator.comparing(history.ids::indexOf));
            }
            steps.attention().forEach(id -> steps.outbox.cancel(id, "dismissed"));
            assertThat(steps.keysWithoutTtl())
                    .isSubsetOf(LASTING.stream().map(pool::key).toList());
        }
    }

    /** Agents, workers and an operator, acting at random on a board that is a list of ids. */
    private static final class History {
        final List<String> board = new ArrayList<>();
        final Map<String, String> agents = new HashMap<>();
        final List<String> ids = new ArrayList<>();
        private final List<Runnable> lateReports = new ArrayList<>();
        private final TestBoard pool;
        private final OutboxSteps steps;
        private final Random random;

        History(TestBoard pool, OutboxSteps steps, Random random) {
            this.pool = pool;
            this.steps = steps;
            this.random = random;
            post();
        }

        void step() {
            String any = ids.get(random.nextInt(ids.size()));
            switch (random.nextInt(14)) {
                case 0, 1, 2 -> post();
                case 3 -> steps.outbox.cancel(steps.state(any) == FAILED ? "" : any, "withdrawn");
                case 4 -> steps.pass(Duration.ofMinutes(5));
                case 5, 6 -> readBack();
                case 7 -> {
                    if (!lateReports.isEmpty()) {
                        lateReports.get(random.nextInt(lateReports.size())).run();
                    }
                }
                case 8 -> {
                    steps.beginEpoch();
                    pool.delete(Key.QUARANTINE);
                }
                default -> send();
            }
        }

        void drain() {
            for (int pass = 0; pass < ids.size() * OutboxSteps.MAX_ATTEMPTS; pass++) {
                readBack();
                if (!send()) {
                    return;
                }
            }
        }

        private void post() {
            String agent = "agent-" + random.nextInt(3);
            Duration ttl = Duration.ofMinutes(5 + random.nextInt(240));
            Map<Mark, String> marks = Map.of(Mark.ONCE, "once-" + random.nextInt(40));
            String id = steps.admit(steps.submit(agent), OutboxSteps.admission(agent, "text", ttl, marks));
            ids.add(id);
            agents.put(id, agent);
        }

        private boolean send() {
            SendAttempt attempt = steps.tryClaim().orElse(null);
            if (attempt == null) {
                return false;
            }
            List<Kind> kinds = List.of(Kind.values());
            Kind kind = kinds.get(random.nextInt(kinds.size()));
            if (kind == Kind.SENT || (kind == Kind.DOUBT && random.nextBoolean())) {
                board.add(attempt.post().id());
            }
            lateReports.add(() -> steps.report(attempt, kind));
            if (random.nextInt(3) == 0) {
                steps.passDeadline(attempt);
            } else {
                steps.report(attempt, kind);
            }
            return true;
        }

        private void readBack() {

            for (Doubt doubt : steps.awaitRead()) {
                steps.doubts.resolve(
                        doubt, board.contains(doubt.post().id()) ? new Evidence(Finding.FOUND, "{}") : Evidence.ABSENT);
            }
        }
    }
}
