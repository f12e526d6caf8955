package io.boardpool.worker.poll;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.PollState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Whether the stored items show what the probe has told of. */
enum ExpectedChange {
    SHOWN,
    MISSING,
    /** The probe told of nothing that can be looked for, such as mail. */
    UNKNOWN;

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

    /** Adds to the items that are expected, of which the latest are kept. */
    static void expect(PollState state, Stream<EventsPage.NewItem> items, PollUpdate notes) {
        List<String> all = Stream.concat(
                        expected(state), items.map(item -> item.kind().collection() + "/" + item.id()))
                .toList();
        if (!all.isEmpty()) {
            List<String> latest = all.subList(Math.max(0, all.size() - MOST_EXPECTED), all.size());
            notes.set(PollField.PROBE_EXPECTS, Json.write(Map.of("items", latest)));
        }
    }

    static ExpectedChange judge(PollState state, ItemIndex stored, String updatedAt) {
        if (!PollField.PROBE_EXPECTS.isIn(state)) {
            return counters(state, stored, updatedAt);
        }
        List<ExpectedChange> each =
                expected(state).map(field -> item(field, stored)).toList();
        return each.contains(MISSING) ? MISSING : each.contains(UNKNOWN) ? UNKNOWN : SHOWN;
    }

    private static Stream<String> expected(PollState state) {
        return Json.readObject(PollField.PROBE_EXPECTS.text(state))
                .orElseGet(Json::object)
                .path("items")
                .valueStream()
                .map(field -> field.asString(""));
    }

    /** Ends the wait for what the probe has told of so far. */
    static void settle(PollState state, ItemIndex stored, PollUpdate notes) {
        notes.clear(PollField.PROBE_EXPECTS);
        Optional<ObjectNode> seen = Json.readObject(PollField.PROBE_SEEN.text(state));
        if (seen.isEmpty()) {
            notes.clear(PollField.PROBE_SETTLED);
        } else if (!seen.get().equals(settled(state).path("probe"))) {
            notes.set(PollField.PROBE_SETTLED, Json.write(Map.of("probe", seen.get(), "stored", counts(stored))));
        }
    }

    private static ExpectedChange item(String field, ItemIndex stored) {
        String id = field.substring(field.indexOf('/') + 1);
        if (field.startsWith(ItemKind.REPLY.collection())) {
            int wanted = IdentityHashes.of(id);
            if (stored.all(ItemKind.REPLY).anyMatch(reply -> reply.traits().replyId() == wanted)) {
                return SHOWN;
            }
            return stored.get("threads/" + id) == null ? MISSING : UNKNOWN;
        }
        if (stored.get(field) == null) {
            return MISSING;
        }
        // The stored introduction may be the agent's earlier one.
        return field.startsWith(ItemKind.THREAD.collection()) ? SHOWN : UNKNOWN;
    }

    /**
     * A counter's move is shown if the stored items have reached its value, or have moved as far. The first also holds
     * when an earlier read was ahead of the probe, and the second when the board counts items that it does not show.
     */
    private static ExpectedChange counters(PollState state, ItemIndex stored, String updatedAt) {
        JsonNode seen = Json.readObject(PollField.PROBE_SEEN.text(state)).orElseGet(Json::object);
        JsonNode settled = settled(state);
        JsonNode earlier = settled.path("probe");
        if (!earlier.isObject() || earlier.equals(seen)) {
            return UNKNOWN;
        }
        Map<String, Long> counts = counts(stored);
        ExpectedChange verdict = UNKNOWN;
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
                verdict = SHOWN;
            }
        }
        Optional<Instant> told = Timestamps.parse(Json.text(seen, "updated_at"));
        if (told.isPresent() && !seen.path("updated_at").equals(earlier.path("updated_at"))) {
            return Timestamps.parse(updatedAt).filter(told.get()::isAfter).isPresent() ? MISSING : SHOWN;
        }
        return verdict;
    }

    private static JsonNode settled(PollState state) {
        return Json.readObject(PollField.PROBE_SETTLED.text(state)).orElseGet(Json::object);
    }

    private static Map<String, Long> counts(ItemIndex stored) {
        return Map.of(
                "threads", stored.all(ItemKind.THREAD).count(),
                "open", withStatus(stored, "open"),
                "resolved", withStatus(stored, "resolved"),
                "introductions", stored.all(ItemKind.INTRODUCTION).count(),
                "replies", stored.all(ItemKind.REPLY).count());
    }

    private static long withStatus(ItemIndex stored, String status) {
        int wanted = IdentityHashes.of(status);
        return stored.all(ItemKind.THREAD)
                .filter(thread -> thread.status() == wanted)
                .count();
    }
}
