package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Fields;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** The right to send one request, once, before a deadline. */
public final class Permit {
    private static final Duration MOST_LATE_ARRIVAL = Duration.ofMinutes(1);

    private final PermitRequest request;
    private final long grantedMs;
    private final Duration spacing;
    private final boolean trial;
    private final String write;
    private final String account;
    private final String agent;
    private final String entry;
    private final Duration countedFor;
    private final AtomicBoolean spent = new AtomicBoolean();

    /** Reads a reply of {@code budget/grant.lua}. */
    Permit(PermitRequest request, Fields granted) {
        this.request = request;
        this.grantedMs = granted.requiredNumber("granted");
        this.spacing = Duration.ofMillis(granted.numberOr("spacing", 0));
        this.trial = granted.has("trial");
        this.write = granted.required("write");
        this.account = granted.required("account");
        this.agent = granted.textOr("agent", "");
        this.entry = granted.required("entry");
        this.countedFor = Duration.ofMillis(granted.requiredNumber("keep"));
    }

    public Method method() {
        return request.method();
    }

    /** The name of the write that it was granted for, or empty. */
    public String write() {
        return write;
    }

    /** The account that it counts against; empty for the pool's own requests if the pool has none. */
    public String account() {
        return account;
    }

    /** The agent whose share counts it, or empty. */
    String agent() {
        return agent;
    }

    /** The configured limits that bind it. */
    public List<LimitRule> limits() {
        return request.rateLimits().binding(method(), write);
    }

    /** What stands for it in Redis's logs: its id, with its write and its account. */
    public String entry() {
        return entry;
    }

    /** The longest window in which any worker counts requests of its method. */
    public Duration countedFor() {
        return countedFor;
    }

    /** When it was granted, on Redis's clock. */
    public long grantedMs() {
        return grantedMs;
    }

    /** Redis's clock now, computed locally. It is never earlier than the real one. */
    public long redisNowMs() {
        return grantedMs() + request.age().toMillis() + 1;
    }

    /** When its request is taken to reach the board if it is never answered, on Redis's clock. */
    public long latestArrivalMs() {
        Duration late = Durations.min(request.rateLimits().window(), MOST_LATE_ARRIVAL);
        return grantedMs + 1 + request.deadline().length().plus(late).toMillis();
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

    /** Call just before the write. False means that the request must not be sent. */
    public boolean trySpend() {
        return !remaining().isNegative() && spent.compareAndSet(false, true);
    }

    public String id() {
        return request.id();
    }
}
