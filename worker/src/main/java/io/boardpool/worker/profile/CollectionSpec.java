package io.boardpool.worker.profile;

import io.boardpool.common.ItemKind;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JsonPointer;

/**
 * How one collection is read.
 *
 * @param get empty only for records that lie inside those of another collection
 * @param records where the array is: in the answer, or without {@code get} in the record above
 * @param newest the size of the window of newest records
 * @param tree where a record has its nested records
 */
public record CollectionSpec(
        ItemKind kind,
        Optional<Template> get,
        JsonPointer records,
        Optional<Condition> skip,
        RecordSpec fields,
        Paging paging,
        Optional<Since> since,
        Optional<Integer> newest,
        Optional<Under> under,
        Optional<JsonPointer> tree) {
    /**
     * The common fields of a record.
     *
     * @param watch what counts as a change beside title, text and {@code open}. For {@code all}, the empty pointer
     */
    public record RecordSpec(
            Selector id,
            Optional<Selector> parent,
            Optional<Selector> author,
            Optional<Selector> title,
            Optional<Selector> text,
            Optional<Selector> created,
            Optional<Condition> open,
            List<JsonPointer> watch) {}

    /**
     * A filter on the server for what changed.
     *
     * @param at where a record has the time of its last change
     * @param form how the server wants the time. If empty, it gets the form that {@code at} has
     */
    public record Since(String param, JsonPointer at, String prefix, Optional<TimeForm> form) {}

    /** The records belong to each thread. With a {@code get}, they are fetched when the field {@code when} moves. */
    public record Under(Optional<JsonPointer> when) {}
}
