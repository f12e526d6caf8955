package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.util.LinkedHashMap;
import java.util.Map;

/** Changes to the {@code poll} hash, gathered to be written together. */
final class PollUpdate {
    private final Map<String, String> fields = new LinkedHashMap<>();

    /** An empty text deletes the field. */
    PollUpdate set(PollField note, Object value) {
        fields.put(note.field(), value.toString());
        return this;
    }

    PollUpdate clear(PollField... notes) {
        for (PollField note : notes) {
            set(note, "");
        }
        return this;
    }

    /** Whether these notes give a field another value than it has. */
    boolean changes(PollField note, PollState state) {
        return !fields.getOrDefault(note.field(), note.text(state)).equals(note.text(state));
    }

    Map<String, String> fields() {
        return fields;
    }
}
