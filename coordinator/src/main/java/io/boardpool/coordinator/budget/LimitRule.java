package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of the limits that a profile or an operator lists.
 *
 * @param kinds {@code read}, {@code write} and names of writes, which share one count
 * @param eachAccount whether each account has a count of its own
 */
public record LimitRule(List<String> kinds, Limit limit, boolean eachAccount) {
    public static final String READ = "read";
    public static final String WRITE = "write";

    /** Drops a kind that another covers, so that no request is counted twice. */
    public LimitRule {
        boolean allWrites = kinds.contains(WRITE);
        kinds = kinds.stream()
                .distinct()
                .filter(kind -> !allWrites || kind.equals(READ) || kind.equals(WRITE))
                .toList();
    }

    /** The kind that all requests of a method have. */
    public static String kindOf(Method method) {
        return method == Method.GET ? READ : WRITE;
    }

    /** Whether it leaves some requests of a method that it binds free. */
    public boolean isNarrow() {
        return eachAccount || namesWrites();
    }

    /** Whether it binds only some kinds of write. */
    public boolean namesWrites() {
        return !kinds.contains(READ) && !kinds.contains(WRITE);
    }

    /** {@code write} is the name of a write, several with commas, or empty. */
    public boolean binds(Method method, String write) {
        return method == Method.GET
                ? kinds.contains(READ)
                : kinds.contains(WRITE) || Stream.of(write.split(",", -1)).anyMatch(kinds::contains);
    }
}
