package io.boardpool.worker.run;

import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.board.GatewaySettings;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.profile.BoardProfile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The settings that can differ from one board to another.
 *
 * @param declared what {@code profile} was made from
 * @param maxWait how long a caller of the proxy may wait for a permit
 * @param trust the authorities that the board's certificate may come from; null for the JVM's own
 * @param digest changes whenever a file says something else about this board
 */
public record BoardSettings(
        Profile profile,
        BoardProfile declared,
        WorkerIdentity identity,
        GatewaySettings gateway,
        RateLimitConfig rateLimits,
        PollSettings poll,
        Inbox.Bounds bounds,
        List<Secret> mountedSecrets,
        Duration changesRetention,
        Duration maxWait,
        Path stateDirectory,
        @Nullable X509TrustManager trust,
        String digest) {

    public String url() {
        return identity.board();
    }

    /** What is allowed but probably not meant. */
    public Optional<String> warning() {
        boolean readsUnsigned = declared.account().isEmpty()
                && !mountedSecrets.isEmpty()
                && declared.spec().nativeName().isEmpty()
                && !declared.spec().auth().isEmpty()
                && !declared.spec().collections().isEmpty();
        return readsUnsigned
                ? Optional.of("There is a secrets file but no account, so the board is read without a secret. Name one"
                        + " of the file's accounts as account in the configuration, or as --account.")
                : Optional.empty();
    }
}
