package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.worker.board.Outcome;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Judges when the answers of one read or probe were made, and whether they are newer than the last that were taken.
 * Times are on Redis's clock, except for those named after the {@code Date} header.
 *
 * <p>An answer comes from a cache if it has an {@code Age}, or if its {@code Date} is behind the board's clock as
 * earlier answers showed it. Both count whole seconds, so such an answer is taken only if it is newer for certain.
 */
final class Freshness {
    /** Asks caches to check with the board. */
    static final Map<String, String> NO_CACHE = Map.of("Cache-Control", "no-cache");

    /** A {@code Date} drops its fraction, and servers renew it only once a second. */
    private static final long DATE_LAG_MS = 2000;

    /** Dates that are behind by the same amount for this long come from a clock that was set back, not from a cache. */
    private static final long CLOCK_STEP_MS = 60_000;

    private static final Pattern AGE = Pattern.compile(" *([0-9]+) *(,.*)?");

    /**
     * How new the answers are that were taken.
     *
     * @param latestMs the latest that one of them can have been made
     * @param updatedAt the greatest {@code updated_at} that any has shown
     */
    private record Taken(long latestMs, long dateMs, Instant updatedAt) {}

    private Taken before;
    private Taken after;

    /** The least that the board's clock is ahead of Redis's. */
    private @Nullable Long offsetMs;

    /** The same by the latest answers if they are behind, and since when they have agreed on it. */
    private long lowerOffsetMs;

    private long lowerSinceMs;
    private long earliestMs = Long.MAX_VALUE;

    /**
     * Goes on from a note that {@link #toJson} wrote.
     *
     * @param takenMs when answers were last taken, as far as is known without the note
     */
    Freshness(String note, long takenMs) {
        JsonNode json = Json.readObject(note).orElseGet(Json::object);
        before = new Taken(
                Math.max(takenMs, json.path("latest").asLong(0)),
                json.path("date").asLong(0),
                Timestamps.parse(Json.text(json, "updated_at")).orElse(Instant.EPOCH));
        after = before;
        offsetMs = json.has("offset") ? Long.valueOf(json.path("offset").asLong(0)) : null;
        lowerOffsetMs = json.path("lower_offset").asLong(0);
        lowerSinceMs = json.path("lower_since").asLong(0);
    }

    /** Returns false if the answer may be older than the last that were taken. */
    boolean admit(Outcome.Answered answer, String updatedAt, long sentMs, long receivedMs) {
        Optional<Long> ageMs = age(answer);
        long earliest = sentMs - ageMs.map(age -> age + 1000).orElse(0L);
        long latest = receivedMs - ageMs.orElse(0L);
        Optional<Long> dateMs = answer.date().map(Instant::toEpochMilli);
        if (dateMs.isPresent()) {
            long offset = offsetFor(dateMs.get(), ageMs.orElse(0L), sentMs, receivedMs);
            // Not raised by the Age, because some caches put their own time into the Date.
            offsetMs = Math.max(offset, dateMs.get() - receivedMs);
            long made = dateMs.get() - offset;
            if (made + DATE_LAG_MS < earliest) {
                earliest = made - DATE_LAG_MS;
                latest = Math.min(latest, made + DATE_LAG_MS);
            }
        }
        Instant stamp = Timestamps.parse(updatedAt).orElse(Instant.EPOCH);
        boolean newer = (earliest == sentMs || Math.max(0, earliest) >= before.latestMs())
                && dateMs.map(date -> date >= before.dateMs()).orElse(true);
        // A 304 changes nothing, and an updated_at that was never seen shows that the content is new.
        boolean showsNews = before.updatedAt().isAfter(Instant.EPOCH) && stamp.isAfter(before.updatedAt());
        if (!newer && !showsNews && answer.status() != 304) {
            return false;
        }
        earliestMs = Math.min(earliestMs, earliest);
        after = new Taken(
                Math.max(after.latestMs(), latest),
                Math.max(after.dateMs(), dateMs.orElse(0L)),
                stamp.isAfter(after.updatedAt()) ? stamp : after.updatedAt());
        return true;
    }

    /** All that happened on the board before this time is in the admitted answers. */
    long earliestMs() {
        return earliestMs;
    }

    /** {@code taken} is false if nothing of the admitted answers is used. */
    String toJson(boolean taken) {
        Taken last = taken ? after : before;
        ObjectNode json = Json.object()
                .put("latest", last.latestMs())
                .put("date", last.dateMs())
                .put("updated_at", last.updatedAt().toString());
        if (offsetMs != null) {
            json.put("offset", offsetMs);
        }
        if (lowerSinceMs > 0) {
            json.put("lower_offset", lowerOffsetMs).put("lower_since", lowerSinceMs);
        }
        return Json.write(json);
    }

    /** The offset to judge an answer by: the known one, unless the board's clock turns out to have been set back. */
    private long offsetFor(long dateMs, long ageMs, long sentMs, long receivedMs) {
        long boardMs = dateMs + ageMs;
        long shown = boardMs - receivedMs;
        long known = offsetMs == null ? dateMs - receivedMs : offsetMs;
        if (boardMs + DATE_LAG_MS - sentMs >= known) {
            lowerSinceMs = 0;
        } else if (lowerSinceMs == 0 || Math.abs(shown - lowerOffsetMs) > DATE_LAG_MS + receivedMs - sentMs) {
            lowerOffsetMs = shown;
            lowerSinceMs = receivedMs;
        } else if (receivedMs - lowerSinceMs >= CLOCK_STEP_MS) {
            known = dateMs - receivedMs;
            lowerSinceMs = 0;
            before = new Taken(before.latestMs(), 0, before.updatedAt());
            after = new Taken(after.latestMs(), 0, after.updatedAt());
        }
        return known;
    }

    private static Optional<Long> age(Outcome.Answered answer) {
        Matcher age = AGE.matcher(answer.header("age"));
        if (!age.matches()) {
            return Optional.empty();
        }
        return Optional.of(1000 * (age.group(1).length() > 9 ? Integer.MAX_VALUE : Long.parseLong(age.group(1))));
    }
}
