package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.worker.poll.NextStep.Kind;
import io.boardpool.worker.poll.NextStep.Probing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NextStepTest {
    private static final long NOW_MS = 100;

    /** Nothing is due, and the probe's value has been read. */
    private static final String QUIET = "robots=digest next_robots_ms=900 next_instructions_ms=900 instructions_ms=10"
            + " next_read_ms=300 next_probe_ms=200 probe_seen=a probe_value=a";

    @ParameterizedTest
    @CsvSource({
        // the fields that differ from a quiet schedule, what the probe would send, the next step, its time
        "'', REQUEST, PROBE, 200",
        "'', NOTHING, READ, 300",
        "next_robots_ms=100 force_read=1, REQUEST, ROBOTS, 100",
        "robots= force_read=1, REQUEST, ROBOTS, 900",
        "next_instructions_ms=50 force_read=1, REQUEST, LIMITS, 100",
        "refused_ms=20, REQUEST, LIMITS, 100",
        "refused_ms=20 earliest_recheck_ms=500, REQUEST, PROBE, 200",
        "force_read=1 next_probe_ms=50, REQUEST, READ, 0",
        "force_read=1 earliest_read_ms=150, REQUEST, READ, 150",
        "probe_seen=b retry_read_ms=180, REQUEST, READ, 180",
        "reread_ms=170 read_back_ms=120, REQUEST, READ, 170",
        "read_back_ms=120, REQUEST, READ, 120",
        "next_read_ms=0 next_probe_ms=50 probe_seen= probe_value=, REQUEST, PROBE, 50",
        "next_read_ms=0 next_probe_ms=50 miss_suspects=2, REQUEST, PROBE, 50",
        "next_read_ms=0 next_probe_ms=50 miss_suspects=2 probe_failures=1, REQUEST, READ, 0",
        "probe_seen=b earliest_read_ms=250, REQUEST, PROBE, 200",
        "probe_seen=b earliest_read_ms=250, LONG_POLL, READ, 250",
        "earliest_listen_ms=250, LONG_POLL, PROBE, 250",
        "next_read_ms=soon, REQUEST, READ, 0"
    })
    void theNextStepFollowsFromTheStateAndTheTime(String changes, Probing probing, Kind kind, long atMs) {
        assertThat(next(changes, probing)).isEqualTo(new NextStep(kind, atMs));
    }

    @Test
    void nothingIsPlannedWhileRobotsTxtForbidsReading() {
        assertThat(next("blocked=yes force_read=1", Probing.REQUEST).atMs()).isEqualTo(NextStep.NEVER);
    }

    private static NextStep next(String changes, Probing probing) {
        Map<String, String> hash = new HashMap<>();
        for (String pair : (QUIET + " " + changes).strip().split(" ", -1)) {
            String[] parts = pair.split("=", -1);
            hash.put(parts[0], parts[1]);
        }
        hash.values().removeIf(String::isEmpty);
        PollState state = PollState.of(
                new Term("epoch", "owner", 1), new Fields(hash), new Fields(Map.of("now", "0")), List.of(), () -> 0);
        Kind kind = state.scan().steps() > 0 ? Kind.MORE : Kind.READ;
        return NextStep.of(
                state, probing, new NextStep(kind, state.schedule().dueAtMs().orElse(NextStep.NEVER)), NOW_MS);
    }
}
