package io.boardpool.lab.chaos.check;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * All that a run recorded. Times are milliseconds since 1970, on the one machine's clock.
 *
 * @param requests the pool's stream of that name; like the other two, with each entry's id as {@code entry}
 * @param threads the board's final content, with {@code introductions}
 * @param incidents what went wrong outside of the records: a worker that exited, a pool that did not settle
 */
public record History(
        Setup setup,
        List<Injection> faults,
        List<Hit> hits,
        List<JsonNode> threads,
        List<JsonNode> introductions,
        List<Submission> submissions,
        List<Loss> losses,
        List<Hold> holds,
        List<Listing> listings,
        List<Map<String, String>> requests,
        List<Map<String, String>> changes,
        List<Map<String, String>> results,
        List<String> incidents) {
    static final JsonMapper JSON = new JsonMapper();

    /** Faults were injected from {@code beganMs} until {@code healedMs}. */
    public record Setup(
            long seed,
            String generation,
            int getLimit,
            int postLimit,
            long windowMs,
            long timeoutMs,
            long beganMs,
            long healedMs) {}

    public record Injection(long atMs, String kind, String detail) {}

    /** A line of the board's own log. Windows are measured in {@code atNanos}, which is monotonic. */
    public record Hit(long atNanos, long atMs, String worker, String method, String target, String body) {}

    /** A post that Redis took into the inbox. No two have the same text. */
    public record Submission(String id, String agent, String path, String text) {}

    /** A restart of Redis that lost the submissions with an index from {@code from} up to, but without, {@code to}. */
    public record Loss(long atMs, int from, int to) {}

    /** A backoff or a quarantine, which Redis held at {@code seenMs} at the latest. */
    public record Hold(String key, String method, long seenMs, long untilMs) {}

    /** The values of {@code items}, read in one transaction with the feed's position. */
    public record Listing(String epoch, long seq, List<String> items) {}

    public static History read(Path file) {
        return JSON.readValue(file, History.class);
    }

    public void write(Path file) {
        JSON.writeValue(file, this);
    }

    /** A field that the pool always writes into this kind of entry. */
    public static String text(Map<String, String> entry, String field) {
        return requireNonNull(entry.get(field), () -> entry + " lacks " + field);
    }

    public static long number(Map<String, String> entry, String field) {
        return Long.parseLong(text(entry, field));
    }

    static long timeOf(Map<String, String> entry) {
        return Long.parseLong(text(entry, "entry").split("-", -1)[0]);
    }
}
