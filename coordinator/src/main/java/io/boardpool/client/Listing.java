package io.boardpool.client;

import io.boardpool.common.Item;
import io.boardpool.common.Position;
import java.util.List;

/**
 * The whole board as the pool last read it.
 *
 * @param items the introductions, then each thread followed by its replies; replies oldest first, all else newest first
 * @param position the last change that the items include
 */
public record Listing(List<Item> items, Position position) {
    public Listing {
        items = List.copyOf(items);
    }
}
