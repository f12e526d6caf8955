package io.boardpool.worker.service;

import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request that is not served, with what the caller should do about it. */
public final class ApiException extends RuntimeException {
    private final int status;
    private final @Nullable Duration retryAfter;
    private final @Nullable String postId;

    public ApiException(int status, String detail) {
        this(status, detail, null, null);
    }

    public ApiException(int status, String detail, @Nullable Duration retryAfter, @Nullable String postId) {
        super(detail, null, false, false);
        this.status = status;
        this.retryAfter = retryAfter;
        this.postId = postId;
    }

    public static ApiException unavailable(String detail) {
        return new ApiException(503, detail, Duration.ofSeconds(2), null);
    }

    /** Runs a parser, and turns its refusal into a detail that starts with {@code subject}. */
    public static <T> T parsing(int status, String subject, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new ApiException(status, subject + e.getMessage());
        }
    }

    /** The exception's own message names Redis's address, which a caller must not learn. */
    public static ApiException of(RedisUnavailableException failure) {
        return unavailable(
                failure instanceof RedisRefusedException refused
                        ? "The pool's Redis refused a call: " + refused.detail() + "."
                        : "The pool cannot reach its Redis just now. Try again shortly.");
    }

    /** The HTTP status that fits. */
    public int status() {
        return status;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }

    public Optional<String> postId() {
        return Optional.ofNullable(postId);
    }
}
