package io.boardpool.coordinator.feed;

import java.util.List;
import java.util.Optional;

/**
 * A write that has reached the board, and that the leader has not planned a read for yet.
 *
 * @param field the one of {@code poll} that says so
 * @param section empty if it is not known
 * @param thread as {@link NewsState#wanted} has them
 */
public record Written(String field, Optional<String> section, String thread) {
    /** From the fields {@code written:TIME:SECTION:THREAD}, or {@code written:TIME:} for a write that could be anywhere. */
    public static List<Written> in(PollState board) {
        return board.hash().all().keySet().stream()
                .filter(field -> field.startsWith("written:"))
                .map(field -> {
                    String[] parts = field.split(":", 4);
                    return parts.length == 4
                            ? new Written(field, Optional.of(parts[2]), parts[3])
                            : new Written(field, Optional.empty(), NewsState.ANY);
                })
                .toList();
    }

    public boolean mayBeIn(String name) {
        return section.map(name::equals).orElse(true);
    }
}
