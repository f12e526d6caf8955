package io.boardpool.coordinator.feed;

import io.boardpool.common.Item;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one script publishes.
 *
 * @param pollFields the fields of {@code poll} to set along with the edits; an empty value deletes one
 * @param baseline whether the batch ends in a baseline event
 */
public record PublishBatch(List<ItemEdit> edits, Map<String, String> pollFields, boolean baseline) {
    private static final int MOST_EDITS = 200;
    private static final int MOST_CHARACTERS = 256 * 1024;

    /** Cuts edits into batches short enough not to hold Redis up. There is always at least one. */
    public static List<PublishBatch> split(
            List<ItemEdit> edits, Map<String, String> withFirst, Map<String, String> withLast, boolean baseline) {
        List<PublishBatch> batches = new ArrayList<>();
        int from = 0;
        do {
            int to = from;
            for (long size = 0; to < edits.size() && to - from < MOST_EDITS && size < MOST_CHARACTERS; to++) {
                Item item = edits.get(to).stored().item();
                size += item.data().length() + item.text().length();
            }
            boolean last = to == edits.size();
            Map<String, String> pollFields = new HashMap<>(from == 0 && to > 0 ? withFirst : Map.of());
            pollFields.putAll(last ? withLast : Map.of());
            batches.add(new PublishBatch(edits.subList(from, to), pollFields, baseline && last));
            from = to;
        } while (from < edits.size());
        return batches;
    }
}
