package io.boardpool.worker.state;

import io.boardpool.coordinator.membership.Checkpoint;

/** The latest {@link Checkpoint}, written to disk whenever more than its time has moved. No method calls Redis. */
final class CheckpointMirror {
    private final CheckpointFiles files;
    private volatile Checkpoint memory;
    private String activity = "";
    private boolean saved = true;

    CheckpointMirror(CheckpointFiles files) {
        this.files = files;
        this.memory = files.load();
    }

    Checkpoint current() {
        return memory;
    }

    /** Takes a heartbeat's news. A new {@code latestActivity} means writes that Redis must not come back without. */
    synchronized void update(Checkpoint latest, String latestActivity) {
        boolean same = saved
                && latestActivity.equals(activity)
                && latest.asOf(latest.epoch(), memory.writtenMs()).equals(memory);
        // A permit that was granted after this heartbeat may have been noted before it.
        memory = latest.asOf(latest.epoch(), Math.max(latest.writtenMs(), memory.writtenMs()));
        activity = latestActivity;
        saved = same || files.save(memory);
    }

    synchronized void enter(String epoch) {
        memory = memory.asOf(epoch, 0);
        saved = files.save(memory);
    }

    /** Returns once the time of this write is on disk. */
    synchronized void noteWrite(long writtenMs) {
        memory = memory.asOf(memory.epoch(), Math.max(writtenMs, memory.writtenMs()));
        saved = files.save(memory);
    }
}
