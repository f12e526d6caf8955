package io.boardpool.worker.loop;

import io.boardpool.common.internal.Durations;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * How often a worker's tasks ask Redis for work. A task names the gap that it would keep with one board and no
 * {@code KeyWatch}, and gets it back lengthened for this worker's boards and watch.
 */
public final class Pace {
    /** Even under a watch, each task looks this often. */
    public static final Duration LONGEST = Duration.ofSeconds(30);

    /** Without a watch, only asking finds work. */
    private static final Duration LONGEST_UNWATCHED = Duration.ofSeconds(3);

    private static final int BOARDS_AT_FULL_PACE = 25;

    private final BooleanSupplier watching;
    private volatile int boards = 1;

    /** {@code watching} is whether Redis tells this worker of each write. */
    public Pace(BooleanSupplier watching) {
        this.watching = watching;
    }

    public void setBoards(int count) {
        boards = count;
    }

    /** The gap for polling a key whose writes also wake the task. It is {@link #LONGEST} while Redis reports writes. */
    public Duration unlessWatched(Duration gap) {
        return watching.getAsBoolean() ? LONGEST : unwatched(gap);
    }

    /** Multiplies the gap by the number of boards, so that the work costs a worker no more than it would for one board. */
    public Duration scaledByBoards(Duration gap, Duration longest) {
        return Durations.min(gap.multipliedBy(boards), longest);
    }

    /** How long a write may go unnoticed by a worker with these boards. */
    public Duration delayOfNotice() {
        return watching.getAsBoolean() ? Duration.ZERO : unwatched(Duration.ofMillis(500));
    }

    private Duration unwatched(Duration gap) {
        return Durations.min(gap.multipliedBy(Math.max(1, boards / BOARDS_AT_FULL_PACE)), LONGEST_UNWATCHED);
    }
}
