package io.boardpool.coordinator.proxy;

import io.boardpool.common.PostState;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.PermitRequest;
import io.boardpool.coordinator.outbox.ReplyLimit;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/**
 * The place in the queue of a write that does not pass through the outbox. Callers take turns with each other and with
 * the agents of the outbox, and one caller's writes of one kind and priority keep their order.
 */
public final class CallTicket implements AutoCloseable {
    /** A ticket keeps its place by asking at least this often. */
    public static final Duration ASK_AGAIN = Duration.ofMillis(250);

    private static final Script ACQUIRE = Script.load("proxy/acquire_for_call");
    private static final Script FINISH = Script.load("proxy/finish_call");
    private static final Script LEAVE = Script.load("proxy/leave_calls");

    /**
     * Who makes a call, and what it is to the agents' rules.
     *
     * @param agent empty if that is not known
     * @param mayWrite false only for a call that is known to read
     * @param repliesTo for a reply, the id on the stream of its thread; otherwise empty
     */
    public record Call(String agent, boolean mayWrite, Priority priority, String repliesTo, ReplyLimit replies) {}

    private final Budget budget;
    private final String account;
    private final String writes;
    private final Call call;
    private final String caller;
    private final String ticket = UUID.randomUUID().toString();
    private final long sinceNanos;
    private Duration waited = Duration.ZERO;
    private boolean queued;

    /**
     * Joins the queue at its first {@link #tryAcquire}.
     *
     * @param account empty for the pool's own
     * @param writes the names of all writes that the request may be
     */
    public CallTicket(Budget budget, String caller, String account, List<String> writes, Call call) {
        this.budget = budget;
        this.account = account;
        this.writes = String.join(",", writes);
        this.call = call;
        sinceNanos = budget.redis().ticker().nanos();
        // An agent that waits for its share must not hold up its caller's other agents.
        String withShare = budget.fleet().of(call.agent()).limits().isEmpty() ? "" : call.agent();
        this.caller = Digests.of(
                caller, account, this.writes, withShare, call.priority().word());
    }

    /** Asks without waiting. */
    public Grant tryAcquire() throws RefusedException {
        PermitRequest request = budget.request(Method.POST, Duration.ZERO, account, writes);
        ScriptArgs args = request.toArgs()
                .with("caller", caller)
                .with("ticket", ticket)
                .with("priority", call.priority().word());
        if (!call.agent().isEmpty()) {
            args.with("agent", call.agent())
                    .with("agent_rules", budget.fleet().of(call.agent()).toJson())
                    .with("may_write", call.mayWrite());
        }
        ScriptReply reply = budget.redis().run(ACQUIRE, call.replies().addTo(args, call.repliesTo()));
        if (reply.verdict().equals("refused")) {
            throw new RefusedException(reply.fields().required("reason"));
        }
        Grant grant = request.answeredBy(reply);
        queued = grant instanceof Grant.Denied;
        waited = budget.redis().ticker().since(sinceNanos);
        return grant;
    }

    /**
     * Adds the call to its agent's usage, where one that only reads counts as a read. A reply that has failed no longer
     * counts in its thread.
     */
    public void finish(Permit permit, PostState result) {
        if (call.agent().isEmpty() && (call.repliesTo().isEmpty() || result != PostState.FAILED)) {
            return;
        }
        ScriptArgs args = new ScriptArgs()
                .with("permit", permit.id())
                .with("agent", call.agent())
                .with("named", budget.fleet().of(call.agent()).named())
                .with("what", call.mayWrite() ? result.word() : "reads")
                .with("waited", waited);
        budget.redis().run(FINISH, call.replies().addTo(args, call.repliesTo())).expect("finished");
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

    /** The agent is muted, or the thread has had its replies. The message says which. */
    public static final class RefusedException extends Exception {
        private RefusedException(String reason) {
            super(reason);
        }
    }
}
