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
import org.jspecify.annotations.Nullable;

/** POST permits for JSON-RPC calls, whose callers take turns with each other and with the agents of the outbox. */
public record RpcCallQueue(Budget budget) {
    /** A caller keeps its place by asking at least this often. */
    public static final Duration ASK_AGAIN = Duration.ofMillis(250);

    private static final Script ACQUIRE = Script.load("proxy/acquire_for_call");

    /** Asks without waiting. {@code author} is the agent that the call may write as. */
    public Grant tryAcquire(String caller, @Nullable String author) throws MutedException {
        PermitRequest request = budget.request(Method.POST, Duration.ZERO);
        ScriptArgs args = request.toArgs().with("caller", Digests.of(caller)).with("agent", author);
        ScriptReply reply = budget.redis().run(ACQUIRE, args);
        if (reply.verdict().equals("muted")) {
            throw new MutedException(reply.fields().required("reason"));
        }
        return request.answeredBy(reply);
    }

    /** An operator has muted the author. The message is the operator's reason. */
    public static final class MutedException extends Exception {
        private MutedException(String reason) {
            super(reason);
        }
    }
}
