package io.boardpool.worker.state;

import io.boardpool.coordinator.membership.Checkpoint;

/** The latest {@link Checkpoint}, written to disk whenever anything but its time changes. No method calls Redis. */
final class CheckpointMirror {
    private final CheckpointFiles files;
    private volatile Checkpoint checkpoint;
    private String activity = "";
    private boolean saved = true;

    CheckpointMirror(CheckpointFiles files) {
        this.files = files;
        this.checkpoint = files.load();
    }

    Checkpoint current() {
        return checkpoint;
    }

    /** Takes a heartbeat's checkpoint. A new {@code latestActivity} also saves it, so that a Redis without those writes is noticed. */
    synchronized void update(Checkpoint latest, String latestActivity) {
        boolean same = saved
                && latestActivity.equals(activity)
                && latest.asOf(latest.epoch(), checkpoint.writtenMs()).equals(checkpoint);
        // A permit that was granted after this heartbeat may have been recorded before it.
        checkpoint = latest.asOf(latest.epoch(), Math.max(latest.writtenMs(), checkpoint.writtenMs()));
        activity = latestActivity;
        saved = same || files.save(checkpoint);
    }

    synchronized void enterEpoch(String epoch) {
        checkpoint = checkpoint.asOf(epoch, 0);
        saved = files.save(checkpoint);
    }

    /** Returns once the time of this write is on disk. */
    synchronized void recordWrite(long writtenMs) {
        checkpoint = checkpoint.asOf(checkpoint.epoch(), Math.max(writtenMs, checkpoint.writtenMs()));
        saved = files.save(checkpoint);
    }
}
