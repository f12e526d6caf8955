package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import java.util.List;

/**
 * One line of {@code limits}.
 *
 * @param kinds {@code read}, {@code write} and names of writes, which share one count
 * @param eachAccount whether each account has a count of its own
 */
public record LimitRule(List<String> kinds, Limit limit, boolean eachAccount) {
    public static final String READ = "read";
    public static final String WRITE = "write";

    /** {@code write} is the name of a write, or empty. */
    public boolean binds(Method method, String write) {
        return method == Method.GET ? kinds.contains(READ) : kinds.contains(WRITE) || kinds.contains(write);
    }
}
