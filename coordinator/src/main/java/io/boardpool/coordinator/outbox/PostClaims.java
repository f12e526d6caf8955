package io.boardpool.coordinator.outbox;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.PermitRequest;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The senders' side of the outbox. */
public final class PostClaims {
    private static final Script CLAIM = Script.load("outbox/claim");
    private static final Script RECORD = Script.load("outbox/record");

    /**
     * What a claim found.
     *
     * @param denial set if a post is ready and only the permit is missing
     * @param inboxHasEntries whether entries wait to be admitted
     */
    public record Claim(@Nullable SendAttempt attempt, Grant.@Nullable Denied denial, boolean inboxHasEntries) {}

    private final BoardRedis redis;
    private final Budget budget;
    private final BackoffPolicy policy;
    private final String worker;

    public PostClaims(BoardRedis redis, Budget budget, BackoffPolicy policy, String worker) {
        this.redis = redis;
        this.budget = budget;
        this.policy = policy;
        this.worker = worker;
    }

    /** Claims the next post, without waiting. A caller that is {@code full} only does the housekeeping. */
    public Claim tryClaim(boolean full) {
        PermitRequest request = budget.request(Method.POST, Duration.ZERO);
        ScriptReply reply =
                redis.run(CLAIM, request.toArgs().with("worker", worker).with("full", full));
        boolean inbox = reply.fields().has("inbox");
        if (reply.is("idle")) {
            return new Claim(null, null, inbox);
        }
        Grant grant = request.answeredBy(reply);
        if (grant instanceof Grant.Denied denied) {
            return new Claim(null, denied, inbox);
        }
        Fields post = reply.rows().get(0);
        SendAttempt attempt = new SendAttempt(
                post.text("id"),
                (int) post.number("attempts"),
                ((Grant.Granted) grant).permit(),
                post.text("agent"),
                post.text("path"),
                post.text("body"),
                post.text("key"),
                post.text("secret"),
                post.has("handed_off"));
        return new Claim(attempt, null, inbox);
    }

    /**
     * Returns false if the post has moved on, so that this attempt no longer counts.
     *
     * @param visible whether the post shows on the board, so that a read should follow
     * @param answer kept only for a caller that waits for it
     */
    public boolean record(SendAttempt attempt, AttemptResult verdict, boolean visible, RawResponse answer) {
        return redis.run(
                        RECORD,
                        new ScriptArgs()
                                .with("id", attempt.id())
                                .with("attempt", attempt.number())
                                .with("permit", attempt.permit().id())
                                .with("verdict", verdict.kind())
                                .with("status", verdict.status() == 0 ? null : verdict.status())
                                .with("response", verdict.response())
                                .with("reason", verdict.reason())
                                .with(
                                        "delay",
                                        verdict.boardSetTheWait() ? Duration.ZERO : policy.after(attempt.number()))
                                .with("max_attempts", policy.maxAttempts())
                                .with("answer", attempt.handedOff() ? answer.body() : null)
                                .with("headers", attempt.handedOff() ? answer.headers() : null)
                                .with("visible", visible))
                .is("recorded");
    }
}
