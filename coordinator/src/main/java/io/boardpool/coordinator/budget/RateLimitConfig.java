package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import java.time.Duration;

/** The configured limits, and how long a request may take once it has its permit. */
public record RateLimitConfig(int gets, int posts, Duration window, Duration requestTimeout) {

    public Limit limit(Method method) {
        return new Limit(method == Method.GET ? gets : posts, window);
    }
}
