package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The reasons to read the board, and the times that bound the next read. Times are on Redis's clock.
 *
 * @param blocked why robots.txt forbids reading; empty if it does not
 * @param forced whether an operator or a post has asked for a complete read
 * @param scheduledMs when the board is read whatever the probe shows
 * @param retryMs set before a read and deleted by its success, so that it also covers a leader that dies reading
 * @param earliestMs the end of the gap after the last read began
 * @param readBackMs when the posts in doubt want a read
 * @param postedMs when any worker last sent a post that shows on the board, or 0
 */
public record ReadSchedule(
        String blocked,
        boolean forced,
        long scheduledMs,
        Optional<Long> retryMs,
        long earliestMs,
        Optional<Long> readBackMs,
        long postedMs,
        ProbeTrigger trigger,
        RereadState rereads,
        FailureCount failures) {

    public ReadSchedule(Fields poll) {
        this(
                poll.textOr("blocked", ""),
                poll.has("force_read"),
                poll.numberOr("next_read_ms", 0),
                poll.optionalNumber("retry_read_ms"),
                poll.numberOr("earliest_read_ms", 0),
                poll.optionalNumber("read_back_ms"),
                poll.numberOr("posted_ms", 0),
                new ProbeTrigger(poll),
                new RereadState(poll),
                new FailureCount("read", poll));
    }

    /** When the next read may begin, which can be in the past. Empty while robots.txt disallows reading. */
    public OptionalLong dueAtMs() {
        if (!blocked.isEmpty()) {
            return OptionalLong.empty();
        }
        long wantedMs = forced ? 0 : retryMs.orElse(isTriggered() ? 0 : Math.min(scheduledMs, extraReadAtMs()));
        return OptionalLong.of(Math.max(wantedMs, earliestMs));
    }

    /** A read counts as failed until it ends, so this is also true between a first failure and its retry. */
    public boolean readInProgress() {
        return retryMs.isPresent() && failures.count() <= 1;
    }

    /** Whether the probe has shown something since the last read. */
    public boolean isTriggered() {
        return !trigger.seen().equals(trigger.handled());
    }

    /** Whether the probe is the only reason for a read at this time. */
    public boolean isOnlyTriggered(long nowMs) {
        return isTriggered() && scheduledMs > nowMs && !hasOtherReason(nowMs);
    }

    /** Whether the schedule is the only reason for a read at this time. */
    public boolean isOnlyScheduled(long nowMs) {
        return !isTriggered() && !hasOtherReason(nowMs);
    }

    /** For a section whose news settle the posts in doubt. */
    public ReadSchedule withoutReadBack() {
        return new ReadSchedule(
                blocked,
                forced,
                scheduledMs,
                retryMs,
                earliestMs,
                Optional.empty(),
                postedMs,
                trigger,
                rereads,
                failures);
    }

    /** Counts the read as failed beforehand, in case the process dies during it. */
    public PollUpdate attempt(FailureCount before, long retryAtMs) {
        return before.increment().add(retryAt(retryAtMs));
    }

    public PollUpdate begin(long gapEndMs) {
        // A request that came after this state was loaded must stay, because this read may stop at page one.
        return forced ? notBefore(gapEndMs).clear("force_read") : notBefore(gapEndMs);
    }

    /** From here on the read's own fields see to it that it is finished. */
    public PollUpdate takeTrigger() {
        return trigger.markHandled();
    }

    public PollUpdate succeed() {
        return new PollUpdate().clear("retry_read_ms");
    }

    public PollUpdate notePost(long ms) {
        return new PollUpdate().set("posted_ms", ms);
    }

    public PollUpdate retryAt(long ms) {
        return new PollUpdate().set("retry_read_ms", ms);
    }

    public PollUpdate scheduleAt(long ms) {
        return new PollUpdate().set("next_read_ms", ms);
    }

    public PollUpdate notBefore(long ms) {
        return new PollUpdate().set("earliest_read_ms", ms);
    }

    public PollUpdate force() {
        return new PollUpdate().set("force_read", 1);
    }

    /** An empty reason ends the block. */
    public PollUpdate block(String reason) {
        return new PollUpdate().set("blocked", reason);
    }

    private boolean hasOtherReason(long nowMs) {
        return forced || retryMs.isPresent() || rereads.dueMs().isPresent() || extraReadAtMs() <= nowMs;
    }

    /** While a cache serves an old copy, posts in doubt wait for the reread, or they would cause a read in every gap. */
    private long extraReadAtMs() {
        return rereads.dueMs().or(() -> readBackMs).orElse(Long.MAX_VALUE);
    }
}
