package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code /metrics} or {@code /health}: a change shows as a counter that moved. */
public record CounterProbe(ProbeMode mode, String total, String open, List<String> others) implements Probe {
    public static final CounterProbe HEALTH =
            new CounterProbe(ProbeMode.HEALTH, "threads", "open_threads", List.of("introductions"));
    public static final CounterProbe METRICS = new CounterProbe(
            ProbeMode.METRICS, "threads_total", "threads_open", List.of("introductions", "replies_total"));

    private static final String RESOLVED = "threads_resolved";
    private static final String UPDATED_AT = "updated_at";

    /** Empty if the answer lacks a counter. */
    public Optional<ObjectNode> read(Outcome.Answered answer) {
        ObjectNode json = Json.object();
        Map<String, JsonSpan> fields = JsonSpan.of(answer.body()).members().orElse(Map.of());
        Stream.concat(counters(), Stream.of(RESOLVED, UPDATED_AT))
                .forEach(name -> Optional.ofNullable(fields.get(name))
                        .flatMap(JsonSpan::parse)
                        .ifPresent(value -> json.set(name, value)));
        return counters().allMatch(name -> json.path(name).isInt()) ? Optional.of(json) : Optional.empty();
    }

    @Override
    public BoardRequest request(PollState state, boolean mayWait) {
        return new BoardRequest(BoardRequest.POLLER, mode.path(), Freshness.NO_CACHE, null, Duration.ZERO);
    }

    @Override
    public Showing interpret(
            PollState state, BoardRequest request, Outcome.Answered answer, Duration took, PollUpdate notes)
            throws PollFailure {
        ObjectNode json =
                read(answer).orElseThrow(() -> new PollFailure(mode.path() + " answered without its counters"));
        Freshness freshness = new Freshness(PollField.PROBE_FRESHNESS.text(state), 0);
        long receivedMs = state.nowMs();
        boolean newer = freshness.admit(answer, Json.text(json, UPDATED_AT), receivedMs - took.toMillis(), receivedMs);
        notes.set(PollField.PROBE_FRESHNESS, freshness.toJson());
        if (!newer) {
            return Showing.WORKS;
        }
        ObjectNode now = Json.object();
        Stream.concat(counters(), Stream.of(RESOLVED))
                .filter(name -> json.path(name).isInt())
                .forEach(name -> now.set(name, json.path(name)));

        JsonNode last = Json.readObject(PollField.PROBE_SEEN.text(state)).orElseGet(Json::object);
        String stamp = isNews(Json.text(json, UPDATED_AT), answer, state)
                ? Json.text(json, UPDATED_AT)
                : Json.text(last, UPDATED_AT);
        notes.set(PollField.PROBE_SEEN, Json.write(stamp.isEmpty() ? now : now.put(UPDATED_AT, stamp)));

        JsonNode before = Json.readObject(PollField.PROBE_VALUE.text(state)).orElseGet(Json::object);
        boolean statusChanged = count(now, total) - count(now, open) != count(before, total) - count(before, open)
                || count(now, RESOLVED) != count(before, RESOLVED);
        if (statusChanged
                || !before.has(total)
                || counters().anyMatch(name -> count(now, name) < count(before, name))) {
            notes.set(PollField.PROBE_DEEP, true);
        }
        return Showing.WORKS;
    }

    /**
     * Whether {@code updated_at} shows something that the last read did not, such as a repeated introduction. On some
     * boards it is just the time of the request, so only one that lies clearly in the past counts.
     */
    private static boolean isNews(String stamp, Outcome.Answered answer, PollState state) {
        Optional<Instant> read = Timestamps.parse(PollField.UPDATED_AT.text(state));
        return Timestamps.parse(stamp)
                .filter(time ->
                        answer.date().filter(time.plusSeconds(2)::isBefore).isPresent())
                .filter(time -> read.filter(time::isAfter).isPresent())
                .isPresent();
    }

    private Stream<String> counters() {
        return Stream.concat(Stream.of(total, open), others.stream());
    }

    private static long count(JsonNode counters, String name) {
        return counters.path(name).asLong(0);
    }
}
