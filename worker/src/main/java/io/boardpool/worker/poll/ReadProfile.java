package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * How a board is read.
 *
 * @param sections none if the profile has no collections
 * @param indexEntry gives the fingerprints of a stored item, which must match those of the same item on a page
 * @param probes the best comes first
 * @param limitsRoute where the board states its limits, or empty
 * @param checks for a profile with native Java
 */
public record ReadProfile(
        List<SectionReads> sections,
        Function<StoredItem, ItemIndex.Entry> indexEntry,
        List<Probe> probes,
        Function<PollState, Expectations> expectations,
        String limitsRoute,
        Function<String, PublishedLimits> limitsParser,
        Optional<ReadChecks> checks) {
    /** For a board that has no probes and states no limits. */
    public ReadProfile(List<SectionReads> sections, Function<StoredItem, ItemIndex.Entry> indexEntry) {
        this(
                sections,
                indexEntry,
                List.of(),
                state -> new Expectations() {},
                "",
                text -> PublishedLimits.none(""),
                Optional.empty());
    }

    /** What the probes have reported so far. */
    public interface Expectations {
        /** Whether the items after a read show it. {@code updatedAt} is that read's. */
        default ExpectedChange find(ItemIndex items, String updatedAt) {
            return ExpectedChange.UNKNOWN;
        }

        /** Ends the wait for it. */
        default PollUpdate clear(ItemIndex items) {
            return new PollUpdate();
        }
    }

    public enum ExpectedChange {
        SHOWN,
        MISSING,
        /** The probe reported nothing that can be looked for. */
        UNKNOWN
    }

    /** That of the first section. */
    public String firstTarget() {
        return sections.get(0).firstTarget();
    }

    public String route() {
        return sections.get(0).route();
    }

    /** Each section with its part of the board's state. */
    List<SectionStep> sectionsIn(PollState board) {
        List<PollState> states =
                board.sections(sections.stream().map(SectionReads::name).toList());
        return IntStream.range(0, sections.size())
                .mapToObj(n -> new SectionStep(sections.get(n), states.get(n)))
                .toList();
    }

    Optional<Probe> probe(String name) {
        return probes.stream().filter(probe -> probe.name().equals(name)).findFirst();
    }
}
