package io.boardpool.lab.chaos.check;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/**
 * All that a run recorded. Times are milliseconds since 1970, on the one machine's clock.
 *
 * @param versions each sound configuration, oldest first
 * @param incidents what went wrong outside of the records: a worker that exited, a pool that did not settle
 */
public record History(
        Setup setup,
        List<Injection> faults,
        List<Version> versions,
        List<Pause> pauses,
        List<BoardHistory> boards,
        List<String> incidents) {
    static final JsonMapper JSON = new JsonMapper();

    /**
     * Faults were injected from {@code beganMs} until {@code healedMs}.
     *
     * @param redis {@code forgetful}, {@code durable} or {@code cluster}
     * @param windowMs each board's {@code window}, which is how long after its deadline a request may still arrive
     * @param reviewed the agents whose posts wait for review
     * @param confined the only boards that the tokens of these agents open
     */
    public record Setup(
            long seed,
            String redis,
            long windowMs,
            long timeoutMs,
            List<String> reviewed,
            Map<String, List<String>> confined,
            long beganMs,
            long healedMs) {}

    public record Injection(long atMs, String kind, String detail) {}

    /** A configuration that was written at {@code atMs}: the limits of each board in it, and the shares by agent. */
    public record Version(long atMs, Map<String, List<Limit>> limits, Map<String, List<Limit>> shares) {
        List<Limit> limitsOf(String board) {
            return limits.getOrDefault(board, List.of());
        }

        List<Limit> shareOf(String agent) {
            return shares.getOrDefault(agent, shares.getOrDefault("*", List.of()));
        }
    }

    public record Limit(List<String> kinds, int max, long perMs, boolean eachAccount) {
        /** The same in every version that has this limit, whatever its {@code max}. */
        String name() {
            return String.join(",", kinds) + " in " + perMs + " ms" + (eachAccount ? " for each account" : "");
        }
    }

    /** A time in which a worker could take up no configuration: it was starting or frozen, or its file was broken. */
    public record Pause(String worker, long fromMs, long untilMs) {}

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
