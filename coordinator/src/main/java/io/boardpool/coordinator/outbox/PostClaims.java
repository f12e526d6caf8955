package io.boardpool.coordinator.outbox;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.agents.Fleet;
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

/** The senders' side of the outbox. */
public record PostClaims(BoardRedis redis, Budget budget, BackoffPolicy policy, String worker) {
    private static final Script CLAIM = Script.load("outbox/claim");
    private static final Script RECORD = Script.load("outbox/record");

    /** What asking for the next post gave. */
    public sealed interface Claim {
        boolean inboxHasEntries();

        record Granted(SendAttempt attempt, boolean inboxHasEntries) implements Claim {}

        /** A post waits for its permit. */
        record Denied(Grant.Denied denial, boolean inboxHasEntries) implements Claim {}

        /** An unfinished post can fall due with no write that would tell of it. */
        record Idle(boolean inboxHasEntries, boolean hasUnfinished) implements Claim {}
    }

    /** Claims the next post, without waiting. A {@code busy} caller gets none, and only applies deadlines and ttls. */
    public Claim tryClaim(boolean busy) {
        PermitRequest request = budget.request(Method.POST, Duration.ZERO);
        Fleet fleet = budget.fleet();
        ScriptArgs args =
                request.toArgs().with("worker", worker).with("busy", busy).with("fleet", fleet.digest());
        ScriptReply reply = redis.run(CLAIM, args);
        if (reply.verdict().equals("no_rules")) {
            fleet.store(redis);
            reply = redis.run(CLAIM, args);
        }
        boolean inboxHasEntries = reply.fields().has("inbox");
        return switch (reply.verdict()) {
            case "granted" ->
                new Claim.Granted(
                        attempt(reply.rows().get(0), (Grant.Granted) request.answeredBy(reply)), inboxHasEntries);
            case "denied" -> new Claim.Denied((Grant.Denied) request.answeredBy(reply), inboxHasEntries);
            case "idle" -> new Claim.Idle(inboxHasEntries, reply.fields().has("unfinished"));
            // Redis has lost the rules that were stored just above.
            case "no_rules" -> new Claim.Idle(false, true);
            default -> throw reply.unexpected();
        };
    }

    /**
     * Returns false if the post has had a later attempt or a result, so that this attempt no longer counts.
     *
     * @param visible whether the post shows on the board, so that a read should follow
     * @param answer kept only for a caller that waits for it
     */
    public boolean record(SendAttempt attempt, AttemptResult result, boolean visible, RawResponse answer) {
        int number = attempt.post().attempts();
        ScriptArgs args = new ScriptArgs()
                .with("id", attempt.post().id())
                .with("attempt", number)
                .with("permit", attempt.permit().id())
                .with("kind", result.kind())
                .with("status", result.status() == 0 ? null : result.status())
                .with("response", result.response())
                .with("reason", result.reason())
                .with("item", result.item())
                .with("delay", result.boardSetTheWait() ? Duration.ZERO : policy.after(number))
                .with("max_attempts", policy.maxAttempts())
                .with("visible", visible);
        if (attempt.hasCaller()) {
            args.with("answer", answer.body()).with("headers", answer.headers());
        }
        return redis.run(RECORD, args).either("recorded", "outdated");
    }

    private static SendAttempt attempt(Fields row, Grant.Granted grant) {
        return new SendAttempt(StoredPost.decode(row), grant.permit(), row.textOr("secret", ""), row.has("has_caller"));
    }
}
