package io.boardpool.worker.poll;

import io.boardpool.common.Json;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Asks {@code /health} whether a counter has moved. */
final class Prober {
    private static final List<String> COUNTERS = List.of("threads", "open_threads", "introductions");

    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final Failures failures;

    Prober(PollSettings settings, LeaderRequests requests, FeedWriter writer) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.failures = new Failures("probe", Note.PROBE_FAILURES, Note.PROBE_FAILING, settings);
    }

    long dueAtMs(PollState state) {
        return settings.probe() == ProbeMode.OFF ? Long.MAX_VALUE : Note.NEXT_PROBE_MS.number(state);
    }

    Duration tryProbe(Term term, PollState state) {
        return requests.withToken(term, Duration.ZERO, token -> {
            long next = token.grantedMs()
                    + BackoffPolicy.jittered(settings.probeInterval()).toMillis();
            writer.note(
                    term,
                    new Notes()
                            .set(Note.PROBE, "health")
                            .set(Note.NEXT_PROBE_MS, next)
                            .fields());
            Notes notes = new Notes();
            BoardRequest request = BoardRequest.poll("/health");
            try {
                JsonNode now = counters(PollFailure.expect(request, requests.send(term, token, request), 200));
                JsonNode before = Json.readObject(Note.PROBE_VALUE.text(state)).orElseGet(Json::object);
                notes.set(Note.PROBE_SEEN, Json.write(now));
                if (settled(now) != settled(before)
                        || COUNTERS.stream()
                                .anyMatch(name -> now.path(name).asLong()
                                        < before.path(name).asLong(0))) {
                    notes.set(Note.PROBE_DEEP, true);
                }
                failures.reset(state, notes);
            } catch (PollFailure failure) {
                notes.set(
                        Note.NEXT_PROBE_MS,
                        Math.max(
                                next,
                                state.nowMs()
                                        + failures.add(state, failure, notes).toMillis()));
            }
            writer.note(term, notes.fields());
        });
    }

    private static long settled(JsonNode counters) {
        return counters.path("threads").asLong(0)
                - counters.path("open_threads").asLong(0);
    }

    private static JsonNode counters(Outcome.Answered answer) throws PollFailure {
        ObjectNode all = Json.readObject(answer.text()).orElseGet(Json::object);
        if (!COUNTERS.stream().allMatch(name -> all.path(name).isInt())) {
            throw new PollFailure("/health has no counters");
        }
        return all.retain(COUNTERS);
    }
}
