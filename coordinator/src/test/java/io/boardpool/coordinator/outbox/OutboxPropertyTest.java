package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.FAILED;
import static io.boardpool.common.PostState.SENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostsInDoubt.Doubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import java.util.ArrayList;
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
        try (TestOutbox box = new TestOutbox()) {
            History history = new History(box, new Random(seed));
            for (int step = 0; step < 150; step++) {
                history.step();
            }
            history.drain();

            assertThat(history.board).doesNotHaveDuplicates();
            for (String id : history.agents.keySet()) {
                assertThat(box.results(id)).hasSize(1);
                assertThat(box.state(id) == SENT).as(id).isEqualTo(history.board.contains(id));
            }
            for (String agent : Set.copyOf(history.agents.values())) {
                assertThat(history.board.stream()
                                .filter(id -> history.agents.get(id).equals(agent))
                                .toList())
                        .isSortedAccordingTo(Inbox.BY_AGE);
            }
            box.attention().forEach(id -> box.outbox.cancel(id, "dismissed"));
            assertThat(box.keysWithoutTtl())
                    .isSubsetOf(LASTING.stream().map(box.pool::key).toList());
        }
    }

    /** Agents, workers and an operator, acting at random on a board that is a list of ids. */
    private static final class History {
        final List<String> board = new ArrayList<>();
        final Map<String, String> agents = new HashMap<>();
        private final List<String> ids = new ArrayList<>();
        private final List<Runnable> lateReports = new ArrayList<>();
        private final TestOutbox box;
        private final Random random;

        History(TestOutbox box, Random random) {
            this.box = box;
            this.random = random;
            post();
        }

        void step() {
            String any = ids.get(random.nextInt(ids.size()));
            switch (random.nextInt(14)) {
                case 0, 1, 2 -> post();
                case 3 -> box.outbox.cancel(box.state(any) == FAILED ? "" : any, "withdrawn");
                case 4 -> box.passTtl(any);
                case 5, 6 -> readBack();
                case 7 -> {
                    if (!lateReports.isEmpty()) {
                        lateReports.get(random.nextInt(lateReports.size())).run();
                    }
                }
                case 8 -> {
                    box.beginEpoch();
                    box.pool.delete(Key.QUARANTINE);
                }
                default -> send();
            }
        }

        void drain() {
            for (int pass = 0; pass < ids.size() * TestOutbox.MAX_ATTEMPTS; pass++) {
                readBack();
                if (!send()) {
                    return;
                }
            }
        }

        private void post() {
            String agent = "agent-" + random.nextInt(3);
            String id = box.post(agent, "text", Map.of(Mark.ONCE, "once-" + random.nextInt(40)));
            ids.add(id);
            agents.put(id, agent);
        }

        private boolean send() {
            SendAttempt attempt = box.dispatch.tryClaim(false).attempt();
            if (attempt == null) {
                return false;
            }
            List<AttemptResult.Kind> kinds = List.of(AttemptResult.Kind.values());
            AttemptResult.Kind kind = kinds.get(random.nextInt(kinds.size()));
            if (kind == AttemptResult.Kind.SENT || (kind == AttemptResult.Kind.DOUBT && random.nextBoolean())) {
                board.add(attempt.id());
            }
            lateReports.add(() -> box.report(attempt, kind));
            if (random.nextInt(3) == 0) {
                box.passDeadline(attempt);
            } else {
                box.report(attempt, kind);
            }
            return true;
        }

        private void readBack() {
            box.readBegunAt(box.pool.nowMs() + TestOutbox.DAY.toMillis());
            for (Doubt doubt : box.doubts.ready()) {
                box.doubts.resolve(
                        doubt, board.contains(doubt.id()) ? new Evidence(Finding.FOUND, "{}") : Evidence.ABSENT);
            }
        }
    }
}
