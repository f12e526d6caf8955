package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.PollState;

/** A section, with its state at the start of a step. Times are on Redis's clock. */
record SectionStep(SectionReads reads, PollState state) {
    String name() {
        return reads.name();
    }

    SectionReads.News news() {
        return reads.news(state);
    }

    /** When a scan is to begin, or to go on after a failure. A loaded section waits for the baseline. */
    long scanAtMs() {
        if (state.isLoaded() && !state.hasBaseline()) {
            return NextStep.NEVER;
        }
        boolean newsSettleDoubts =
                news().settlesDoubts() && !state.news().failures().failing();
        return (newsSettleDoubts ? state.schedule().withoutReadBack() : state.schedule())
                .dueAtMs()
                .orElse(NextStep.NEVER);
    }

    /** {@code polls} is false if the operator has turned the probes off. */
    long newsAtMs(boolean polls) {
        if (!state.isLoaded()
                || !state.hasBaseline()
                || !state.schedule().blocked().isEmpty()) {
            return NextStep.NEVER;
        }
        NewsState stored = state.news();
        long readBackMs = state.schedule()
                .readBackMs()
                .filter(any -> news().settlesDoubts())
                .orElse(NextStep.NEVER);
        long wantedMs = Math.max(stored.pending().isEmpty() ? readBackMs : 0, stored.earliestMs());
        return polls && reads.pollsNews() ? Math.min(wantedMs, stored.nextMs()) : wantedMs;
    }
}
