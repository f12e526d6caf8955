package io.boardpool.coordinator.membership;

import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a worker keeps outside Redis, to tell whether Redis lost data and to restore what it can.
 * Its components are the fields of {@code memory.json}, so renaming one changes the file's format.
 *
 * @param epoch empty if this worker never joined
 * @param windowMs the longest window in force
 * @param writtenMs the time of the latest write that Redis is known to have acknowledged, on its clock
 * @param answered whether the URL has ever given a board's answer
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

    /** Reads the reply of {@code heartbeat.lua}. */
    static Checkpoint of(String epoch, ScriptReply heartbeat) {
        Fields fields = heartbeat.fields();
        return new Checkpoint(
                epoch,
                fields.required("run_id"),
                fields.textOr("updated_at", ""),
                fields.requiredNumber("window"),
                heartbeat.rows("hold").stream().map(Hold::of).toList(),
                fields.requiredNumber("written"),
                fields.has("answered"),
                fields.has("counted"),
                new OperatorOrders(
                        fields.optional("paused").orElse(null),
                        fields.numberOr("paused_until", 0),
                        prefixed(MUTED, fields)),
                prefixed(LIMIT, fields));
    }

    /** Adds itself to the arguments of {@code join.lua}. */
    void addTo(ScriptArgs args) {
        args.with("known_epoch", epoch.isEmpty() ? null : epoch)
                .with("known_written", writtenMs)
                .with("answered", answered)
                .with("paused", orders.paused())
                .with("paused_until", orders.pausedUntilMs() == 0 ? null : orders.pausedUntilMs());
        orders.muted().forEach((agent, reason) -> args.with(MUTED + agent, reason));
        limits.forEach((field, value) -> args.with(LIMIT + field, value));
        holds.forEach(hold -> hold.addTo(args));
    }

    /** A copy with another epoch and time of the latest write. */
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
