package io.boardpool.worker.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.agents.Usage;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class UsageReadingsTest {
    private static Usage.Recent sent(long posts) {
        Usage usage = new Usage(0, posts, 0, 0, 0, 0, 0, 0, posts);
        return new Usage.Recent(usage, usage);
    }

    @Test
    void onlyTheBusiestConfiguredAgentsGetALabelAndTheTotalStays() {
        Map<String, Usage.Recent> byAgent = Map.of(
                "ann", sent(1), "bob", sent(2), "cat", sent(4), "invented", sent(8), "*", sent(16), "", sent(32));

        assertThat(UsageReadings.byLabel(byAgent, Set.of("ann", "bob", "cat", "idle"), 2))
                .isEqualTo(Map.of("cat", sent(4), "bob", sent(2), "*", sent(57)));
    }
}
