package io.boardpool.coordinator.feed;

import io.boardpool.common.Change;
import java.util.function.Supplier;

/** What a member of a consumer group is to do next. */
public sealed interface GroupTask {

    /**
     * An entry that the member now holds.
     *
     * @param attempt counts from 1, across all members
     * @param setAside true if it has had all its attempts, and the listener only has to be told so
     * @param change decodes the entry on demand, so that one which cannot be read fails its attempts and is set aside
     */
    record Event(String entry, long attempt, boolean setAside, Supplier<Change> change) implements GroupTask {}

    /** The group missed something. The causes are those of the client's {@code Gap}. */
    record Missed(Cause cause) implements GroupTask {
        public enum Cause {
            BASELINE,
            TRIMMED,
            RESET
        }
    }

    /** A gap holds the group back: another member has it, or the items are not loaded yet. */
    record Blocked() implements GroupTask {}

    /** The group has had every event. */
    record Idle() implements GroupTask {}

    /** Redis holds a format that this release does not know. Nothing was written. */
    record OtherFormat(String format) implements GroupTask {}
}
