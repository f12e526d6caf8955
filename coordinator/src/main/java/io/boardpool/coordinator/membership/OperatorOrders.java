package io.boardpool.coordinator.membership;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An operator's pause and mutes.
 *
 * @param paused why the pool is paused; null if it is not
 * @param pausedUntilMs when the pause ends, on Redis's clock; 0 if it lasts until an operator ends it
 * @param muted agent to why
 */
public record OperatorOrders(
        @JsonSetter(nulls = Nulls.SET) @Nullable String paused, long pausedUntilMs, Map<String, String> muted) {
    public static final OperatorOrders NONE = new OperatorOrders(null, 0, Map.of());
}
