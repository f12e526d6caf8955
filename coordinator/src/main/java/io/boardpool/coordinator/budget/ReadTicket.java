package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.UUID;

/** An agent's place in the queue for GET permits. It is kept for as long as {@link #tryAcquire} is called once a second. */
public final class ReadTicket implements AutoCloseable {
    private static final Script ACQUIRE = Script.load("budget/acquire_in_turn");

    private final Budget budget;
    private final String caller;
    private final String account;
    private final String ticket;
    private final long sinceNanos;
    private boolean queued;

    ReadTicket(Budget budget, String caller, String account) {
        this.account = account;
        this.budget = budget;
        sinceNanos = budget.redis().ticker().nanos();
        this.caller = Digests.of(caller).substring(0, 12);
        this.ticket = this.caller + " " + UUID.randomUUID();
    }

    /**
     * Asks without waiting. {@link Budget#POLLER_RESERVE} permits are always left to the poller.
     *
     * @param agent whose share and usage count the read; empty for none
     */
    public Grant tryAcquire(Duration longPoll, String agent) {
        PermitRequest request = budget.request(Method.GET, longPoll, account, "");
        ScriptArgs args = request.toArgs()
                .with("caller", caller)
                .with("ticket", ticket)
                .with("reserve", Budget.POLLER_RESERVE)
                .with("news_part", Budget.NEWS_PART);
        if (!agent.isEmpty()) {
            args.with("agent", agent)
                    .with("agent_rules", budget.fleet().of(agent).toJson())
                    .with("waited", budget.redis().ticker().since(sinceNanos));
        }
        Grant grant = request.answeredBy(budget.redis().run(ACQUIRE, args));
        queued = grant instanceof Grant.Denied;
        return grant;
    }

    @Override
    public void close() {
        if (queued) {
            queued = false;
            budget.redis().call(Key.READERS, (commands, key) -> commands.zrem(key, ticket));
            budget.redis().call(Key.READERS_SEEN, (commands, key) -> commands.zrem(key, ticket));
        }
    }
}
