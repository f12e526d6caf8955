package io.boardpool.worker.post;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.AttemptResult;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.outbox.RawResponse;
import io.boardpool.coordinator.outbox.SendAttempt;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.state.SecretMirror;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries one claimed post to the board, and its outcome to Redis. */
public final class Sender {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

    private static final int LARGEST_ANSWER = 1 << 20;

    private final Gateway gateway;
    private final PostClaims dispatch;
    private final SecretMirror secretMirror;

    public Sender(WriteProfile profile, Gateway gateway, PostClaims dispatch, SecretMirror secretMirror) {
        this.gateway = gateway;
        this.dispatch = dispatch;
        this.secretMirror = secretMirror;
    }

    /** Returns once the outcome is recorded, or the thread is interrupted while Redis is away. */
    void send(SendAttempt attempt) {
        long sentMs = attempt.permit().redisNowMs();
        Outcome outcome = gateway.post(
                attempt.permit(),
                request(attempt),
                answer -> issuedIn(answer, attempt, sentMs).ifPresent(secretMirror::keep));
        Optional<Secret> issued = issuedIn(outcome, attempt, sentMs);
        AttemptResult verdict = ResponseClassifier.judge(
                outcome, List.of(attempt.secret(), issued.map(Secret::value).orElse("")));
        if (verdict.kind() != AttemptResult.Kind.SENT) {
            LOG.warn("Post {} of {}: {}.", attempt.id(), Text.quoted(attempt.agent()), verdict.reason());
        }
        while (!Thread.currentThread().isInterrupted()) {
            try {
                // The secret first: the agent's next post can be claimed as soon as this one is recorded.
                issued.ifPresent(secret -> secretMirror.share(secret, Secrets.Rule.ALWAYS));
                if (attempt.handedOff()
                        && verdict.kind() == AttemptResult.Kind.SENT
                        && !attempt.secret().isEmpty()) {
                    // The board took the caller's secret. A route that checks none would too, so it replaces no other.
                    secretMirror.share(
                            new Secret(attempt.agent(), attempt.secret(), "caller", 0), Secrets.Rule.IF_ABSENT);
                }
                RawResponse answer = outcome instanceof Outcome.Answered whole && whole.body().length <= LARGEST_ANSWER
                        ? new RawResponse(Json.write(whole.headers()), whole.text())
                        : new RawResponse("", verdict.response());
                dispatch.record(attempt, verdict, WriteRoute.of(attempt.path()).kind() != WriteRoute.Kind.MAIL, answer);
                return;
            } catch (RedisUnavailableException away) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            }
        }
    }

    private static Optional<Secret> issuedIn(Outcome outcome, SendAttempt attempt, long sentMs) {
        return ResponseClassifier.issuedSecret(outcome)
                .map(value -> new Secret(attempt.agent(), value, "board", sentMs));
    }

    private static BoardRequest request(SendAttempt attempt) {
        Map<String, String> headers = new HashMap<>();
        headers.put("Idempotency-Key", idempotencyKey(attempt));
        if (Secret.fitsHeader(attempt.secret())) {
            headers.put("Authorization", "Bearer " + attempt.secret());
        }
        return new BoardRequest(attempt.agent(), attempt.path(), headers, attempt.body(), Duration.ZERO);
    }

    /** The same for every attempt: the agent's own key where the board takes it. */
    private static String idempotencyKey(SendAttempt attempt) {
        if (attempt.key().matches("[!-~]{1,128}")) {
            return attempt.key();
        }
        return "boardpool-"
                + (attempt.key().isEmpty()
                        ? Digests.of(attempt.id(), attempt.path(), attempt.body())
                        : Digests.of(attempt.key()));
    }
}
