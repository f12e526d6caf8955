package io.boardpool.coordinator.status;

import io.boardpool.common.Method;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pool at one moment, on Redis's clock.
 *
 * @param holds all that keeps requests from being sent, apart from an empty bucket
 * @param seq the last event of this epoch; 0 until the baseline
 */
public record PoolStatus(
        Instant asOf,
        String name,
        String board,
        String epoch,
        @Nullable Leader leader,
        List<Worker> workers,
        List<Bucket> budget,
        List<Stop> holds,
        Polling poll,
        long items,
        long seq) {

    public record Leader(String worker, long fence, String since) {}

    public record Worker(
            String id, String version, @Nullable Instant seen) {}

    /** The tightest limit in force for a method; {@code source} is {@code configured} or {@code published}. */
    public record Bucket(Method method, long free, long limit, long windowMs, String source, long nextTokenInMs) {}

    /**
     * A hold.
     *
     * @param kind {@code paused}, {@code quarantine} or {@code backoff}
     * @param until null if it lasts until an operator ends it
     */
    public record Stop(
            String kind,
            List<Method> methods,
            String reason,
            @Nullable Instant until) {}

    /** The leader's work; {@code failing} is true after too many failures in a row. */
    public record Polling(
            String probe,
            @Nullable Instant lastRead,
            @Nullable Instant nextRead,
            boolean failing,
            String lastError,
            @Nullable Instant lastErrorAt) {}
}
