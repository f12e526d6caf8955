package io.boardpool.coordinator.backoff;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.ScriptArgs;

/** No request of this method before {@code untilMs}, on Redis's clock. */
public record Hold(Method method, long attempts, long untilMs, String reason) {

    /** Reads a {@code backoff} hash with its {@code method}. An operator may have written it, with any field left out. */
    public static Hold of(Fields row) {
        return new Hold(
                Method.valueOf(row.required("method")),
                row.numberOr("attempts", 0),
                row.numberOr("until_ms", 0),
                row.textOr("reason", ""));
    }

    /** Appends this hold in the order that the scripts read. */
    public void addTo(ScriptArgs args) {
        args.add(method, attempts, untilMs, reason);
    }
}
