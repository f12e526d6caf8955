package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.worker.board.BoardClock;
import io.boardpool.worker.board.Outcome;
import java.time.Instant;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Judges whether the answers of one read or probe are newer than the last that were taken. One from a cache is taken
 * only if it is newer for certain. Times are on Redis's clock, except for those named after the {@code Date} header.
 */
public final class Freshness {
    /** Asks caches to check with the board. */
    public static final Map<String, String> NO_CACHE = Map.of("Cache-Control", "no-cache");

    /**
     * How new the answers are that were taken.
     *
     * @param latestMs the latest that one of them can have been made
     * @param dateMs the {@code Date} of the last, or 0
     * @param updatedAt the latest time of change that the board has given in any
     */
    private record Taken(long latestMs, long dateMs, Instant updatedAt) {}

    private final Taken before;
    private Taken after;
    private long earliestMs = Long.MAX_VALUE;

    /**
     * Goes on from what {@link #toJson} wrote.
     *
     * @param takenMs when answers were last taken, as far as is known without that
     */
    public Freshness(String stored, long takenMs) {
        JsonNode json = Json.readObject(stored).orElseGet(Json::object);
        before = new Taken(
                Math.max(takenMs, json.path("latest").asLong(0)),
                json.path("date").asLong(0),
                Timestamps.parse(Json.text(json, "updated_at")).orElse(Instant.EPOCH));
        after = before;
    }

    /** A read by an earlier release stores no freshness, and is known only by the time of its success. */
    static Freshness of(StoredCopy copy) {
        return new Freshness(
                copy.freshness(), copy.freshness().isEmpty() ? copy.lastSuccessMs() : copy.completeReadMs());
    }

    /** Returns false if the answer may be older than the last that were taken. */
    public boolean admit(Outcome.Answered answer, String updatedAt, long sentMs, long receivedMs) {
        long earliest = sentMs - answer.age().most().toMillis();
        long dateMs = answer.date().map(Instant::toEpochMilli).orElse(before.dateMs());
        // A Date that steps further back either counts in the answer's age, or means that the board's clock was reset.
        boolean stepsBack = dateMs < before.dateMs() && before.dateMs() - dateMs <= BoardClock.DATE_LAG_MS;
        boolean newer = (!answer.age().isCached() || Math.max(0, earliest) >= before.latestMs()) && !stepsBack;
        // A later updated_at alone proves no newer copy: it may be that of an item which was removed before the last
        // read. So it is also compared with that read's Date.
        Instant stamp = Timestamps.parse(updatedAt).orElse(Instant.EPOCH);
        boolean showsNewerItem = before.updatedAt().isAfter(Instant.EPOCH)
                && stamp.isAfter(before.updatedAt())
                && !stamp.isBefore(Instant.ofEpochMilli(before.dateMs()));
        if (!newer && !showsNewerItem && answer.status() != 304) {
            return false;
        }
        earliestMs = Math.min(earliestMs, earliest);
        after = new Taken(
                Math.max(after.latestMs(), receivedMs - answer.age().least().toMillis()),
                newer ? dateMs : after.dateMs(),
                stamp.isAfter(after.updatedAt()) ? stamp : after.updatedAt());
        return true;
    }

    /** All that happened on the board before this time is in the admitted answers. */
    long earliestMs() {
        return earliestMs;
    }

    /** Counts answers that an earlier leader admitted. */
    void includeCopyFrom(long ms) {
        earliestMs = Math.min(earliestMs, ms);
    }

    public String toJson() {
        return Json.write(Json.object()
                .put("latest", after.latestMs())
                .put("date", after.dateMs())
                .put("updated_at", after.updatedAt().toString()));
    }
}
