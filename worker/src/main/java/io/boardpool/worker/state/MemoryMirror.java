package io.boardpool.worker.state;

import io.boardpool.coordinator.membership.Memory;

/** The latest {@link Memory}, written to disk whenever more than its time has moved. No method calls Redis. */
final class MemoryMirror {
    private final MemoryFiles files;
    private volatile Memory memory;
    private String activity = "";
    private boolean saved = true;

    MemoryMirror(MemoryFiles files) {
        this.files = files;
        this.memory = files.load();
    }

    Memory current() {
        return memory;
    }

    /** Takes a heartbeat's news. A new {@code latestActivity} means writes that Redis must not come back without. */
    synchronized void update(Memory latest, String latestActivity) {
        boolean same = saved
                && latestActivity.equals(activity)
                && latest.asOf(latest.epoch(), memory.writtenMs()).equals(memory);
        // A token that was granted after this heartbeat may have been noted before it.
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
