package io.boardpool.coordinator.membership;

import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a worker keeps outside Redis, to tell whether Redis lost data and to mend what it can.
 *
 * @param epoch empty if this worker never joined
 * @param windowMs the longest window in force
 * @param writtenMs the time of the latest write that Redis is known to have acknowledged, on its clock
 * @param answered whether the board has ever answered as one
 * @param counted whether the permits of the long windows were all known, and so are on disk
 * @param limits what the board has declared, as fields of the {@code limits} hash
 */
public record Checkpoint(
        String epoch,
        String runId,
        String updatedAt,
        long windowMs,
        List<Hold> holds,
        long writtenMs,
        boolean answered,
        boolean counted,
        OperatorOrders orders,
        Map<String, String> limits) {
    public static final Checkpoint NONE =
            new Checkpoint("", "", "", 0, List.of(), 0, false, false, OperatorOrders.NONE, Map.of());

    private static final String MUTED = "muted:";
    private static final String LIMIT = "limit:";

    /** Reads a heartbeat's reply. */
    static Checkpoint of(String epoch, Fields beat, List<Hold> holds) {
        return new Checkpoint(
                epoch,
                beat.text("run_id"),
                beat.text("updated_at"),
                beat.number("window"),
                holds,
                beat.number("written"),
                beat.has("answered"),
                beat.has("counted"),
                new OperatorOrders(beat.all().get("paused"), beat.number("paused_until"), prefixed(MUTED, beat)),
                prefixed(LIMIT, beat));
    }

    /** Adds itself to the arguments of {@code join.lua}. */
    void addTo(ScriptArgs args) {
        args.with("remembered", epoch.isEmpty() ? null : epoch)
                .with("written", writtenMs)
                .with("answered", answered)
                .with("paused", orders.paused())
                .with("paused_until", orders.pausedUntilMs() == 0 ? null : orders.pausedUntilMs());
        orders.muted().forEach((agent, reason) -> args.with(MUTED + agent, reason));
        limits.forEach((field, value) -> args.with(LIMIT + field, value));
        holds.forEach(hold -> hold.addTo(args));
    }

    /** The same knowledge, as of a write in this epoch. */
    public Checkpoint asOf(String newEpoch, long newWrittenMs) {
        return new Checkpoint(
                newEpoch, runId, updatedAt, windowMs, holds, newWrittenMs, answered, counted, orders, limits);
    }

    private static Map<String, String> prefixed(String prefix, Fields fields) {
        return fields.all().entrySet().stream()
                .filter(field -> field.getKey().startsWith(prefix))
                .collect(Collectors.toMap(field -> field.getKey().substring(prefix.length()), Map.Entry::getValue));
    }
}
