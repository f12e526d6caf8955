package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.agents.AgentRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class FleetPropertyTest {
    private static final List<String> PRIORITIES = List.of("urgent", "normal", "bulk");

    @Property(seed = "15", tries = 8, shrinking = ShrinkingMode.OFF)
    void everyPostGoesOutOnceInOrderWithinItsShareAndOnlyIfApproved(@ForAll long seed) {
        try (TestBoard board = new TestBoard()) {
            board.fleet = new Fleet(
                    Map.of("a0", TestRules.agent("write 2/5m"), "a1", TestRules.agent("review", "thread 1/3m")),
                    AgentRules.NONE);
            TestQueue queue = new TestQueue(board, "write 5/1m", "write 3/1m each", "thread 2/2m");
            board.set(Key.SECRETS, Map.of("a2", "its own"));
            Random random = new Random(seed);
            List<String> released = new ArrayList<>();
            List<String> pending = new ArrayList<>();
            List<SendAttempt> inFlight = new ArrayList<>();
            List<String> sent = new ArrayList<>();
            List<Long> timesOfA0 = new ArrayList<>();
            for (int step = 0;
                    step < 2000 && (step < 150 || sent.size() < queue.names.size() || !inFlight.isEmpty());
                    step++) {
                int choice = random.nextInt(8);
                if (choice < 2 && step < 150) {
                    String name = "a%d %s %d %s"
                            .formatted(
                                    random.nextInt(4),
                                    random.nextBoolean() ? "thread" : "reply",
                                    step,
                                    PRIORITIES.get(random.nextInt(3)));
                    queue.post(name);
                    (name.startsWith("a1") ? pending : released).add(name);
                } else if (choice == 2 && !pending.isEmpty()) {
                    released.add(pending.remove(random.nextInt(pending.size())));
                    queue.outbox.approve(queue.idOf(released.get(released.size() - 1)));
                } else if (choice == 3) {
                    inFlight.forEach(attempt -> queue.report(attempt, Kind.SENT));
                    inFlight.clear();
                    board.clock.advance(Duration.ofSeconds(61));
                } else {
                    queue.claim().ifPresent(attempt -> {
                        String name = queue.names.get(attempt.post().id());
                        assertThat(released).contains(name);
                        assertThat(inFlight)
                                .noneMatch(other -> other.post()
                                        .agent()
                                        .equals(attempt.post().agent()));
                        inFlight.add(attempt);
                        sent.add(name);
                        if (name.startsWith("a0")) {
                            timesOfA0.add(attempt.permit().grantedMs());
                        }
                    });
                }
            }

            assertThat(sent).containsExactlyInAnyOrderElementsOf(queue.names.values());
            assertThat(byKind(sent)).isEqualTo(byKind(released));
            for (int n = 2; n < timesOfA0.size(); n++) {
                assertThat(timesOfA0.get(n) - timesOfA0.get(n - 2)).isGreaterThanOrEqualTo(300_000);
            }
        }
    }

    /** By agent, write and priority. */
    private static Map<String, List<String>> byKind(List<String> names) {
        Map<String, List<String>> kinds = new HashMap<>();
        names.forEach(name -> kinds.computeIfAbsent(name.replaceFirst(" [0-9]+", ""), kind -> new ArrayList<>())
                .add(name));
        return kinds;
    }
}
