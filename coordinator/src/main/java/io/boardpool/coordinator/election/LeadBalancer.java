package io.boardpool.coordinator.election;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Decides when a worker hands boards over, and to whom. All peers make the same plan from the same counts, and each
 * carries out its own part. A plan moves no more boards than it takes to bring all counts within one of each other.
 */
public final class LeadBalancer {
    /** A newcomer gets boards only after it has stayed for this many heartbeats. */
    private static final int SETTLED_BEATS = 3;

    private static final int MOST_BEATS = 300;

    private final String worker;
    private Map<String, Integer> last = Map.of();
    private int unchangedBeats;
    private int neededBeats = SETTLED_BEATS;

    public LeadBalancer(String worker) {
        this.worker = worker;
    }

    /**
     * Call it after each heartbeat. Returns a successor for each board that this worker is to hand over now.
     *
     * @param led how many boards each peer leads
     * @param boards how many they serve
     */
    public List<String> afterBeat(Map<String, Integer> led, int boards) {
        if (!led.keySet().equals(last.keySet()) || isEven(led, boards)) {
            neededBeats = SETTLED_BEATS;
        }
        unchangedBeats = led.equals(last) ? unchangedBeats + 1 : 0;
        last = led;
        // A board that no peer leads may be on its way to one, so the counts are trusted later.
        if (unchangedBeats < (total(led) == boards ? neededBeats : 3 * neededBeats)) {
            return List.of();
        }
        unchangedBeats = 0;
        List<String> successors = successorsOf(worker, led);
        if (!successors.isEmpty()) {
            // If the boards come back, their successor cannot lead them, and each try leaves them without a leader.
            neededBeats = Math.min(2 * neededBeats, MOST_BEATS);
        }
        return successors;
    }

    private static List<String> successorsOf(String worker, Map<String, Integer> led) {
        Map<String, Integer> planned = new TreeMap<>(led);
        List<String> successors = new ArrayList<>();
        while (widestGap(planned) > 1) {
            String from = Collections.max(planned.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            String to = Collections.min(planned.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            planned.merge(from, -1, Integer::sum);
            planned.merge(to, 1, Integer::sum);
            if (from.equals(worker)) {
                successors.add(to);
            }
        }
        return successors;
    }

    private static boolean isEven(Map<String, Integer> led, int boards) {
        return total(led) == boards && widestGap(led) <= 1;
    }

    private static int widestGap(Map<String, Integer> led) {
        return led.isEmpty() ? 0 : Collections.max(led.values()) - Collections.min(led.values());
    }

    private static int total(Map<String, Integer> led) {
        return led.values().stream().mapToInt(Integer::intValue).sum();
    }
}
