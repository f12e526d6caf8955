package io.boardpool.worker.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.Fingerprint;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells without a parser that a thread is unchanged, though this leader has never seen it on a page. An item's data is
 * stored as compact JSON, so from a board that writes the same, an unchanged record comes in exactly the stored bytes.
 * The fingerprints are made from {@code items} itself, so it does not matter which release wrote that.
 */
final class StoredBytes {
    private StoredBytes() {}

    /** Only for an item whose fields are all usable, since a malformed one must be parsed for the warning. */
    static long of(StoredItem stored) {
        JsonSpan data = JsonSpan.of(stored.item().data().getBytes(UTF_8));
        return data.size() > BoardRecord.LARGEST / 2
                ? BoardDiff.NO_BYTES
                : Fingerprint.at(stored.position(), data.fingerprint());
    }

    /** Whether a thread's record holds just the stored thread and its replies, in their order. False proves nothing. */
    static boolean match(ItemIndex index, String id, JsonSpan thread, @Nullable JsonSpan replies) {
        ItemIndex.Entry stored = index.get(ItemKind.THREAD, id);
        if (stored == null || replies == null) {
            return false;
        }
        Optional<JsonSpan> opening = thread.without("replies", replies);
        return opening.filter(own -> Fingerprint.at(0, own.fingerprint()) == stored.bytes())
                        .isPresent()
                && replies.elements()
                        .filter(listed -> match(listed, index.repliesOf(id).values()))
                        .isPresent();
    }

    private static boolean match(List<JsonSpan> listed, Collection<ItemIndex.Entry> stored) {
        long difference = 0;
        for (int position = 0; position < listed.size(); position++) {
            difference += Fingerprint.at(position, listed.get(position).fingerprint());
        }
        Set<Integer> ids = new HashSet<>();
        for (ItemIndex.Entry reply : stored) {
            int id = reply.identity().replyId();
            if (reply.bytes() == BoardDiff.NO_BYTES || (id != 0 && !ids.add(id))) {
                return false;
            }
            difference -= reply.bytes();
        }
        return difference == 0;
    }
}
