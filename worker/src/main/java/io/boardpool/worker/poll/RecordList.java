package io.boardpool.worker.poll;

import io.boardpool.common.ItemKind;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The threads or the introductions of one page by id, with one record for each id. Nothing else is parsed yet. */
final class RecordList {
    private final ItemKind kind;
    private final String idField;
    private final ItemIndex known;
    private final MalformedRecords malformed;
    private final Map<String, JsonSpan> records = new LinkedHashMap<>();
    private final Set<String> disputed = new HashSet<>();
    private int size;

    RecordList(ItemKind kind, ItemIndex known, MalformedRecords malformed) {
        this.kind = kind;
        this.idField = kind == ItemKind.THREAD ? "thread_id" : "agent_id";
        this.known = known;
        this.malformed = malformed;
    }

    void add(JsonSpan span) {
        size++;
        String id = kind == ItemKind.THREAD ? known.threadOf(span.fingerprint()) : null;
        id = id != null ? id : idOf(span);
        if (id.isEmpty()) {
            Optional<BoardRecord> record = BoardRecord.read(kind, span);
            malformed.unidentified(
                    kind,
                    "",
                    span,
                    record.orElse(null),
                    record.isPresent() ? "has no usable " + idField : "is not a record");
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

    /** Empty if it has none. */
    private String idOf(JsonSpan span) {
        JsonSpan value = span.members().orElse(Map.of()).get(idField);
        if (value == null) {
            return "";
        }
        JsonNode data = BoardRecord.read(kind, Map.of(idField, value)).data();
        String id = BoardRecord.id(data, idField);
        if (id.isEmpty() || data.path(idField).isString() || known.get(kind.collection() + "/" + id) != null) {
            return id;
        }
        // A number will do for a new item, but not in place of the id of a stored one.
        int madeAt = IdentityHashes.of(
                        BoardRecord.read(kind, span).orElseThrow().data())
                .madeAt();
        return madeAt != 0 && known.all(kind).anyMatch(stored -> stored.traits().madeAt() == madeAt) ? "" : id;
    }

    /** The record that is more like the stored item wins. The other may be another item under a wrong id. */
    private void choose(String id, JsonSpan first, JsonSpan second) {
        String why = "repeats the id " + MalformedRecords.quoted(id);
        if (first.fingerprint() == second.fingerprint()) {
            malformed.name("a record " + why);
            return;
        }
        ItemIndex.Entry stored = known.get(kind.collection() + "/" + id);
        BoardRecord one = BoardRecord.read(kind, first).orElseThrow();
        BoardRecord other = BoardRecord.read(kind, second).orElseThrow();
        boolean swap = stored != null && likeness(other, stored) > likeness(one, stored);
        records.put(id, swap ? second : first);
        if (BoardRecord.madeAt(one.data()).equals(BoardRecord.madeAt(other.data()))) {
            disputed.add(id);
        }
        malformed.unidentified(kind, "", swap ? first : second, swap ? one : other, why);
    }

    private long likeness(BoardRecord record, ItemIndex.Entry stored) {
        return Stream.of(
                        IdentityHashes.of(record.data()).madeAt()
                                == stored.traits().madeAt(),
                        ObservedItem.content(kind, record.data()) == stored.content())
                .filter(same -> same)
                .count();
    }
}
