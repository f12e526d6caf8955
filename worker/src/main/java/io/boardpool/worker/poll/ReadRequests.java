package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.ReadSchedule;
import io.boardpool.coordinator.feed.Written;
import java.util.List;

/** Turns what others have asked of the board's leader into the plans of its sections. It does no I/O. */
final class ReadRequests {
    private ReadRequests() {}

    /** The fields to change; none if nothing is asked. */
    static PollUpdate plan(PollState board, List<SectionStep> sections) {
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
    static boolean needsBaseline(List<SectionStep> sections) {
        return sections.stream().anyMatch(section -> section.state().awaitsBaseline())
                && sections.stream()
                        .map(SectionStep::state)
                        .allMatch(state -> state.isLoaded() || isStuck(state.schedule()));
    }

    private static boolean isStuck(ReadSchedule schedule) {
        return !schedule.blocked().isEmpty()
                || schedule.failures().failing()
                || schedule.failures().count() > 2;
    }
}
