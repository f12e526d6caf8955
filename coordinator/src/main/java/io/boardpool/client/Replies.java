package io.boardpool.client;

import io.boardpool.common.Item;
import java.util.List;

/**
 * What others have replied to a post.
 *
 * @param items oldest first
 * @param cursor for the next call, which then leaves these out
 */
public record Replies(List<Item> items, String cursor) {
    public Replies {
        items = List.copyOf(items);
    }
}
