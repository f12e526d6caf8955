package io.boardpool.worker.rendezvous;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.MalformedRecords;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reports the threads, replies and introductions on the pages of one scan to its diff. */
final class ListingItems {
    private final ProfileSpec profile;
    private final BoardDiff diff;
    private final ItemIndex index;
    private final MalformedRecords malformed;
    private List<String> lastThreads = List.of();
    private int lastListed;
    private long threadsLeftOut;
    private long countedButNotListed;

    ListingItems(ProfileSpec profile, BoardDiff diff) {
        this.profile = profile;
        this.diff = diff;
        this.index = diff.index();
        this.malformed = diff.malformed();
    }

    MalformedRecords malformed() {
        return malformed;
    }

    /** The ids of the usable threads of the last page, in order. */
    List<String> lastThreads() {
        return lastThreads;
    }

    /** How many entries the last page had, usable or not. */
    int lastListed() {
        return lastListed;
    }

    /** How many entries among the threads were unusable, or repeats within their page. */
    long threadsLeftOut() {
        return threadsLeftOut;
    }

    /** By how much the pages' {@code count} fields exceed their lists. */
    long countedButNotListed() {
        return countedButNotListed;
    }

    void countMismatch(long count, int listed) {
        malformed.warn("a page's count is " + count + " but it lists " + listed);
        countedButNotListed += Math.max(0, count - listed);
    }

    void introductions(JsonSpan json) {
        RecordList list = new RecordList(ItemKind.INTRODUCTION, index, malformed);
        if (!json.forEachElement(list::add)) {
            malformed.unreadableList(ItemKind.INTRODUCTION, "", "the introductions are not a list");
            return;
        }
        diff.markAllIntroductionsSeen();
        list.records()
                .forEach((id, span) -> compare(
                        ItemKind.INTRODUCTION,
                        id,
                        BoardRecord.read(ItemKind.INTRODUCTION, span).orElseThrow()));
    }

    /** Takes the threads of one page. Returns how many entries the list has, or nothing if it is not a list. */
    OptionalInt threads(JsonSpan json) {
        RecordList list = new RecordList(ItemKind.THREAD, index, malformed);
        if (!json.forEachElement(list::add)) {
            return OptionalInt.empty();
        }
        lastThreads = List.copyOf(list.records().keySet());
        lastListed = list.size();
        threadsLeftOut += list.size() - list.records().size();
        list.records()
                .forEach(
                        (id, span) -> diff.thread(id, span.fingerprint(), list.isDisputed(id), () -> thread(id, span)));
        return OptionalInt.of(list.size());
    }

    /** Returns false if the thread has no usable list of replies. */
    private boolean thread(String id, JsonSpan span) {
        Map<String, JsonSpan> members = span.members().orElseThrow();
        Compared thread = compare(ItemKind.THREAD, id, BoardRecord.read(ItemKind.THREAD, members));
        String[] notBefore = {thread.sortsAt()};
        JsonSpan replies = members.get("replies");
        return replies != null
                && new ReplyMatcher(id, index, malformed).read(replies, (field, reply, position) -> {
                    ItemIndex.Entry stored = index.repliesOf(id).get(field);
                    ListedItem listed =
                            new ListedItem(spec(ItemKind.REPLY), field, reply.data(), thread.data(), position);
                    notBefore[0] = diff.compare(repair(listed, reply, stored), stored, notBefore[0]);
                });
    }

    private record Compared(JsonNode data, String sortsAt) {}

    /** For a thread or an introduction. */
    private Compared compare(ItemKind kind, String id, BoardRecord record) {
        ItemIndex.Entry stored = index.get(kind, id);
        ListedItem listed = new ListedItem(spec(kind), ItemIndex.field(kind, id), record.data(), record.data(), 0);
        ListedItem item = repair(listed, record, stored);
        return new Compared(item.data(), diff.compare(item, stored, ""));
    }

    /** Gives each unusable field of a stored item its last good value. */
    private ListedItem repair(ListedItem listed, BoardRecord record, ItemIndex.@Nullable Entry stored) {
        if (record.unusable().isEmpty()) {
            return listed;
        }
        Optional<StoredItem> old =
                stored == null || listed.matches(stored) ? Optional.empty() : diff.load(listed.field());
        ListedItem item = old.map(good ->
                        listed.with(record.repairedFrom(Json.read(good.item().data()))))
                .orElse(listed);
        malformed.incomplete(item.kind(), item.id(), item.threadId(), record.unusable());
        return item;
    }

    private CollectionSpec spec(ItemKind kind) {
        return requireNonNull(profile.collections().get(kind));
    }
}
