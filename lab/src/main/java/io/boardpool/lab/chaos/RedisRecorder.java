package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.BoardHistory;
import io.boardpool.lab.chaos.check.History;
import io.lettuce.core.Range;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Copies out of Redis what a restart would lose of one board. Not thread-safe: {@link BoardKeys} guards it. */
final class RedisRecorder {
    // Not a transaction, because other boards' recorders share the connection.
    private static final String LIST = Resources.text("list.lua");

    private final BoardKeys keys;
    private final Map<String, List<Map<String, String>>> streams =
            Map.of("requests", new ArrayList<>(), "changes", new ArrayList<>(), "results", new ArrayList<>());
    private final Map<String, Long> heldUntilMs = new HashMap<>();
    private final List<BoardHistory.Hold> holds = new ArrayList<>();
    private final List<BoardHistory.Listing> listings = new ArrayList<>();

    RedisRecorder(BoardKeys keys) {
        this.keys = keys;
    }

    void watchHolds() {
        for (String method : List.of("GET", "POST")) {
            String key = "backoff:" + method.toLowerCase(Locale.ROOT);
            String untilMs = redis().hget(keys.key(key), "until_ms");
            recordHold(key, untilMs == null ? 0 : Long.parseLong(untilMs), List.of(method));
        }
        recordHold("quarantine", redis().pexpiretime(keys.key("quarantine")), List.of("GET", "POST"));
    }

    /** Reads on in the streams, and lists the items if a new epoch has its baseline. */
    void follow() {
        // Ids grow with the clock, so one position serves across restarts.
        streams.forEach((name, entries) -> {
            String after = entries.isEmpty() ? "0-0" : History.text(entries.get(entries.size() - 1), "entry");
            Range<String> rest = Range.from(Range.Boundary.excluding(after), Range.Boundary.unbounded());
            for (StreamMessage<String, String> message : redis().xrange(keys.key(name), rest)) {
                Map<String, String> entry = new LinkedHashMap<>(message.getBody());
                entry.put("entry", message.getId());
                entries.add(entry);
            }
        });
        String epoch = redis().hget(keys.key("feed"), "epoch");
        if (epoch != null
                && listings.stream().noneMatch(listing -> listing.epoch().equals(epoch))) {
            list();
        }
    }

    /** Misses nothing, if nobody can write meanwhile. */
    void catchUp() {
        watchHolds();
        list();
        follow();
    }

    List<Map<String, String>> stream(String name) {
        return List.copyOf(streams.getOrDefault(name, List.of()));
    }

    List<BoardHistory.Hold> holds() {
        return List.copyOf(holds);
    }

    List<BoardHistory.Listing> listings() {
        return List.copyOf(listings);
    }

    private RedisCommands<String, String> redis() {
        return keys.server().commands();
    }

    private void list() {
        List<String> reply =
                redis().evalReadOnly(LIST, ScriptOutputType.MULTI, new String[] {keys.key("feed"), keys.key("items")});
        if (!reply.isEmpty()) {
            listings.add(new BoardHistory.Listing(
                    reply.get(0), Long.parseLong(reply.get(1)), List.copyOf(reply.subList(2, reply.size()))));
        }
    }

    private void recordHold(String key, long untilMs, List<String> methods) {
        if (untilMs > heldUntilMs.getOrDefault(key, 0L)) {
            heldUntilMs.put(key, untilMs);
            // Asked after the hold was read, so that no permit from before the hold can seem to lie within it.
            List<String> time = redis().time();
            long seenMs = Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
            methods.forEach(method -> holds.add(new BoardHistory.Hold(key, method, seenMs, untilMs)));
        }
    }
}
