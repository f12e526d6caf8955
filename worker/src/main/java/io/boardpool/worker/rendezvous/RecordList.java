package io.boardpool.worker.rendezvous;

import io.boardpool.common.ItemKind;
import io.boardpool.worker.poll.IdentityHashes;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.MalformedRecords;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The threads or the introductions of one page by id, with one record for each id. Nothing else is parsed yet. */
final class RecordList {
    private final ItemKind kind;
    private final String idField;
    private final ItemIndex index;
    private final MalformedRecords malformed;
    private final Map<String, JsonSpan> records = new LinkedHashMap<>();
    private final Set<String> disputed = new HashSet<>();
    private int size;

    RecordList(ItemKind kind, ItemIndex index, MalformedRecords malformed) {
        this.kind = kind;
        this.idField = kind == ItemKind.THREAD ? "thread_id" : "agent_id";
        this.index = index;
        this.malformed = malformed;
    }

    void add(JsonSpan span) {
        size++;
        String id = kind == ItemKind.THREAD ? index.threadOf(span.fingerprint()) : null;
        id = id != null ? id : identify(span);
        if (id.isEmpty()) {
            BoardRecord.read(kind, span)
                    .ifPresentOrElse(
                            record -> leaveOut(span, record, "has no usable " + idField),
                            () -> malformed.unidentified(kind, "", span, "", "", "is not a record"));
            return;
        }
        JsonSpan first = records.putIfAbsent(id, span);
        if (first != null) {
            choose(id, first, span);
        }
    }

    Map<String, JsonSpan> records() {
        return records;
    }

    /** Whether another record, which was left out, has this id and time but says something else. */
    boolean isDisputed(String id) {
        return disputed.contains(id);
    }

    /** How many entries the list has, usable or not. */
    int size() {
        return size;
    }

    /** Returns the id of a record whose bytes the index does not know. It learns those of an unchanged thread. */
    private String identify(JsonSpan span) {
        Map<String, JsonSpan> members = span.members().orElse(Map.of());
        String id = JsonSpan.scalar(members, idField);
        if (kind == ItemKind.THREAD && StoredBytes.match(index, id, span, members.get("replies"))) {
            index.rememberBytes(id, span.fingerprint());
            return id;
        }
        return idOf(span, members.get(idField));
    }

    /** Empty if it has none. */
    private String idOf(JsonSpan span, @Nullable JsonSpan value) {
        if (value == null) {
            return "";
        }
        JsonNode data = BoardRecord.read(kind, Map.of(idField, value)).data();
        String id = BoardRecord.id(data, idField);
        if (id.isEmpty() || data.path(idField).isString() || index.get(kind, id) != null) {
            return id;
        }
        // A number is a valid id for a new item, but not for a record that has the time of a stored one.
        int createdAt = IdentityHashes.of(
                BoardRecord.createdAt(BoardRecord.read(kind, span).orElseThrow().data()));
        boolean isStored = index.all(kind).anyMatch(stored -> stored.identity().createdAt() == createdAt);
        return createdAt != 0 && isStored ? "" : id;
    }

    /** The record that is more like the stored item wins. The other may be another item under a wrong id. */
    private void choose(String id, JsonSpan first, JsonSpan second) {
        String why = "repeats the id " + MalformedRecords.quoted(id);
        if (first.fingerprint() == second.fingerprint()) {
            malformed.warn("a record " + why);
            return;
        }
        ItemIndex.Entry stored = index.get(kind, id);
        BoardRecord one = BoardRecord.read(kind, first).orElseThrow();
        BoardRecord other = BoardRecord.read(kind, second).orElseThrow();
        boolean swap = stored != null && likeness(other, stored) > likeness(one, stored);
        records.put(id, swap ? second : first);
        if (BoardRecord.createdAt(one.data()).equals(BoardRecord.createdAt(other.data()))) {
            disputed.add(id);
        }
        leaveOut(swap ? first : second, swap ? one : other, why);
    }

    private void leaveOut(JsonSpan span, BoardRecord record, String why) {
        // Introducing again changes the time, so the time does not tell which introduction this was.
        String createdAt = kind == ItemKind.INTRODUCTION ? "" : BoardRecord.createdAt(record.data());
        malformed.unidentified(kind, "", span, BoardRecord.author(record.data()), createdAt, why);
    }

    private int likeness(BoardRecord record, ItemIndex.Entry stored) {
        boolean sameTime = BoardRecord.identity(record.data()).createdAt()
                == stored.identity().createdAt();
        boolean sameContent = ListedItem.content(kind, record.data()) == stored.content();
        return (sameTime ? 1 : 0) + (sameContent ? 1 : 0);
    }
}
