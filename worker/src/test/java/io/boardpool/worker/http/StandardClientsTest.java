package io.boardpool.worker.http;

import static io.boardpool.worker.http.HttpSteps.cursorNow;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static io.boardpool.worker.http.HttpSteps.openThread;
import static io.boardpool.worker.http.HttpSteps.skipQuarantine;
import static io.boardpool.worker.http.RawConnection.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Each stream is opened with the header that the real client sends. {@link RawConnection#subscribe} insists on a 200. */
class StandardClientsTest {
    private static final String EVENT_SOURCE = "Cache-Control: no-cache";
    private static final String HTTPX_SSE = "Cache-Control: no-store";

    @AutoClose
    private final TestPool pool = HttpSteps.newPoolOnOwnRedis();

    /** Reads a block that gives an EventSource an id without an event, and returns the header that resumes there. */
    private static String nextId(RawConnection stream) {
        List<String> block = stream.block();
        assertThat(block).noneMatch(field -> field.startsWith("data"));
        return block.get(block.size() - 1).replaceFirst("^id: ", "Last-Event-ID: ");
    }

    @Test
    void httpxSseMeetsNoBlankLineBeforeTheFirstChange() {
        try (RawConnection stream = subscribe(pool.start(), "changes", HTTPX_SSE)) {
            String id = openThread(pool, "ann", "One", "First.");

            List<String> block = stream.block();
            assertThat(block).startsWith(": alive");
            assertThat(block.get(block.size() - 1)).startsWith("data: {").contains(id);
        }
    }

    @Test
    void aQuietStreamGetsItsIdAgainAfterFifteenSeconds() {
        try (RawConnection stream = subscribe(pool.start(), "changes", EVENT_SOURCE)) {
            String first = nextId(stream);
            pool.clock.advance(Duration.ofSeconds(15));

            assertThat(assertTimeout(Duration.ofSeconds(14), () -> nextId(stream)))
                    .isEqualTo(first);
        }
    }

    @Test
    void anEventSourceThatHadNoEventYetResumesWithNoGap() {
        RunningWorker worker = pool.start();
        String resume;
        try (RawConnection stream = subscribe(worker, "changes", EVENT_SOURCE)) {
            resume = nextId(stream);
        }
        String missed = openThread(pool, "ann", "One", "While away.");

        try (RawConnection stream = subscribe(worker, "changes", EVENT_SOURCE, resume)) {
            assertThat(Json.text(stream.change(), "id")).isEqualTo(missed);
        }
    }

    @Test
    void streamsOpenWhileRedisIsAwayAndMissNothingThatOthersPublishMeanwhile() {
        pool.start();
        RedisRelay relay = pool.relay();
        RunningWorker worker = pool.start("--redis=" + relay.uri());
        String resume = "Last-Event-ID: " + cursorNow(worker);
        relay.cut();
        worker.get("changes").problem(503);

        try (RawConnection resumed = subscribe(worker, "changes", EVENT_SOURCE, resume);
                RawConnection fresh = subscribe(worker, "changes", EVENT_SOURCE);
                RawConnection python = subscribe(worker, "changes", HTTPX_SSE, resume)) {
            String id = openThread(pool, "ann", "One", "During the outage.");
            relay.heal();

            for (RawConnection stream : List.of(resumed, fresh, python)) {
                JsonNode first = stream.change();
                // A stream without a cursor may begin a moment early, and so with the baseline.
                assertThat(Json.text(first.has("id") ? first : stream.change(), "id"))
                        .isEqualTo(id);
            }
        }
    }

    @Test
    void anEventSourceGoesOnInTheNextEpoch() {
        RunningWorker worker = pool.start();
        try (RawConnection open = subscribe(worker, "changes", EVENT_SOURCE)) {
            String resume = nextId(open);
            pool.server.restartEmpty();

            try (RawConnection again = subscribe(worker, "changes", EVENT_SOURCE, resume)) {
                skipQuarantine(pool);
                for (RawConnection stream : List.of(open, again)) {
                    assertThat(stream.event()).containsEntry("event", "gap").containsKey("id");
                    assertThat(Json.text(stream.change(), "type")).isEqualTo("baseline");
                }
                String id = openThread(pool, "ann", "One", "In the new epoch.");
                assertThat(Json.text(open.change(), "id")).isEqualTo(id);
                assertThat(Json.text(again.change(), "id")).isEqualTo(id);
            }
        }
    }

    @Test
    void anEventSourceIsToldOfTrimmedChangesAndGetsTheRest() {
        RunningWorker worker = pool.start();
        String resume = "Last-Event-ID: " + cursorNow(worker);
        openThread(pool, "ann", "One", "Trimmed.");
        String kept = openThread(pool, "ann", "Two", "Kept.");
        pool.redis().xtrim(pool.key(Key.CHANGES), 1);

        try (RawConnection stream = subscribe(worker, "changes", EVENT_SOURCE, resume)) {
            assertThat(stream.event()).containsEntry("event", "gap");
            assertThat(Json.text(stream.change(), "id")).isEqualTo(kept);
        }
    }

    @Test
    void aStoppingWorkerSendsSubscribersOnWithTheirIds() {
        RunningWorker stopping = pool.start();
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        CompletableFuture<Boolean> arrived = new CompletableFuture<>();
        pool.board.intercept((arrival, board) -> {
            if (arrival.method().equals("POST")) {
                arrived.complete(true);
                answer.join();
            }
            return board.get();
        });
        stopping.post("posts", envelope(Post.thread("ann", "In flight", "It delays the stop.")));
        arrived.join();
        List<String> resumes = new ArrayList<>();
        try (RawConnection open = subscribe(stopping, "changes", EVENT_SOURCE)) {
            resumes.add(nextId(open));
            new Thread(stopping.worker::close).start();
            assertThat(open.event()).isEmpty();

            try (RawConnection late = subscribe(stopping, "changes", EVENT_SOURCE)) {
                resumes.add(nextId(late));
                assertThat(late.event()).isEmpty();
            }
        } finally {
            answer.complete(true);
        }

        RunningWorker next = pool.start();
        for (String resume : resumes) {
            try (RawConnection stream = subscribe(next, "changes", EVENT_SOURCE, resume)) {
                assertThat(stream.change().at("/data/title").asString()).isEqualTo("In flight");
            }
        }
    }

    @Test
    void aCrowdedWorkerAsksAnEventSourceToComeAgain() {
        RunningWorker worker = pool.start();
        String request =
                "GET " + worker.target("changes") + " HTTP/1.0\r\nHost: localhost\r\nAccept: text/event-stream\r\n\r\n";
        List<RawConnection> crowd = RawConnection.openMany(worker, 5000, request);
        try {
            assertThat(crowd).allMatch(stream -> stream.status() == 200);
            try (RawConnection stream = subscribe(worker, "changes", EVENT_SOURCE)) {
                assertThat(stream.block()).contains("retry: 2000", "id: " + cursorNow(worker));
                assertThat(stream.event()).isEqualTo(Map.of());
            }
        } finally {
            crowd.forEach(RawConnection::close);
        }
    }
}
