package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;

/**
 * One request for a permit, made by {@link Budget#request}.
 *
 * @param deadline starts before the call to Redis, because it is already running while the reply travels back
 */
public record PermitRequest(
        String id, Method method, String account, String write, RateLimitConfig rateLimits, Ticker.Deadline deadline) {

    /** The arguments of {@code budget/grant.lua}. */
    public ScriptArgs toArgs() {
        return rateLimits
                .toArgs()
                .with("permit", id)
                .with("method", method)
                .with("account", account)
                .with("write", write)
                .with("timeout", deadline.length())
                .with("trial_timeout", rateLimits.requestTimeout());
    }

    /** Reads a reply of {@code granted} or {@code denied}, and throws for any other. */
    public Grant answeredBy(ScriptReply reply) {
        Fields fields = reply.fields();
        return reply.either("granted", "denied")
                ? new Grant.Granted(new Permit(this, fields))
                : new Grant.Denied(
                        Grant.Reason.valueOf(fields.required("reason")),
                        Duration.ofMillis(fields.requiredNumber("wait")));
    }

    Duration age() {
        return deadline.ticker().since(deadline.startNanos());
    }
}
