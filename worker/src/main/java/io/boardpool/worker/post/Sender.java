package io.boardpool.worker.post;

import io.boardpool.common.internal.Digests;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
        ResponseClassifier classifier = new ResponseClassifier(profile.secretField());
        long sentMs = attempt.permit().redisNowMs();
        Function<Outcome, Optional<Secret>> issuedIn = answer ->
                classifier.issuedSecret(answer).map(value -> new Secret(post.agent(), value, "board", sentMs));
        Outcome outcome = gateway.post(
                attempt.permit(),
                request(attempt),
                answer -> issuedIn.apply(answer).ifPresent(secrets::saveToDisk));
        Optional<Secret> issued = issuedIn.apply(outcome);
        AttemptResult result = classifier.classify(
                outcome, List.of(attempt.secret(), issued.map(Secret::value).orElse("")));
        if (result.kind() != AttemptResult.Kind.SENT) {
            LOG.warn("Post {} of {}: {}.", post.id(), Text.quoted(post.agent()), result.reason());
        }
        while (!Thread.currentThread().isInterrupted()) {
            try {
                // The secret first: the agent's next post can be claimed as soon as this one is recorded.
                issued.ifPresent(secret -> secrets.share(secret, Secrets.Rule.ALWAYS));
                record(attempt, outcome, result);
                return;
            } catch (RedisUnavailableException away) {
                LockSupport.parkNanos(REDIS_RETRY_INTERVAL.toNanos());
            }
        }
    }

    private void record(SendAttempt attempt, Outcome outcome, AttemptResult result) {
        StoredPost post = attempt.post();
        if (attempt.hasCaller()
                && result.kind() == AttemptResult.Kind.SENT
                && !attempt.secret().isEmpty()) {
            // The board took the caller's secret. A route that checks none would too, so it replaces no other.
            secrets.share(new Secret(post.agent(), attempt.secret(), "caller", 0), Secrets.Rule.IF_ABSENT);
        }
        RawResponse raw = outcome instanceof Outcome.Answered answer && answer.body().length <= LARGEST_RAW_RESPONSE
                ? new RawResponse(Json.write(answer.headers()), answer.text())
                : new RawResponse("", result.response());
        claims.record(attempt, result, profile.writeAt(post.path()).visible(), raw);
    }

    private BoardRequest request(SendAttempt attempt) {
        StoredPost post = attempt.post();
        Map<String, String> headers = new HashMap<>(Map.of(profile.idempotencyHeader(), idempotencyKey(post)));
        if (Secret.fitsHeader(attempt.secret())) {
            headers.putAll(profile.authHeaders().apply(attempt.secret()));
        }
        return new BoardRequest(post.agent(), post.path(), headers, post.body(), Duration.ZERO);
    }

    /** The same for every attempt: the agent's own key if it is short and fits a header, and otherwise a digest. */
    private static String idempotencyKey(StoredPost post) {
        String key = post.result().key();
        if (key.matches("[!-~]{1,128}")) {
            return key;
        }
        return "boardpool-" + (key.isEmpty() ? Digests.of(post.id(), post.path(), post.body()) : Digests.of(key));
    }
}
