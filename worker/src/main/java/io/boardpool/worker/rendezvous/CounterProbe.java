package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.ProbeTrigger;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.Freshness;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.PollResponse;
import io.boardpool.worker.poll.Probe;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code /metrics} or {@code /health}: a change shows as a counter that moved. The last three name its counters. */
record CounterProbe(String name, String total, String open, List<String> others) implements Probe {
    static final CounterProbe HEALTH = new CounterProbe("health", "threads", "open_threads", List.of("introductions"));
    static final CounterProbe METRICS =
            new CounterProbe("metrics", "threads_total", "threads_open", List.of("introductions", "replies_total"));

    static final String UPDATED_AT = "updated_at";

    private static final String RESOLVED = "threads_resolved";

    /** The field of {@code poll} that says how new the last counters are. */
    private static final String FRESHNESS = "probe_freshness";

    @Override
    public String route() {
        return "/" + name;
    }

    @Override
    public PollUpdate reset() {
        return new PollUpdate().clear(FRESHNESS);
    }

    @Override
    public BoardRequest request(PollState state, boolean mayWait) {
        return new BoardRequest(BoardRequest.POLLER, route(), Freshness.NO_CACHE, null, Duration.ZERO);
    }

    /** The counters of an answer. Empty if it lacks one that it must have. */
    Optional<ObjectNode> read(Outcome.Answered answer) {
        ObjectNode json = Json.object();
        Map<String, JsonSpan> fields = JsonSpan.of(answer.body()).members().orElse(Map.of());
        Stream.concat(counters(), Stream.of(RESOLVED, UPDATED_AT))
                .forEach(field -> Optional.ofNullable(fields.get(field))
                        .flatMap(JsonSpan::parse)
                        .filter(value -> value.isInt() || field.equals(UPDATED_AT))
                        .ifPresent(value -> json.set(field, value)));
        return counters().allMatch(json::has) ? Optional.of(json) : Optional.empty();
    }

    @Override
    public Result interpret(PollState state, PollResponse response, PollUpdate update) throws PollFailure {
        Outcome.Answered answer = response.ok();
        ObjectNode now = read(answer).orElseThrow(() -> new PollFailure(route() + " answered without its counters"));
        String updatedAt = Json.text(now, UPDATED_AT);
        now.remove(UPDATED_AT);
        Freshness freshness = new Freshness(state.hash().textOr(FRESHNESS, ""), 0);
        long receivedMs = state.nowMs();
        boolean newer =
                freshness.admit(answer, updatedAt, receivedMs - response.took().toMillis(), receivedMs);
        update.set(FRESHNESS, freshness.toJson());
        if (newer) {
            ProbeTrigger trigger = state.schedule().trigger();
            String kept = isNew(updatedAt, answer, state) ? updatedAt : Json.text(parse(trigger.seen()), UPDATED_AT);
            String value = Json.write(kept.isEmpty() ? now : now.put(UPDATED_AT, kept));
            update.add(trigger.see(value, needsAllPages(parse(trigger.handled()), now)));
        }
        return Result.WORKS;
    }

    /** A stored value as an object, which is empty if the value is damaged or another probe's. */
    static ObjectNode parse(String stored) {
        return Json.readObject(stored).orElseGet(Json::object);
    }

    /** A status change or a removal does not move the {@code updated_at} of page one. */
    private boolean needsAllPages(JsonNode before, JsonNode now) {
        boolean statusChanged = count(now, total) - count(now, open) != count(before, total) - count(before, open)
                || count(now, RESOLVED) != count(before, RESOLVED);
        return statusChanged
                || !before.has(total)
                || counters().anyMatch(field -> count(now, field) < count(before, field));
    }

    /**
     * Whether {@code updated_at} shows something that the last read did not, such as a repeated introduction. On some
     * boards it is just the time of the request, so only one that lies clearly in the past counts.
     */
    private static boolean isNew(String updatedAt, Outcome.Answered answer, PollState state) {
        Optional<Instant> read = Timestamps.parse(state.copy().updatedAt());
        return Timestamps.parse(updatedAt)
                .filter(time ->
                        answer.date().filter(time.plusSeconds(2)::isBefore).isPresent())
                .filter(time -> read.filter(time::isAfter).isPresent())
                .isPresent();
    }

    private Stream<String> counters() {
        return Stream.concat(Stream.of(total, open), others.stream());
    }

    private static long count(JsonNode counters, String field) {
        return counters.path(field).asLong(0);
    }
}
