package io.boardpool.worker.rendezvous;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.Fingerprint;
import io.boardpool.worker.poll.IdentityHashes;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.ObservedItem;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Selector;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A thread, a reply or an introduction of {@code /board.json}.
 *
 * @param thread the data of a reply's thread; for other items, their own
 * @param position a reply's place in its thread
 */
record ListedItem(CollectionSpec spec, String field, JsonNode data, JsonNode thread, int position)
        implements ObservedItem {

    static ItemIndex.Entry indexEntry(StoredItem stored) {
        Item item = stored.item();
        Optional<JsonNode> portable = Json.readPortable(item.data());
        JsonNode data = portable.orElseGet(() -> Json.read(item.data()));
        String time = BoardRecord.createdAt(data);
        String author = BoardRecord.author(data);
        boolean usable = portable.isPresent()
                && BoardRecord.unusableIn(item.kind(), data, time, author).isEmpty();
        return new ItemIndex.Entry(
                item.kind(),
                item.thread(),
                content(item.kind(), data),
                detail(data, stored.position()),
                usable ? StoredBytes.of(stored) : BoardDiff.NO_BYTES,
                BoardRecord.identity(data, time, author),
                item.kind() == ItemKind.THREAD ? time : "",
                IdentityHashes.of(Json.text(data, "status")),
                ReplyMatcher.fits(stored.field(), time, author));
    }

    /** The spelling of {@code created_at} does not count, and a reply that gains or loses its id is still the same. */
    static long content(ItemKind kind, JsonNode data) {
        long sum = 0;
        for (Map.Entry<String, JsonNode> field : data.properties()) {
            if (field.getKey().equals("created_at") && field.getValue().isString()) {
                sum += Fingerprint.text(0, Timestamps.plain(field.getValue().asString()));
            } else if (kind != ItemKind.REPLY || !field.getKey().equals("reply_id")) {
                sum += Fingerprint.field(field.getKey(), field.getValue());
            }
        }
        return sum;
    }

    private static long detail(JsonNode data, int position) {
        return Fingerprint.text(position, Json.text(data, "reply_id"));
    }

    ItemKind kind() {
        return spec.kind();
    }

    ListedItem with(JsonNode repaired) {
        return new ListedItem(spec, field, repaired, kind() == ItemKind.REPLY ? thread : repaired, position);
    }

    @Override
    public long content() {
        return content(kind(), data);
    }

    @Override
    public long detail() {
        return detail(data, position);
    }

    @Override
    public String createdAt() {
        return Timestamps.plain(BoardRecord.id(data, "created_at"));
    }

    /** The id that the item has on the stream. */
    String id() {
        return switch (kind()) {
            case INTRODUCTION -> BoardRecord.id(data, "agent_id");
            case THREAD -> threadId();
            case REPLY -> {
                String own = BoardRecord.id(data, "reply_id");
                yield own.isEmpty() ? threadId() + "-" + Digests.of(field).substring(0, 12) : own;
            }
        };
    }

    @Override
    public StoredItem toStored() {
        String threadAgent = kind() == ItemKind.INTRODUCTION ? "" : BoardRecord.id(thread, "agent_id");
        String parent = kind() == ItemKind.REPLY ? threadId() : "";
        CollectionSpec.RecordSpec fields = spec.fields();
        Item item = new Item(
                kind(),
                id(),
                parent,
                BoardRecord.id(data, "agent_id"),
                threadAgent,
                Json.write(data),
                "",
                Selector.textIn(fields.title(), data),
                Selector.textIn(fields.text(), data),
                Selector.textIn(fields.created(), data),
                Json.text(data, "status"));
        return new StoredItem(field, item, position);
    }

    String threadId() {
        return BoardRecord.id(thread, "thread_id");
    }
}
