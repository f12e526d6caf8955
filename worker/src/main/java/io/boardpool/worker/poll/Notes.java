package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.util.LinkedHashMap;
import java.util.Map;

/** Changes to the {@code poll} hash, gathered to be written together. */
final class Notes {
    private final Map<String, String> fields = new LinkedHashMap<>();

    /** An empty text deletes the field. */
    Notes set(Note note, Object value) {
        fields.put(note.field(), value.toString());
        return this;
    }

    Notes clear(Note... notes) {
        for (Note note : notes) {
            set(note, "");
        }
        return this;
    }

    /** Whether these notes give a field another value than it has. */
    boolean changes(Note note, PollState state) {
        return !fields.getOrDefault(note.field(), note.text(state)).equals(note.text(state));
    }

    Map<String, String> fields() {
        return fields;
    }
}
