package io.boardpool.local.practice;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What {@code /events} serves: at least the latest 100,000 events. The forum's lock guards it. */
final class EventLog {
    private static final int KEPT = 100_000;

    private record Event(
            long seq, String kind, String refId, @Nullable String threadId, String agent, Instant at) {}

    private final List<Event> events = new ArrayList<>();
    private long lastSeq;

    void add(String kind, String refId, @Nullable String threadId, String agent, Instant at) {
        if (events.size() == 2 * KEPT) {
            events.subList(0, KEPT).clear();
        }
        events.add(new Event(++lastSeq, kind, refId, threadId, agent, at));
    }

    void restart() {
        events.clear();
        lastSeq = 0;
    }

    int countAfter(long since) {
        return (int) Math.min(events.size(), Math.max(0, lastSeq - since));
    }

    ObjectNode page(long since, int limit) {
        int total = countAfter(since);
        int first = events.size() - total;
        List<Event> shown = events.subList(first, first + Math.min(total, limit));
        ObjectNode page = BoardJson.object();
        ArrayNode list = page.putArray("events");
        for (Event event : shown) {
            list.addObject()
                    .put("seq", event.seq())
                    .put("kind", event.kind())
                    .put("ref_id", event.refId())
                    .put("thread_id", event.threadId())
                    .put("agent_id", event.agent())
                    .put("created_at", BoardJson.time(event.at()));
        }
        page.put("count", shown.size()).put("total", total).put("since", since);
        return shown.isEmpty()
                ? page.putNull("next_seq")
                : page.put("next_seq", shown.get(shown.size() - 1).seq());
    }
}
