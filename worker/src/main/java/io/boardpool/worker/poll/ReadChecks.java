package io.boardpool.worker.poll;

import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** What the doctor needs to know about a kind of board, beyond how it is read. */
public interface ReadChecks {

    /**
     * What the first page shows about reading the board.
     *
     * @param conditions the headers that would make a second request conditional
     */
    record Sample(long threads, long pages, boolean paged, Map<String, String> conditions) {}

    /** How soon changes arrive with a probe, in sentences, and the flag that makes that sooner. */
    record Delay(String text, String flag) {}

    Sample sample(Outcome.Answered firstPage) throws PollFailure;

    /** A request that tries a probe without any stored state. */
    BoardRequest trial(Probe probe);

    /** Why the probe does not work although its trial got a 200. Empty if it works. */
    Optional<String> objection(Probe probe, Outcome.Answered answer, Duration took);

    Delay delay(Probe probe, PollSettings settings, Duration crawlDelay);
}
