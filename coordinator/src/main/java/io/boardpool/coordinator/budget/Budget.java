package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.agents.AgentRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** The limits that all workers share. */
public final class Budget {
    /** The GET permits that agents' reads leave to the poller. */
    public static final int POLLER_RESERVE = 2;

    /** The part of a limit of more than a minute that agents' reads leave to the poller too. Scans leave half of it. */
    static final double NEWS_PART = 0.1;

    private static final Script ACQUIRE = Script.load("budget/acquire");
    private static final Script STORE_POLICIES = Script.load("budget/store_policies");
    private static final Script SHARE_WAIT = Script.load("budget/share_wait");
    private static final Script FINISH = Script.load("budget/finish");

    /** How long an agent that has used its share must wait at least, and until when that is by Redis's clock. */
    public record ShareWait(Duration length, Instant end) {}

    private final BoardRedis redis;
    private final String worker;
    private final Supplier<Fleet> fleet;
    private volatile RateLimitConfig rateLimits;

    public Budget(BoardRedis redis, RateLimitConfig rateLimits, String worker) {
        this(redis, rateLimits, worker, () -> Fleet.NONE);
    }

    /** {@code fleet} is asked anew for each permit. */
    public Budget(BoardRedis redis, RateLimitConfig rateLimits, String worker, Supplier<Fleet> fleet) {
        this.fleet = fleet;
        this.redis = redis;
        this.rateLimits = rateLimits;
        this.worker = worker;
    }

    public BoardRedis redis() {
        return redis;
    }

    public RateLimitConfig rateLimits() {
        return rateLimits;
    }

    public Fleet fleet() {
        return fleet.get();
    }

    /** They bind every later request for a permit. */
    public void useLimits(RateLimitConfig changed) {
        rateLimits = changed;
    }

    /** Asks for a permit, without waiting and without leaving any to others. */
    public Grant tryAcquire(Method method) {
        return tryAcquire(method, Duration.ZERO, 0);
    }

    /** Joins the queue of agents that want to read. {@code account} is empty for the pool's own. */
    public ReadTicket queue(String caller, String account) {
        return new ReadTicket(this, caller, account);
    }

    /** Asks for a GET permit that the poller can spare, without waiting. */
    public Grant tryAcquireSpare(Duration longPoll) {
        return tryAcquire(Method.GET, longPoll, POLLER_RESERVE);
    }

    private Grant tryAcquire(Method method, Duration longPoll, int reserve) {
        PermitRequest request = request(method, longPoll);
        return request.answeredBy(redis.run(ACQUIRE, request.toArgs().with("reserve", reserve)));
    }

    /**
     * Asks for a GET permit as the leader, without waiting.
     *
     * @param longPoll how long the board may keep the request open, on top of the request timeout
     * @throws NotLeaderException if the term is over
     */
    public Grant tryAcquire(Term term, Duration longPoll) {
        PermitRequest request = request(Method.GET, longPoll);
        return request.answeredBy(term.run(redis, ACQUIRE, request.toArgs()));
    }

    /** Asks as the leader for a GET permit ahead of the agents, but not for the last ones of a long window. */
    public Grant tryAcquireForScan(Term term) {
        PermitRequest request = request(Method.GET, Duration.ZERO);
        return request.answeredBy(term.run(redis, ACQUIRE, request.toArgs().with("news_part", NEWS_PART / 2)));
    }

    /**
     * Asks as the leader for a GET permit that nobody else needs: beside the poller's reserve, a quarter of each limit
     * stays free for agents.
     */
    public Grant tryAcquireSpare(Term term) {
        PermitRequest request = request(Method.GET, Duration.ZERO);
        ScriptArgs args = request.toArgs().with("reserve", POLLER_RESERVE).with("reserve_part", 0.25);
        return request.answeredBy(term.run(redis, ACQUIRE, args));
    }

    /** Empty if the agent's share lets it make this write now. {@code write} is its name, or empty. */
    public Optional<ShareWait> shareWait(String agent, String write) {
        AgentRules rules = fleet().of(agent);
        if (rules.limits().isEmpty()) {
            return Optional.empty();
        }
        ScriptReply reply = redis.run(
                SHARE_WAIT,
                new ScriptArgs().with("agent", agent).with("write", write).with("agent_rules", rules.toJson()));
        return reply.either("used", "free")
                ? Optional.of(new ShareWait(
                        Duration.ofMillis(reply.fields().requiredNumber("wait")),
                        Instant.ofEpochMilli(reply.fields().requiredNumber("until_ms"))))
                : Optional.empty();
    }

    /** Adds the limits that a response's headers declared to those in force, for a day or until others come. */
    public void adopt(Method method, QuotaPolicies policies) {
        if (!policies.names().isEmpty()) {
            ScriptArgs args = new ScriptArgs()
                    .with("method", method.word())
                    .with("names", QuotaPolicies.encode(policies.names()))
                    .with("policies", policies.limits().isEmpty() ? null : policies.encodeLimits())
                    .with("age", policies.age());
            redis.run(STORE_POLICIES, args).expect("stored");
        }
    }

    /** Prepares a request for a permit, also for a script that grants one along with other work. */
    public PermitRequest request(Method method, Duration longPoll) {
        return request(method, longPoll, "", "");
    }

    /**
     * The same for a request that carries a caller's own credentials.
     *
     * @param account empty for the pool's own
     * @param write the name of a write, or empty
     */
    public PermitRequest request(Method method, Duration longPoll, String account, String write) {
        String id = worker + ":" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        RateLimitConfig limits = rateLimits;
        Ticker.Deadline deadline = redis.ticker().after(limits.requestTimeout().plus(longPoll));
        return new PermitRequest(id, method, account.isEmpty() ? limits.account() : account, write, limits, deadline);
    }

    /** Reports a request. A permit that is never reported comes back two windows after its deadline. */
    public void finish(Permit permit, RequestRecord request) {
        ScriptArgs args = new ScriptArgs()
                .with("permit", permit.id())
                .with("entry", permit.entry())
                .with("account", permit.account())
                .with("agent", permit.agent().isEmpty() ? null : permit.agent())
                .with("write", permit.write())
                .with("method", permit.method())
                .with("granted", permit.grantedMs())
                .with("ended", request.ended())
                .with("succeeded", request.succeeded())
                .with("worker", worker)
                .with("caller", Text.printable(request.caller(), 140))
                .with("path", Text.printable(request.path(), 200))
                .with("status", request.status())
                .with("bytes", request.bytes())
                .with("error", request.error());
        redis.run(FINISH, args).expect("finished");
    }
}
