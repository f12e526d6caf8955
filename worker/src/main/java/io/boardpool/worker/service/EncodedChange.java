package io.boardpool.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Change;
import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import org.jspecify.annotations.Nullable;

/** A change with its JSON, which is made at most once however many subscribers get it. */
public final class EncodedChange {
    private final Change change;
    private final long heapBytes;
    private byte @Nullable [] json;

    EncodedChange(Change change) {
        this.change = change;
        this.heapBytes = heapBytesOf(change.item());
    }

    public Change change() {
        return change;
    }

    public String cursor() {
        return Cursor.of(change.position());
    }

    /** One line of UTF-8. The array is shared, so it must not be changed. */
    public synchronized byte[] json() {
        if (json == null) {
            json = Json.write(JsonCodec.json(change).put("cursor", cursor())).getBytes(UTF_8);
        }
        return json;
    }

    /**
     * The most that its text takes in memory: for each character, two bytes in a string and three in the JSON. One of the
     * title or the text is not escaped yet, and can take six.
     */
    long heapBytes() {
        return heapBytes;
    }

    private static long heapBytesOf(@Nullable Item item) {
        return item == null
                ? 0
                : 5L * item.data().length()
                        + 8L * (item.title().length() + item.text().length());
    }
}
