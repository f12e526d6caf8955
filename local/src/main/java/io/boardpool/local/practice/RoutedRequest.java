package io.boardpool.local.practice;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that has been routed and validated, but not performed. The board validates first and
 * limits second, which is why unknown routes and a 422 are free.
 *
 * @param caller the address or agent whose limit it counts against, or null if it is free
 */
record RoutedRequest(@Nullable String caller, Supplier<Answer> action) {
    static RoutedRequest free(Supplier<Answer> action) {
        return new RoutedRequest(null, action);
    }

    Answer perform() {
        try {
            return action.get();
        } catch (ClientErrorException refusal) {
            return refusal.answer();
        }
    }
}
