package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Fields;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** The right to put one request on the wire, once, before a deadline. */
public final class Permit {
    private final PermitRequest request;
    private final Fields granted;
    private final AtomicBoolean spent = new AtomicBoolean();

    Permit(PermitRequest request, Fields granted) {
        this.request = request;
        this.granted = granted;
    }

    public Method method() {
        return request.method();
    }

    /** When it was granted, on Redis's clock. */
    public long grantedMs() {
        return granted.number("granted");
    }

    /** Redis's clock now, worked out locally; it errs on the late side. */
    public long redisNowMs() {
        return grantedMs() + request.age().toMillis() + 1;
    }

    /** Time until the deadline; negative after it. */
    public Duration remaining() {
        return request.timeout().minus(request.age());
    }

    /** True for the trial request after a hold. All others wait for its outcome, so it should be a short one. */
    public boolean isTrial() {
        return granted.has("first");
    }

    /** True if at least half of the budget was in use when this permit was granted. */
    public boolean budgetHalfUsed() {
        return granted.has("crowded");
    }

    public boolean goesFirst() {
        return isTrial();
    }

    public boolean crowded() {
        return budgetHalfUsed();
    }

    /** Call just before the write. False means that the request must not be sent. */
    public boolean trySpend() {
        return !remaining().isNegative() && spent.compareAndSet(false, true);
    }

    public String id() {
        return request.id();
    }
}
