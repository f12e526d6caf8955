package io.boardpool.coordinator.backoff;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.ScriptArgs;

/**
 * No request of this method before {@code untilMs}, on Redis's clock.
 *
 * @param binds the name of its {@link Scope} if that is narrower than the method, or empty
 */
public record Hold(
        Method method,
        long attempts,
        long untilMs,
        String reason,

        @JsonSetter(nulls = Nulls.AS_EMPTY) @JsonInclude(JsonInclude.Include.NON_EMPTY)
        String binds) {

    public Scope scope() {
        return binds.isEmpty() ? Scope.of(method) : Scope.parse(binds);
    }

    /** Reads a {@code backoff} hash with its {@code method}. An operator may have written it, with any field left out. */
    public static Hold of(Fields row) {
        return new Hold(
                Method.valueOf(row.required("method")),
                row.numberOr("attempts", 0),
                row.numberOr("until_ms", 0),
                row.textOr("reason", ""),
                row.textOr("binds", ""));
    }

    /** Appends this hold in the order that the scripts read. */
    public void addTo(ScriptArgs args) {
        args.add(scope().name(), attempts, untilMs, reason);
    }
}
