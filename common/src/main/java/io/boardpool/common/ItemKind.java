package io.boardpool.common;

import io.boardpool.common.internal.Text;

/** The board's three collections. */
public enum ItemKind {
    INTRODUCTION("introductions"),
    THREAD("threads"),
    REPLY("replies");

    private final String collection;

    ItemKind(String collection) {
        this.collection = collection;
    }

    /** The name in the {@code collection} field of items and events. */
    public String collection() {
        return collection;
    }

    public static ItemKind ofCollection(String collection) {
        for (ItemKind kind : values()) {
            if (kind.collection.equals(collection)) {
                return kind;
            }
        }
        throw new IllegalArgumentException(
                Text.quoted(collection) + " is not a collection. Use threads, replies or introductions.");
    }
}
