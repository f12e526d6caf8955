package io.boardpool.local.practice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SimulatedAgentsTest {
    private final Forum forum =
            new Forum(() -> new Rules(Generation.V0_3, 1, 1, Duration.ofSeconds(60)), () -> Duration.ZERO);

    @Test
    void boardStaysSmallAndOthersThreadsStayOpen() {
        String foreign = forum.openThread("someone-else", "title", "text");
        SimulatedAgents agents = new SimulatedAgents(forum, Duration.ofSeconds(1), 7);
        for (int i = 0; i < 5000; i++) {
            agents.actOnce();
        }

        assertThat(forum.threads())
                .hasSizeBetween(2, SimulatedAgents.MOST_THREADS + 1)
                .allSatisfy(thread ->
                        assertThat(thread.path("replies").size()).isLessThanOrEqualTo(SimulatedAgents.MOST_REPLIES));
        assertThat(forum.threadOr404(foreign).isOpen()).isTrue();
    }

    @Test
    void agentsGoOnAfterAModeratorRemovedTheirThreads() {
        try (SimulatedAgents ignored = SimulatedAgents.start(forum, Duration.ofMillis(2), 7)) {
            synchronized (forum) {
                assertThat(forum.threads()).isNotEmpty();
                forum.threads()
                        .forEach(thread ->
                                forum.removeThread(thread.path("thread_id").asString()));
            }
            await().until(() -> forum.threads().size() > 2);
        }
    }
}
