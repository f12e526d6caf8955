package io.boardpool.worker.poll;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.StoredCopy;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Records that the board has, but that the last complete read could not store. Any of them may be a stored item that
 * the read did not find, or a post in doubt. Ids are held as digests, which bounds the stored size.
 *
 * @param key the same from one read to the next
 * @param thread for replies, their thread; empty if it is not known
 * @param agent their author; empty if it is not known
 * @param madeAt when they were created; empty if it is not known
 * @param count how many they are
 * @param settledCount their count at the last read in which they caused no stored item to be kept
 * @param sinceMs when a read first showed them all, on Redis's clock
 * @param kept the stored items that they may be, and that are therefore not removed
 */
public record UnstoredRecords(
        String key,
        ItemKind kind,
        String thread,
        String agent,
        String madeAt,
        long count,
        long settledCount,
        long sinceMs,
        List<String> kept) {

    /** Damaged JSON counts as no records. */
    public static List<UnstoredRecords> in(StoredCopy copy) {
        return Json.readList(copy.unstored(), UnstoredRecords.class, UnstoredRecords::isComplete);
    }

    /** Whether one of them can be such an item. {@code parent} is a reply's thread, or empty for any. */
    public boolean mayBe(ItemKind itemKind, String parent) {
        return kind == itemKind && (thread.isEmpty() || parent.isEmpty() || thread.equals(digest(parent)));
    }

    static String digest(String id) {
        return id.isEmpty() ? "" : Digests.of(id).substring(0, 12);
    }

    private static boolean isComplete(UnstoredRecords read) {
        return Stream.of(read.key, read.kind, read.thread, read.agent, read.madeAt, read.kept)
                .allMatch(Objects::nonNull);
    }
}
