package io.boardpool.coordinator.feed;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.Fields;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the leader knows at the start of a step, of the board or of one section. The records each decode their part of
 * the {@code poll} hash, and give each change to it as a {@link PollUpdate}. Any field of that hash can be missing.
 *
 * @param section empty for the board, which is also the only section of a board that names none
 * @param hash all of its fields, for those that a profile keeps there
 * @param hasLimits whether the board's published limits are stored
 * @param firstDoubtMs from when a complete read can settle another post in doubt; {@code Long.MAX_VALUE} if none waits
 * @param canSettleDoubts whether the last complete read can settle one
 * @param doubts the {@code section}, {@code thread} and {@code claimed_ms} of each post that a read could now settle
 * @param loadedMs Redis's clock when this was loaded
 */
public record PollState(
        Term term,
        String section,
        ReadSchedule schedule,
        ScanState scan,
        NewsState news,
        ProbeState probe,
        RulesState rules,
        StoredCopy copy,
        Fields hash,
        boolean hasBaseline,
        boolean hasLimits,
        long firstDoubtMs,
        boolean canSettleDoubts,
        List<Fields> doubts,
        long loadedMs,
        Supplier<Duration> age) {
    /** From the reply of {@code poll.lua}. */
    public static PollState of(Term term, Fields hash, Fields reply, List<Fields> doubts, Ticker ticker) {
        long loadedNanos = ticker.nanos();
        return new PollState(
                term,
                "",
                new ReadSchedule(hash),
                new ScanState(hash),
                new NewsState(hash),
                new ProbeState(hash),
                new RulesState(hash),
                new StoredCopy(hash),
                hash,
                reply.has("baseline"),
                !reply.has("no_limits"),
                reply.numberOr("doubt_ms", Long.MAX_VALUE),
                reply.has("doubts_ready"),
                doubts,
                reply.requiredNumber("now"),
                () -> ticker.since(loadedNanos));
    }

    /** The state of each of the board's sections, in the order of their names here. */
    public List<PollState> sections(List<String> names) {
        return SectionFields.split(hash, names).entrySet().stream()
                .map(own -> own.getKey().isEmpty() ? this : section(own.getKey(), own.getValue()))
                .toList();
    }

    /** The named sections that the hash has any state of. */
    public Set<String> storedSections() {
        return SectionFields.sectionsIn(hash);
    }

    /** Deletes all of a named section's state. */
    public PollUpdate erase() {
        return new PollUpdate()
                .clear(hash.all().keySet().toArray(String[]::new))
                .in(section);
    }

    private PollState section(String name, Fields own) {
        return new PollState(
                term,
                name,
                new ReadSchedule(own),
                new ScanState(own),
                new NewsState(own),
                probe,
                rules,
                new StoredCopy(own),
                own,
                hasBaseline,
                hasLimits,
                firstDoubtMs,
                canSettleDoubts,
                doubts,
                loadedMs,
                age);
    }

    /** Whether the section's first scan has ended. Until then its items are stored without events. */
    public boolean isLoaded() {
        return section.isEmpty() ? hasBaseline && !isIdle() : hash.has("loaded");
    }

    public PollUpdate markLoaded() {
        return section.isEmpty()
                ? new PollUpdate().clear("idle")
                : new PollUpdate().set("loaded", 1).set("baseline_due", 1);
    }

    /** Whether a named section was loaded, and no baseline has said so yet. */
    public boolean awaitsBaseline() {
        return hash.has("baseline_due");
    }

    public PollUpdate markAnnounced() {
        return new PollUpdate().clear("baseline_due");
    }

    /** Whether the baseline covers no unnamed section, as that of a profile without collections does not. */
    public boolean isIdle() {
        return hash.has("idle");
    }

    public PollUpdate markIdle(boolean idle) {
        return new PollUpdate().set("idle", idle ? "1" : "");
    }

    /** The board's ids of this section's threads in which a post in doubt may be. */
    public Set<String> threadsInDoubt() {
        return ownDoubts().flatMap(post -> post.optional("thread").stream()).collect(Collectors.toSet());
    }

    /** When the earliest of this section's posts in doubt was sent, or 0 if that is not known. Empty if there is none. */
    public Optional<Long> earliestInDoubtMs() {
        return ownDoubts().map(post -> post.numberOr("claimed_ms", 0)).min(Long::compare);
    }

    private Stream<Fields> ownDoubts() {
        return doubts.stream().filter(post -> post.textOr("section", "").equals(section));
    }

    /** Redis's clock now, worked out locally. */
    public long nowMs() {
        return loadedMs + age.get().toMillis();
    }

    /** Redis's clock that long from now. */
    public long msAfter(Duration wait) {
        return nowMs() + wait.toMillis();
    }
}
