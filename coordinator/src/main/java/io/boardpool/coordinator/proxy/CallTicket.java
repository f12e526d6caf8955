package io.boardpool.coordinator.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.PermitRequest;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The place in the queue of a write that does not pass through the outbox. Callers take turns with each other and with
 * the agents of the outbox, and one caller's writes of one kind keep their order.
 */
public final class CallTicket implements AutoCloseable {
    /** A ticket keeps its place by asking at least this often. */
    public static final Duration ASK_AGAIN = Duration.ofMillis(250);

    private static final Script ACQUIRE = Script.load("proxy/acquire_for_call");
    private static final Script LEAVE = Script.load("proxy/leave_calls");

    private final Budget budget;
    private final String account;
    private final String writes;
    private final String caller;
    private final String ticket = UUID.randomUUID().toString();
    private boolean queued;

    /**
     * Joins the queue at its first {@link #tryAcquire}.
     *
     * @param account empty for the pool's own
     * @param writes the names of all writes that the request may be
     */
    public CallTicket(Budget budget, String caller, String account, List<String> writes) {
        this.budget = budget;
        this.account = account;
        this.writes = String.join(",", writes);
        this.caller = Digests.of(caller, account, this.writes);
    }

    /** Asks without waiting. {@code author} is the agent that the call may write as. */
    public Grant tryAcquire(@Nullable String author) throws MutedException {
        PermitRequest request = budget.request(Method.POST, Duration.ZERO, account, writes);
        ScriptArgs args =
                request.toArgs().with("caller", caller).with("ticket", ticket).with("agent", author);
        ScriptReply reply = budget.redis().run(ACQUIRE, args);
        if (reply.verdict().equals("muted")) {
            throw new MutedException(reply.fields().required("reason"));
        }
        Grant grant = request.answeredBy(reply);
        queued = grant instanceof Grant.Denied;
        return grant;
    }

    @Override
    public void close() {
        if (queued) {
            queued = false;
            budget.redis()
                    .run(LEAVE, new ScriptArgs().with("caller", caller).with("ticket", ticket))
                    .expect("left");
        }
    }

    /** An operator has muted the author. The message is the operator's reason. */
    public static final class MutedException extends Exception {
        private MutedException(String reason) {
            super(reason);
        }
    }
}
