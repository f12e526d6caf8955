package io.boardpool.worker.post;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.AttemptResult;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.outbox.RawResponse;
import io.boardpool.coordinator.outbox.SendAttempt;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.state.SecretMirror;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one claimed post to the board, and records the result in Redis. */
public record Sender(WriteProfile profile, Gateway gateway, PostClaims claims, SecretMirror secrets) {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
    private static final int LARGEST_RAW_RESPONSE = 1 << 20;
    private static final Duration REDIS_RETRY_INTERVAL = Duration.ofMillis(500);

    /** Returns once the result is recorded, or the thread is interrupted while Redis is away. */
    void send(SendAttempt attempt) {
        StoredPost post = attempt.post();
        FilledPost filled;
        BoardRequest request;
        try {
            if (post.isApproved() && !PostCheck.isAsAdmitted(profile, post)) {
                throw new IllegalArgumentException(
                        "the board's settings have changed, and would make of it another request than was approved");
            }
            filled = FilledPost.of(profile, post, attempt.account());
            request = filled.request(post.agent(), attempt.secret());
        } catch (IllegalArgumentException e) {
            String reason = "it cannot be sent: " + e.getMessage();
            AttemptResult result = new AttemptResult(AttemptResult.Kind.FAILED, 0, "", reason, false);
            finish(attempt, result, () -> claims.record(attempt, result, false, new RawResponse("", "")));
            return;
        }
        ResponseClassifier classifier = new ResponseClassifier(filled);
        long sentMs = attempt.permit().redisNowMs();
        // A path under another spelling can earn a secret for the board's account, which only that account may replace.
        boolean mayKeep =
                attempt.account().equals(post.agent()) || attempt.secret().isEmpty();
        Function<Outcome, Optional<Secret>> issuedIn = answer -> classifier
                .issuedSecret(answer)
                .filter(value -> mayKeep)
                .map(value -> new Secret(attempt.account(), value, "board", sentMs));
        Outcome outcome = gateway.post(
                attempt.permit(), request, answer -> issuedIn.apply(answer).ifPresent(secrets::saveToDisk));
        Optional<Secret> issued = issuedIn.apply(outcome);
        AttemptResult result = classifier.classify(
                outcome,
                List.of(attempt.secret(), classifier.issuedSecret(outcome).orElse("")));
        finish(attempt, result, () -> {
            // The secret first: the agent's next post can be claimed as soon as this one is recorded.
            issued.ifPresent(secret -> secrets.share(secret, Secrets.Rule.ALWAYS));
            record(attempt, outcome, result, filled.write().map(Write::visible).orElse(true));
        });
    }

    private static void finish(SendAttempt attempt, AttemptResult result, Runnable record) {
        StoredPost post = attempt.post();
        if (result.kind() != AttemptResult.Kind.SENT) {
            LOG.warn("Post {} of {}: {}.", post.id(), Text.quoted(post.agent()), result.reason());
        }
        while (!Thread.currentThread().isInterrupted()) {
            try {
                record.run();
                return;
            } catch (RedisUnavailableException away) {
                LockSupport.parkNanos(REDIS_RETRY_INTERVAL.toNanos());
            }
        }
    }

    private void record(SendAttempt attempt, Outcome outcome, AttemptResult result, boolean visible) {
        if (attempt.hasCaller()
                && result.kind() == AttemptResult.Kind.SENT
                && !attempt.secret().isEmpty()) {
            // The board took the caller's secret. A route that checks none would too, so it replaces no other.
            secrets.share(new Secret(attempt.account(), attempt.secret(), "caller", 0), Secrets.Rule.IF_ABSENT);
        }
        RawResponse raw = outcome instanceof Outcome.Answered answer && answer.body().length <= LARGEST_RAW_RESPONSE
                ? new RawResponse(Json.write(answer.headers()), answer.text())
                : new RawResponse("", result.response());
        claims.record(attempt, result, visible, raw);
    }
}
