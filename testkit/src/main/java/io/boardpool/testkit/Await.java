package io.boardpool.testkit;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/** Waits on a condition, on the caller's thread. The limit suits a loaded machine; a passing test never reaches it. */
public final class Await {
    private Await() {}

    public static ConditionFactory eventually() {
        return eventually("the condition");
    }

    public static ConditionFactory eventually(String what) {
        return await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(90));
    }
}
