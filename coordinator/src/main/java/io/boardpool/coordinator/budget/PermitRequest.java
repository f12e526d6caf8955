package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;

/**
 * One asking for a permit, made by {@link Budget#request}.
 *
 * @param askedAtNanos read before the call: the deadline is already running down while the reply travels back
 */
public record PermitRequest(
        String id, Method method, RateLimitConfig rateLimits, Duration timeout, Ticker ticker, long askedAtNanos) {

    /** The arguments of {@code budget/grant.lua}. */
    public ScriptArgs toArgs() {
        return new ScriptArgs()
                .with("permit", id)
                .with("limit", rateLimits.limit(method).count())
                .with("window", rateLimits.window())
                .with("timeout", timeout)
                .with("patience", rateLimits.requestTimeout());
    }

    /** Reads a reply of {@code granted} or {@code denied}. */
    public Grant answeredBy(ScriptReply reply) {
        Fields fields = reply.fields();
        return reply.is("granted")
                ? new Grant.Granted(new Permit(this, fields))
                : new Grant.Denied(Grant.Reason.valueOf(fields.text("reason")), fields.millis("wait"));
    }

    Duration age() {
        return ticker.since(askedAtNanos);
    }
}
