package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.TransactionResult;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Copies out of Redis what a restart would lose. Not thread-safe: {@link ChaosRedis} guards it. */
final class RedisRecorder {
    private final RedisCommands<String, String> redis;
    private final Map<String, List<Map<String, String>>> streams =
            Map.of("requests", new ArrayList<>(), "changes", new ArrayList<>(), "results", new ArrayList<>());
    private final Map<String, Long> heldUntilMs = new HashMap<>();
    private final List<History.Hold> holds = new ArrayList<>();
    private final List<History.Listing> listings = new ArrayList<>();

    RedisRecorder(RedisCommands<String, String> redis) {
        this.redis = redis;
    }

    void watchHolds() {
        for (String method : List.of("GET", "POST")) {
            String key = "backoff:" + method.toLowerCase(Locale.ROOT);
            String untilMs = redis.hget(ChaosRedis.key(key), "until_ms");
            recordHold(key, untilMs == null ? 0 : Long.parseLong(untilMs), List.of(method));
        }
        recordHold("quarantine", redis.pexpiretime(ChaosRedis.key("quarantine")), List.of("GET", "POST"));
    }

    /** Reads on in the streams, and lists the items if a new epoch has its baseline. */
    void follow() {
        // Ids grow with the clock, so one position serves across restarts.
        streams.forEach((name, entries) -> {
            String after = entries.isEmpty() ? "0-0" : History.text(entries.get(entries.size() - 1), "entry");
            Range<String> rest = Range.from(Range.Boundary.excluding(after), Range.Boundary.unbounded());
            for (StreamMessage<String, String> message : redis.xrange(ChaosRedis.key(name), rest)) {
                Map<String, String> entry = new LinkedHashMap<>(message.getBody());
                entry.put("entry", message.getId());
                entries.add(entry);
            }
        });
        String epoch = redis.hget(ChaosRedis.key("feed"), "epoch");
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

    List<History.Hold> holds() {
        return List.copyOf(holds);
    }

    List<History.Listing> listings() {
        return List.copyOf(listings);
    }

    long nowMs() {
        List<String> time = redis.time();
        return Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    }

    private void list() {
        redis.multi();
        redis.hgetall(ChaosRedis.key("feed"));
        redis.hvals(ChaosRedis.key("items"));
        TransactionResult both = redis.exec();
        Map<String, String> feed = both.get(0);
        if (feed.containsKey("seq")) {
            listings.add(new History.Listing(History.text(feed, "epoch"), History.number(feed, "seq"), both.get(1)));
        }
    }

    private void recordHold(String key, long untilMs, List<String> methods) {
        if (untilMs > heldUntilMs.getOrDefault(key, 0L)) {
            heldUntilMs.put(key, untilMs);
            // Asked after the hold was read, so that no permit from before the hold can seem to lie within it.
            long seenMs = nowMs();
            methods.forEach(method -> holds.add(new History.Hold(key, method, seenMs, untilMs)));
        }
    }
}
