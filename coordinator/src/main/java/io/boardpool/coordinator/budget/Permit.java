package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** The right to send one request, once, before a deadline. */
public final class Permit {
    private final PermitRequest request;
    private final long grantedMs;
    private final Duration spacing;
    private final boolean trial;
    private final boolean budgetHalfUsed;
    private final AtomicBoolean spent = new AtomicBoolean();

    Permit(PermitRequest request, long grantedMs, Duration spacing, boolean trial, boolean budgetHalfUsed) {
        this.request = request;
        this.grantedMs = grantedMs;
        this.spacing = spacing;
        this.trial = trial;
        this.budgetHalfUsed = budgetHalfUsed;
    }

    public Method method() {
        return request.method();
    }

    /** The name of the write that it was granted for, or empty. */
    public String write() {
        return request.write();
    }

    /** When it was granted, on Redis's clock. */
    public long grantedMs() {
        return grantedMs;
    }

    /** Redis's clock now, computed locally. It is never earlier than the real one. */
    public long redisNowMs() {
        return grantedMs() + request.age().toMillis() + 1;
    }

    /** Time until the deadline; negative after it. */
    public Duration remaining() {
        return request.deadline().length().minus(request.age());
    }

    /** The time from one request to the next at which the slowest of its limits is just used up. */
    public Duration spacing() {
        return spacing;
    }

    /** True for the trial request after a hold. All others wait for its outcome, so it should be a short one. */
    public boolean isTrial() {
        return trial;
    }

    /** True if at least half of the budget was in use when this permit was granted. */
    public boolean budgetHalfUsed() {
        return budgetHalfUsed;
    }

    /** Call just before the write. False means that the request must not be sent. */
    public boolean trySpend() {
        return !remaining().isNegative() && spent.compareAndSet(false, true);
    }

    public String id() {
        return request.id();
    }
}
