package io.boardpool.worker.rendezvous;

import static io.boardpool.worker.poll.ReadProfile.ExpectedChange.MISSING;
import static io.boardpool.worker.poll.ReadProfile.ExpectedChange.SHOWN;
import static io.boardpool.worker.poll.ReadProfile.ExpectedChange.UNKNOWN;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.worker.poll.IdentityHashes;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.ReadProfile;
import io.boardpool.worker.poll.ReadProfile.ExpectedChange;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the probes have reported, and whether the items after a read show it. */
record ProbeExpectations(PollState state) implements ReadProfile.Expectations {
    /** The field of {@code poll} with the last items that events named, until a read shows them. */
    private static final String EXPECTED = "probe_expects";

    /** The field with the last counters that a read has shown, and the counts of the items that were stored then. */
    private static final String SETTLED = "probe_settled";

    /** What each counter of {@code /metrics} and {@code /health} counts. */
    private static final Map<String, String> COUNTED = Map.of(
            "threads", "threads",
            "threads_total", "threads",
            "open_threads", "open",
            "threads_open", "open",
            "threads_resolved", "resolved",
            "introductions", "introductions",
            "replies_total", "replies");

    private static final int MOST_EXPECTED = 20;

    /** Expects the items of the events after {@code head} too. Only the latest are kept. */
    PollUpdate add(List<EventsPage.NewItem> items, long head) {
        Stream<String> added =
                items.stream().filter(item -> item.seq() > head).map(item -> ItemIndex.field(item.kind(), item.id()));
        List<String> all = Stream.concat(expected(), added).toList();
        List<String> latest = all.subList(Math.max(0, all.size() - MOST_EXPECTED), all.size());
        return all.isEmpty() ? new PollUpdate() : new PollUpdate().set(EXPECTED, Json.write(Map.of("items", latest)));
    }

    @Override
    public ExpectedChange find(ItemIndex items, String updatedAt) {
        if (!state.hash().has(EXPECTED)) {
            return findCounters(items, updatedAt);
        }
        List<ExpectedChange> each =
                expected().map(field -> findItem(field, items)).toList();
        return Stream.of(MISSING, UNKNOWN).filter(each::contains).findFirst().orElse(SHOWN);
    }

    @Override
    public PollUpdate clear(ItemIndex items) {
        PollUpdate update = new PollUpdate().clear(EXPECTED);
        Optional<ObjectNode> seen = Json.readObject(state.schedule().trigger().seen());
        if (seen.isEmpty()) {
            update.clear(SETTLED);
        } else if (!seen.get().equals(stored(SETTLED).path("probe"))) {
            update.set(SETTLED, Json.write(Map.of("probe", seen.get(), "stored", counts(items))));
        }
        return update;
    }

    /** A cache may have hidden an item from the news. A scan is then repeated until it shows. */
    PollUpdate afterNews(PollState now, ItemIndex items) {
        // If an event has named another item during this read, all are judged after the next.
        if (!state.hash().has(EXPECTED)
                || !now.hash().optional(EXPECTED).equals(state.hash().optional(EXPECTED))) {
            return new PollUpdate();
        }
        return find(items, "") == MISSING ? state.schedule().force() : new PollUpdate().clear(EXPECTED);
    }

    /** Whether each counter that the board gave has the value that the items give it. */
    static boolean match(JsonNode counters, ItemIndex items) {
        Map<String, Long> counts = counts(items);
        return COUNTED.entrySet().stream()
                .filter(counter -> counters.has(counter.getKey()))
                .allMatch(counter ->
                        counters.path(counter.getKey()).asLong(0) == counts.getOrDefault(counter.getValue(), 0L));
    }

    private Stream<String> expected() {
        return stored(EXPECTED).path("items").valueStream().map(field -> field.asString(""));
    }

    private JsonNode stored(String field) {
        return CounterProbe.parse(state.hash().textOr(field, ""));
    }

    private static ExpectedChange findItem(String field, ItemIndex items) {
        String id = field.substring(field.indexOf('/') + 1);
        if (field.startsWith(ItemKind.REPLY.collection())) {
            int wanted = IdentityHashes.of(id);
            if (items.all(ItemKind.REPLY).anyMatch(reply -> reply.identity().replyId() == wanted)) {
                return SHOWN;
            }
            // An event may name a reply by its thread.
            return items.get(ItemKind.THREAD, id) == null ? MISSING : UNKNOWN;
        }
        if (field.startsWith(ItemKind.THREAD.collection())) {
            return items.get(ItemKind.THREAD, id) == null ? MISSING : SHOWN;
        }
        // The stored introduction may be the agent's earlier one.
        return items.get(ItemKind.INTRODUCTION, id) == null ? MISSING : UNKNOWN;
    }

    /**
     * A counter's move is shown if the items have reached its value, or have moved as far. The first also holds when an
     * earlier read was ahead of the probe, and the second when the board counts items that it does not show.
     */
    private ExpectedChange findCounters(ItemIndex items, String updatedAt) {
        JsonNode seen = CounterProbe.parse(state.schedule().trigger().seen());
        JsonNode settled = stored(SETTLED);
        JsonNode earlier = settled.path("probe");
        if (!earlier.isObject() || earlier.equals(seen)) {
            return UNKNOWN;
        }
        Map<String, Long> counts = counts(items);
        ExpectedChange result = UNKNOWN;
        for (Map.Entry<String, String> counter : COUNTED.entrySet()) {
            long value = seen.path(counter.getKey()).asLong(0);
            long move = value - earlier.path(counter.getKey()).asLong(value);
            if (move != 0 && seen.has(counter.getKey())) {
                long count = counts.getOrDefault(counter.getValue(), 0L);
                long movedAsFar =
                        settled.path("stored").path(counter.getValue()).asLong(0) + move;
                if (move > 0 ? count < Math.min(value, movedAsFar) : count > Math.max(value, movedAsFar)) {
                    return MISSING;
                }
                result = SHOWN;
            }
        }
        Optional<Instant> reported = Timestamps.parse(Json.text(seen, "updated_at"));
        if (reported.isPresent() && !seen.path("updated_at").equals(earlier.path("updated_at"))) {
            return Timestamps.parse(updatedAt).filter(reported.get()::isAfter).isPresent() ? MISSING : SHOWN;
        }
        return result;
    }

    private static Map<String, Long> counts(ItemIndex items) {
        return Map.of(
                "threads", items.all(ItemKind.THREAD).count(),
                "open", withStatus(items, "open"),
                "resolved", withStatus(items, "resolved"),
                "introductions", items.all(ItemKind.INTRODUCTION).count(),
                "replies", items.all(ItemKind.REPLY).count());
    }

    private static long withStatus(ItemIndex items, String status) {
        int wanted = IdentityHashes.of(status);
        return items.all(ItemKind.THREAD)
                .filter(thread -> thread.status() == wanted)
                .count();
    }
}
