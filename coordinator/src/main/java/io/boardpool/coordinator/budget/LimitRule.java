package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Limit;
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
}
