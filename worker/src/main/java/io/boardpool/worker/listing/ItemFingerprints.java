package io.boardpool.worker.listing;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.Fingerprint;
import io.boardpool.worker.poll.IdentityHashes;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Selector;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** What counts as a change of an item, and what the leader keeps up to date only for itself. */
record ItemFingerprints(Map<ItemKind, CollectionSpec> collections) {
    ItemIndex.Entry entryOf(StoredItem stored) {
        Item item = stored.item();
        JsonNode data = Json.read(item.data());
        // The profile may have lost the collection since the item was stored.
        Optional<CollectionSpec> spec = Optional.ofNullable(collections.get(item.kind()));
        return new ItemIndex.Entry(
                item.kind(),
                item.thread(),
                spec.map(found -> content(found, data)).orElse(0L),
                spec.map(found -> detail(found, data, stored.position())).orElse(0L),
                BoardDiff.NO_BYTES,
                new IdentityHashes(IdentityHashes.of(Timestamps.plain(item.created())), 0, 0, 0),
                "",
                0,
                true);
    }

    long content(CollectionSpec spec, JsonNode data) {
        long sum = Fingerprint.text(1, Selector.textIn(spec.fields().title(), data))
                + Fingerprint.text(2, Selector.textIn(spec.fields().text(), data))
                + Fingerprint.text(3, ListedRecord.statusIn(spec, data));
        for (JsonPointer watched : spec.fields().watch()) {
            sum += valueAt(watched, data);
        }
        return sum;
    }

    long detail(CollectionSpec spec, JsonNode data, int position) {
        long changed = spec.since().map(since -> valueAt(since.at(), data)).orElse(0L);
        return changed + (spec.kind() == ItemKind.THREAD ? when(data) + position : 0);
    }

    /** The fingerprint of the field of a thread that moves with its replies. */
    long when(JsonNode thread) {
        return whenPointer().map(at -> valueAt(at, thread)).orElse(0L);
    }

    Optional<JsonPointer> whenPointer() {
        return Optional.ofNullable(collections.get(ItemKind.REPLY))
                .flatMap(CollectionSpec::under)
                .flatMap(CollectionSpec.Under::when);
    }

    private static long valueAt(JsonPointer at, JsonNode data) {
        JsonNode value = data.at(at);
        return value.isMissingNode() || value.isNull() ? 0 : Fingerprint.field(at.toString(), value);
    }
}
