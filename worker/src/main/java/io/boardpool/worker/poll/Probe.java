package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;

/** One cheap sign of change. It keeps its state in the notes, and does no I/O. */
interface Probe {

    /** What an answer showed about the probe itself. */
    enum Showing {
        /** The route does what it should. */
        WORKS,
        /** Nothing new was learned about the route, but its value is up to date. */
        CURRENT,
        /** Another request is needed before there is a value. */
        SEEKING
    }

    /** {@code mayWait} is false when other requests are waiting for this one. */
    BoardRequest request(PollState state, boolean mayWait);

    /** Notes what a 200 shows. A new {@link PollField#PROBE_SEEN} triggers a read. */
    Showing interpret(PollState state, BoardRequest request, Outcome.Answered answer, Duration took, PollUpdate notes)
            throws PollFailure;
}
