package io.boardpool.worker.listing;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.MalformedRecords;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.CollectionSpec.RecordSpec;
import io.boardpool.worker.profile.Section;
import io.boardpool.worker.profile.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Parses each record by itself, so that one which is a little off stops no other. */
record RecordParser(Section section, MalformedRecords malformed) {
    private static final int LONGEST_ID = 1000;

    /** Each level reads the bytes of those below it again. */
    private static final int DEEPEST_TREE = 500;

    private static final int LARGEST_RECORD = 2 << 20;

    private record Nested(JsonSpan span, String parent, int depth) {}

    /**
     * The record and those of its tree, parents first, without those that are skipped or unusable.
     *
     * @param thread the id of the thread that they are under, or empty
     * @param replies where the record holds replies that are no part of its data
     */
    List<ListedRecord> parse(CollectionSpec spec, JsonSpan root, String thread, Optional<JsonPointer> replies) {
        List<ListedRecord> records = new ArrayList<>();
        Deque<Nested> pending = new ArrayDeque<>(List.of(new Nested(root, thread, 0)));
        while (!pending.isEmpty()) {
            Nested next = pending.pop();
            Optional<JsonSpan> tree = spec.tree().flatMap(next.span()::at);
            JsonSpan own = without(without(next.span(), spec.tree()), replies);
            Optional<ListedRecord> record = parseOne(spec, own, next);
            record.ifPresent(parsed -> Stream.of(spec.tree(), replies)
                    .flatMap(Optional::stream)
                    .forEach(nested -> drop(nested, parsed.data())));
            record.ifPresent(records::add);
            List<JsonSpan> below = tree.flatMap(JsonSpan::elements).orElse(List.of());
            if (next.depth() == DEEPEST_TREE && !below.isEmpty()) {
                malformed.unidentified(
                        spec.kind(), thread, own, "", "", "has records nested more than " + DEEPEST_TREE + " deep");
                continue;
            }
            String parent = record.map(ListedRecord::parent).orElse(next.parent());
            for (int n = below.size() - 1; n >= 0; n--) {
                pending.push(new Nested(below.get(n), parent, next.depth() + 1));
            }
        }
        return records;
    }

    private static JsonSpan without(JsonSpan span, Optional<JsonPointer> nested) {
        return nested.flatMap(span::at).map(span::emptying).orElse(span);
    }

    /** A list that a record gains with its first reply is no change of the record. */
    private static void drop(JsonPointer nested, JsonNode data) {
        if (!nested.matches() && data.at(nested.head()) instanceof ObjectNode holder) {
            holder.remove(nested.last().getMatchingProperty());
        }
    }

    private Optional<ListedRecord> parseOne(CollectionSpec spec, JsonSpan own, Nested where) {
        Set<String> unusable = new LinkedHashSet<>();
        JsonNode data = own.parseExactly()
                .filter(JsonNode::isObject)
                .or(() -> byMember(own, unusable))
                .orElse(null);
        if (data == null) {
            malformed.unidentified(spec.kind(), where.parent(), own, "", "", "is not a record");
            return Optional.empty();
        }
        if (spec.skip().filter(test -> test.holdsIn(data)).isPresent()) {
            return Optional.empty();
        }
        RecordSpec fields = spec.fields();
        String id = id(fields.id(), data, unusable);
        String parent = spec.kind() != ItemKind.REPLY || !where.parent().isEmpty()
                ? where.parent()
                : fields.parent().map(selector -> id(selector, data, unusable)).orElse("");
        if (id.isEmpty() || (spec.kind() == ItemKind.REPLY && parent.isEmpty())) {
            String created = ListedRecord.createdIn(spec, data)
                    .map(time -> Timestamps.plain(time.toString()))
                    .orElse("");
            malformed.unidentified(
                    spec.kind(),
                    parent,
                    own,
                    ListedRecord.authorIn(spec, data),
                    created,
                    "has no usable " + (id.isEmpty() ? "id" : "parent"));
            return Optional.empty();
        }
        List<JsonPointer> lost = Stream.of(fields.title(), fields.text())
                .flatMap(Optional::stream)
                .map(Selector::at)
                .filter(at -> data.at(at).isContainer() || unusable.contains(at.getMatchingProperty()))
                .toList();
        lost.forEach(at -> unusable.add(at.getMatchingProperty()));
        if (!unusable.isEmpty()) {
            malformed.incomplete(spec.kind(), id, parent, unusable);
        }
        return Optional.of(new ListedRecord(spec, section.name(), id, parent, data, where.span(), !lost.isEmpty()));
    }

    /** A member that cannot be passed on becomes null, and bad UTF-8 becomes U+FFFD. Both count as unusable. */
    private static Optional<JsonNode> byMember(JsonSpan record, Set<String> unusable) {
        return record.members().map(members -> {
            ObjectNode data = Json.object();
            int room = LARGEST_RECORD;
            for (Map.Entry<String, JsonSpan> member : members.entrySet()) {
                JsonSpan span = member.getValue();
                Optional<JsonNode> value = span.size() <= room ? span.parse() : Optional.empty();
                if (value.isEmpty() || span.parseExactly().isEmpty()) {
                    unusable.add(member.getKey());
                }
                room -= value.isPresent() ? span.size() : 0;
                data.set(member.getKey(), value.orElse(data.nullNode()));
            }
            return data;
        });
    }

    /** Half a surrogate pair would not survive the way to Redis and back, and the item would look new each time. */
    private String id(Selector selector, JsonNode data, Set<String> unusable) {
        String id = selector.textIn(data);
        boolean usable = !data.at(selector.at()).isBoolean()
                && id.length() <= LONGEST_ID
                && !unusable.contains(selector.at().getMatchingProperty());
        return usable ? section.idOf(Text.escaped(id)) : "";
    }
}
