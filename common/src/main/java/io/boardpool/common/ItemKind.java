package io.boardpool.common;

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
}
