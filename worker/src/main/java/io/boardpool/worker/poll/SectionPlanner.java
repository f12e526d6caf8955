package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.ReadSchedule;
import io.boardpool.coordinator.feed.SectionSummary;
import io.boardpool.coordinator.feed.Written;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's work between the board and its sections: hands requests down, sums up, and publishes the baseline. */
record SectionPlanner(ReadProfile profile, FeedWriter writer, Publisher publisher, Runnable catchUp) {
    private static final Logger LOG = LoggerFactory.getLogger(SectionPlanner.class);

    /** Returns the board's state after all that was due. */
    PollState plan(PollState loaded) {
        PollState board = dropFormerSections(loaded);
        board = update(board, handDown(board, profile.sectionsIn(board)));
        List<SectionStep> sections = profile.sectionsIn(board);
        if (sections.isEmpty() ? !board.isIdle() : needsBaseline(sections)) {
            PollUpdate update = board.markIdle(sections.isEmpty());
            sections.forEach(
                    section -> update.add(section.state().markAnnounced().in(section.name())));
            catchUp.run();
            publisher.publishBaseline(board, update);
            LOG.info(
                    sections.isEmpty()
                            ? "The profile has no collections, so nothing is polled."
                            : "Published the baseline.");
            return writer.load(board.term());
        }
        List<PollState> named = sections.stream()
                .map(SectionStep::state)
                .filter(state -> !state.section().isEmpty())
                .toList();
        return named.isEmpty() ? board : update(board, SectionSummary.of(board, named));
    }

    /** Forgets the items and the state of the sections that the configuration no longer has. */
    private PollState dropFormerSections(PollState board) {
        Set<String> names = profile.sections().stream().map(SectionReads::name).collect(Collectors.toSet());
        List<String> former = board.storedSections().stream()
                .filter(name -> !names.contains(name))
                .toList();
        boolean hadUnnamed = !names.contains("") && board.copy().pages() > 0;
        if (names.isEmpty() || (former.isEmpty() && !hadUnnamed)) {
            return board;
        }
        catchUp.run();
        publisher.keepOnly(board, names);
        // The board's baseline was that of its named sections, so an unnamed one is not loaded yet.
        PollUpdate update = names.contains("")
                ? board.markIdle(board.hasBaseline())
                : board.copy().setPages(0);
        board.sections(former).forEach(section -> update.add(section.erase()));
        LOG.info("Forgot the items of the sections that are no longer configured.");
        return update(board, update);
    }

    /** Turns what operators and senders have asked of the board into the plans of its sections. */
    private static PollUpdate handDown(PollState board, List<SectionStep> sections) {
        PollUpdate update = new PollUpdate();
        List<Written> writes = Written.in(board);
        writes.forEach(write -> update.clear(write.field()));
        boolean forcesNamed = board.schedule().forced()
                && sections.stream().noneMatch(section -> section.name().isEmpty());
        if (forcesNamed) {
            update.clear("force_read");
        }
        for (SectionStep section : sections) {
            PollUpdate own = afterWrites(section, board, writes);
            update.add((forcesNamed ? own.add(board.schedule().force()) : own).in(section.name()));
        }
        return update;
    }

    private static PollUpdate afterWrites(SectionStep section, PollState board, List<Written> writes) {
        List<String> threads = writes.stream()
                .filter(write -> write.mayBeIn(section.name()))
                .map(Written::thread)
                .toList();
        if (threads.isEmpty()) {
            return new PollUpdate();
        }
        ReadSchedule schedule = section.state().schedule();
        PollUpdate update =
                section.news().showsWrites() ? section.state().news().want(threads) : schedule.force();
        // The board's own time of the last post is the senders' to write.
        return section.name().isEmpty()
                ? update
                : update.add(schedule.notePost(board.schedule().postedMs()));
    }

    /**
     * Whether named sections have been loaded since the last baseline, and no other is still loading. One that keeps
     * failing, such as a repository that is gone, does not hold up the rest.
     */
    private static boolean needsBaseline(List<SectionStep> sections) {
        return sections.stream().anyMatch(section -> section.state().awaitsBaseline())
                && sections.stream()
                        .map(SectionStep::state)
                        .allMatch(state -> state.isLoaded() || isStuck(state.schedule()));
    }

    private static boolean isStuck(ReadSchedule schedule) {
        return !schedule.blocked().isEmpty() || schedule.failures().count() > 2;
    }

    private PollState update(PollState board, PollUpdate update) {
        return update.fields().isEmpty() ? board : writer.update(board.term(), update);
    }
}
