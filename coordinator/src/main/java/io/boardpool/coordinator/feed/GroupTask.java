package io.boardpool.coordinator.feed;

import io.boardpool.common.Change;
import io.boardpool.coordinator.redis.Fields;

/** What a member of a consumer group is to do next. */
public sealed interface GroupTask {

    /**
     * An entry that the member now holds.
     *
     * @param setAside true if it has had all its attempts, and only the telling is left
     */
    record Event(Fields fields, boolean setAside) implements GroupTask {
        public String entry() {
            return fields.text("entry");
        }

        /** Counts from 1, across all members. */
        public long attempt() {
            return fields.number("attempt");
        }

        public Change change() {
            return Feed.change(entry(), fields);
        }
    }

    /**
     * The group missed something.
     *
     * @param kind {@code baseline}, {@code trimmed} or {@code reset}
     */
    record Missed(String kind) implements GroupTask {}

    /** A gap holds the group back: another member has it, or the items are not loaded yet. */
    record Blocked() implements GroupTask {}

    /** The group has had every event. */
    record Idle() implements GroupTask {}

    /** Redis holds a format that this release does not know. Nothing was written. */
    record OtherFormat(String format) implements GroupTask {}
}
