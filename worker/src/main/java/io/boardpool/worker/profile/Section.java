package io.boardpool.worker.profile;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.WriteCall;
import java.util.Map;

/**
 * A part of a board that is read by itself.
 *
 * @param name empty for the only section of a board that names none. It has no colon
 */
public record Section(String name, Map<String, String> vars) {
    /** The id on the stream of the thread that a stored post writes to, or the empty string. */
    public static String threadOf(WriteCall call) {
        return new Section(call.section(), Map.of()).idOf(Text.escaped(call.thread()));
    }

    /** The id on the stream for an id of the board's. An empty one stays empty. */
    public String idOf(String boardId) {
        return name.isEmpty() || boardId.isEmpty() ? boardId : name + ":" + boardId;
    }

    /** The board's own id for one that may have this section's name before it. */
    public String boardIdOf(String id) {
        return !name.isEmpty() && id.startsWith(name + ":") ? id.substring(name.length() + 1) : id;
    }
}
