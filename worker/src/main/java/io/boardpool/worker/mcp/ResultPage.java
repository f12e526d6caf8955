package io.boardpool.worker.mcp;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.service.PageSink;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The entries of one result, which end at a number or at a total length. */
final class ResultPage<T> implements PageSink<T> {
    /** Room for about one longest post and as much again. */
    static final int MOST_CHARACTERS = 24_000;

    final ArrayNode entries = Json.MAPPER.createArrayNode();
    private final int limit;
    private final Function<T, ObjectNode> show;
    private int charactersLeft;

    ResultPage(int limit, int characters, Function<T, ObjectNode> show) {
        this.limit = limit;
        this.charactersLeft = characters;
        this.show = show;
    }

    @Override
    public boolean offer(T entry) {
        ObjectNode shown = show.apply(entry);
        charactersLeft -= Json.write(shown).length();
        boolean fits = entries.isEmpty() || charactersLeft >= 0;
        if (fits) {
            entries.add(shown);
        }
        return fits;
    }

    @Override
    public boolean isFull() {
        return entries.size() == limit;
    }

    /** Takes what fits from the offset on, and returns a result that says where to go on. */
    ObjectNode fill(List<T> all, int offset) {
        int next = offset;
        while (next < all.size() && !isFull() && offer(all.get(next))) {
            next++;
        }
        return Json.object()
                .put("total", all.size())
                .put("next_offset", next < all.size() ? Integer.valueOf(next) : null);
    }
}
