package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Script;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The GET and POST buckets that all workers share. */
public final class Budget {
    /** The GET tokens that agents' reads leave to the poller. */
    public static final int POLLER_RESERVE = 2;

    private static final Script ACQUIRE = Script.load("budget/acquire");
    private static final Script ADOPT = Script.load("budget/adopt");
    private static final Script FINISH = Script.load("budget/finish");

    private final Redis redis;
    private final Allowance allowance;
    private final String worker;

    public Budget(Redis redis, Allowance allowance, String worker) {
        this.redis = redis;
        this.allowance = allowance;
        this.worker = worker;
    }

    public Allowance allowance() {
        return allowance;
    }

    /** Asks for a token, without waiting and without leaving any to others. */
    public Grant tryAcquire(Method method) {
        TokenRequest request = request(method, Duration.ZERO);
        return request.answeredBy(redis.run(ACQUIRE, request.toArgs().with("method", method)));
    }

    /** Joins the queue of agents that want to read. */
    public Turn queue(String caller) {
        return new Turn(redis, this, caller);
    }

    /** Asks for a GET token that the poller can spare, without waiting. */
    public Grant tryAcquireSpare(Duration longPoll) {
        TokenRequest request = request(Method.GET, longPoll);
        return request.answeredBy(
                redis.run(ACQUIRE, request.toArgs().with("method", Method.GET).with("reserve", POLLER_RESERVE)));
    }

    /**
     * Asks for a GET token as the leader, without waiting.
     *
     * @param longPoll how long the board may sit on the request, on top of the request timeout
     * @throws DeposedException if the term is over
     */
    public Grant tryAcquire(Term term, Duration longPoll) {
        TokenRequest request = request(Method.GET, longPoll);
        return request.answeredBy(term.run(redis, ACQUIRE, request.toArgs().with("method", Method.GET)));
    }

    /** Adds the limits that a response's headers declared to those in force, for a day or until others come. */
    public void adopt(Method method, Policies policies) {
        if (!policies.names().isEmpty()) {
            redis.run(
                    ADOPT,
                    new Args()
                            .with("method", method.word())
                            .with("names", Policies.encode(policies.names()))
                            .with("policies", policies.limits().isEmpty() ? null : policies.encodeLimits())
                            .with("age", policies.age()));
        }
    }

    /** Prepares an asking, for a script that grants a token along with other work. */
    public TokenRequest request(Method method, Duration longPoll) {
        String id = worker + ":" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        return new TokenRequest(
                id, method, allowance, allowance.requestTimeout().plus(longPoll), System.nanoTime());
    }

    /** Reports a request. A token that is never reported comes back two windows after its deadline. */
    public void finish(Token token, RequestRecord request) {
        redis.run(
                FINISH,
                new Args()
                        .with("token", token.id())
                        .with("method", token.method())
                        .with("granted", token.grantedMs())
                        .with("ended", request.ended())
                        .with("succeeded", request.succeeded())
                        .with("worker", worker)
                        .with("caller", Text.printable(request.caller(), 140))
                        .with("path", Text.printable(request.path(), 200))
                        .with("status", request.status())
                        .with("bytes", request.bytes())
                        .with("error", request.error()));
    }
}
