package io.boardpool.coordinator.feed;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The fields of the {@code poll} hash that one step changes. No other is written, since operators, scripts and proxies
 * write to the same hash.
 */
public record PollUpdate(Map<String, String> fields) {

    public PollUpdate() {
        this(new LinkedHashMap<>());
    }

    /** An empty text deletes the field. */
    public PollUpdate set(String field, Object value) {
        fields.put(field, value.toString());
        return this;
    }

    public PollUpdate clear(String... names) {
        Stream.of(names).forEach(field -> set(field, ""));
        return this;
    }

    /** Where both change a field, the other wins. */
    public PollUpdate add(PollUpdate other) {
        fields.putAll(other.fields);
        return this;
    }

    /** The same changes to a section's own fields. */
    public PollUpdate in(String section) {
        PollUpdate named = new PollUpdate();
        fields.forEach((field, value) -> named.set(SectionFields.name(section, field), value));
        return named;
    }
}
