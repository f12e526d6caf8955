package io.boardpool.coordinator.election;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeadBalancerTest {
    @Test
    void workersThatPlanApartEvenOutWithTheFewestMovesAndThenRest() {
        Random random = new Random(14);
        for (int round = 0; round < 200; round++) {
            Map<String, Integer> led = new HashMap<>();
            Map<String, LeadBalancer> spreads = new HashMap<>();
            for (int worker = random.nextInt(8); worker >= 0; worker--) {
                led.put("w" + worker, random.nextInt(1 + random.nextInt(200)));
                spreads.put("w" + worker, new LeadBalancer("w" + worker));
            }
            Map<String, Integer> first = Map.copyOf(led);
            int boards = led.values().stream().mapToInt(count -> count).sum();
            int moves = 0;

            for (int beat = 0; beat < 30; beat++) {
                Map<String, Integer> seen = Map.copyOf(led);
                for (var worker : spreads.entrySet()) {
                    for (String successor : worker.getValue().afterBeat(seen, boards)) {
                        led.merge(worker.getKey(), -1, Integer::sum);
                        led.merge(successor, 1, Integer::sum);
                        moves++;
                    }
                }
            }

            assertThat(Collections.max(led.values()) - Collections.min(led.values()))
                    .as("%s", first)
                    .isLessThanOrEqualTo(1);
            int gained = led.keySet().stream()
                    .mapToInt(id -> Math.max(0, led.get(id) - first.get(id)))
                    .sum();
            assertThat(moves).as("%s", first).isEqualTo(gained);
        }
    }

    @Test
    void aWorkerThatKeepsRestartingIsHandedNothing() {
        LeadBalancer spread = new LeadBalancer("ann");
        for (int beat = 0; beat < 60; beat++) {
            assertThat(spread.afterBeat(beat % 4 == 0 ? Map.of("ann", 10) : Map.of("ann", 10, "bob", 0), 10))
                    .isEmpty();
        }
    }

    @Test
    void handoversThatDoNotLastComeMoreAndMoreRarely() {
        LeadBalancer spread = new LeadBalancer("ann");

        List<Integer> beats = IntStream.range(0, 100)
                .filter(beat ->
                        !spread.afterBeat(Map.of("ann", 10, "bob", 0), 10).isEmpty())
                .boxed()
                .toList();

        assertThat(beats).containsExactly(3, 9, 21, 45, 93);
    }
}
