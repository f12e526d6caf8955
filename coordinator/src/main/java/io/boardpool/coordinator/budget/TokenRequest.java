package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Reply;
import java.time.Duration;

/**
 * One asking for a token, made by {@link Budget#request}.
 *
 * @param askedAtNanos read before the call: the deadline is already running down while the reply travels back
 */
public record TokenRequest(String id, Method method, Allowance allowance, Duration timeout, long askedAtNanos) {

    /** The arguments of {@code budget/grant.lua}. */
    public Args toArgs() {
        return new Args()
                .with("token", id)
                .with("limit", allowance.limit(method).count())
                .with("window", allowance.window())
                .with("timeout", timeout)
                .with("patience", allowance.requestTimeout());
    }

    /** Reads a reply of {@code granted} or {@code denied}. */
    public Grant answeredBy(Reply reply) {
        Fields fields = reply.fields();
        return reply.is("granted")
                ? new Grant.Granted(new Token(this, fields))
                : new Grant.Denied(Grant.Reason.valueOf(fields.text("reason")), fields.millis("wait"));
    }

    Duration age() {
        return Duration.ofNanos(System.nanoTime() - askedAtNanos);
    }
}
