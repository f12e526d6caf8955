package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A named section keeps its state in the {@code poll} hash as {@code section:NAME:FIELD}, with the fields that a board
 * without sections has under their plain names.
 */
final class SectionFields {
    private static final String PREFIX = "section:";

    private SectionFields() {}

    static String name(String section, String field) {
        return section.isEmpty() ? field : PREFIX + section + ":" + field;
    }

    /** Those that have any field. */
    static Set<String> sectionsIn(Fields poll) {
        return poll.all().keySet().stream()
                .filter(field -> field.startsWith(PREFIX))
                .map(field -> field.split(":", 3)[1])
                .collect(Collectors.toSet());
    }

    /** For each of the sections, its own fields and those of the board's that bind it too. */
    static Map<String, Fields> split(Fields poll, List<String> sections) {
        Map<String, Fields> split = new LinkedHashMap<>();
        sections.forEach(section -> split.put(section, new Fields(new HashMap<>())));
        poll.all().forEach((field, value) -> {
            String[] parts = field.startsWith(PREFIX) ? field.split(":", 3) : new String[0];
            Fields own = parts.length == 3 ? split.get(parts[1]) : null;
            if (own != null) {
                own.all().put(parts[2], value);
            }
        });
        split.values()
                .forEach(own -> poll.optionalNumber("read_back_ms")
                        .filter(ms -> ms > own.numberOr("complete_read_ms", 0))
                        .ifPresent(ms -> own.all().put("read_back_ms", ms.toString())));
        split.computeIfPresent("", (unnamed, none) -> poll);
        return split;
    }
}
