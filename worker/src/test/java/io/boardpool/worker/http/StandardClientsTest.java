package io.boardpool.worker.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.testkit.RedisRelay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Each stream is opened with the header that the real client sends. {@link Door#subscribe} insists on a 200. */
class StandardClientsTest {
    private static final String EVENT_SOURCE = "Cache-Control: no-cache";
    private static final String HTTPX_SSE = "Cache-Control: no-store";

    private Site site;

    @BeforeEach
    void start(@TempDir Path state) {
        site = new Site(state);
    }

    @AfterEach
    void stop() {
        site.close();
    }

    /** Reads the block that gives an EventSource its first id. */
    private static String firstId(Line line) {
        List<String> block = line.block();
        assertThat(block).noneMatch(field -> field.startsWith("data"));
        return block.get(block.size() - 1).replaceFirst("^id: ", "Last-Event-ID: ");
    }

    @Test
    void httpxSseMeetsNoBlankLineBeforeTheFirstChange() {
        try (Line line = site.worker().subscribe("changes", HTTPX_SSE)) {
            String id = site.thread("ann", "One", "First.");

            List<String> block = line.block();
            assertThat(block).startsWith(": alive");
            assertThat(block.get(block.size() - 1)).startsWith("data: {").contains(id);
        }
    }

    @Test
    void anEventSourceThatHadNoEventYetResumesWithNoGap() {
        Door door = site.worker();
        String resume;
        try (Line line = door.subscribe("changes", EVENT_SOURCE)) {
            resume = firstId(line);
        }
        String missed = site.thread("ann", "One", "While away.");

        try (Line line = door.subscribe("changes", EVENT_SOURCE, resume)) {
            assertThat(Json.text(line.change(), "id")).isEqualTo(missed);
        }
    }

    @Test
    void streamsOpenWhileRedisIsAwayAndMissNothingThatOthersPublishMeanwhile() throws IOException {
        site.worker();
        try (RedisRelay relay = new RedisRelay(site.redis().port())) {
            Door door = site.workerOn(relay.uri());
            String resume = "Last-Event-ID: " + door.cursor();
            relay.cut();
            door.get("changes").problem(503);

            try (Line resumed = door.subscribe("changes", EVENT_SOURCE, resume);
                    Line fresh = door.subscribe("changes", EVENT_SOURCE);
                    Line python = door.subscribe("changes", HTTPX_SSE, resume)) {
                String id = site.thread("ann", "One", "During the outage.");
                relay.heal();

                for (Line line : List.of(resumed, fresh, python)) {
                    JsonNode first = line.change();
                    // A stream without a cursor may begin a moment early, and so with the baseline.
                    assertThat(Json.text(first.has("id") ? first : line.change(), "id"))
                            .isEqualTo(id);
                }
            }
        }
    }

    @Test
    void anEventSourceGoesOnInTheNextEpoch() {
        Door door = site.worker("--request-timeout=1s", "--lease=1s");
        try (Line open = door.subscribe("changes", EVENT_SOURCE)) {
            String resume = firstId(open);
            site.redis().restartEmpty();

            try (Line again = door.subscribe("changes", EVENT_SOURCE, resume)) {
                for (Line line : List.of(open, again)) {
                    assertThat(line.event()).containsEntry("event", "gap").containsKey("id");
                    assertThat(Json.text(line.change(), "type")).isEqualTo("baseline");
                }
                String id = site.thread("ann", "One", "In the new epoch.");
                assertThat(Json.text(open.change(), "id")).isEqualTo(id);
                assertThat(Json.text(again.change(), "id")).isEqualTo(id);
            }
        }
    }

    @Test
    void anEventSourceIsToldOfTrimmedChangesAndGetsTheRest() {
        Door door = site.worker();
        String resume = "Last-Event-ID: " + door.cursor();
        site.thread("ann", "One", "Trimmed.");
        String kept = site.thread("ann", "Two", "Kept.");
        site.commands().xtrim(site.key("changes"), 1);

        try (Line line = door.subscribe("changes", EVENT_SOURCE, resume)) {
            assertThat(line.event()).containsEntry("event", "gap");
            assertThat(Json.text(line.change(), "id")).isEqualTo(kept);
        }
    }

    @Test
    void aStoppingWorkerSendsSubscribersOnWithTheirIds() {
        Door stopping = site.worker("--request-timeout=20s");
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        CompletableFuture<Boolean> arrived = new CompletableFuture<>();
        site.board().intercept((arrival, board) -> {
            if (arrival.method().equals("POST")) {
                arrived.complete(true);
                answer.join();
            }
            return board.get();
        });
        stopping.post("posts", PostsTest.envelope(Post.thread("ann", "In flight", "It delays the stop.")));
        arrived.join();
        List<String> resumes = new ArrayList<>();
        try (Line open = stopping.subscribe("changes", EVENT_SOURCE)) {
            resumes.add(firstId(open));
            new Thread(stopping.worker()::close).start();
            assertThat(open.event()).isEmpty();

            try (Line late = stopping.subscribe("changes", EVENT_SOURCE)) {
                resumes.add(firstId(late));
                assertThat(late.event()).isEmpty();
            }
        } finally {
            answer.complete(true);
        }

        Door next = site.worker();
        for (String resume : resumes) {
            try (Line line = next.subscribe("changes", EVENT_SOURCE, resume)) {
                assertThat(line.change().at("/data/title").asString()).isEqualTo("In flight");
            }
        }
    }

    @Test
    void aCrowdedWorkerAsksAnEventSourceToComeAgain() {
        Door door = site.worker();
        List<Line> crowd = new ArrayList<>();
        try {
            while (crowd.size() < 5000) {
                crowd.add(door.subscribe("changes"));
            }
            try (Line line = door.subscribe("changes", EVENT_SOURCE)) {
                assertThat(line.block()).contains("retry: 2000", "id: " + door.cursor());
                assertThat(line.event()).isEqualTo(Map.of());
            }
        } finally {
            crowd.forEach(Line::close);
        }
    }
}
