package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ChangeType;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares one scan of the board with the stored items, as the scan comes in. */
final class BoardDiff {
    /** New items in the order they were made, and then what happened to older ones. */
    private static final Comparator<Found> IN_ORDER = Comparator.comparing(Found::afterNews)
            .thenComparing(Found::madeAt)
            .thenComparing(found -> found.edit().stored().item().kind())
            .thenComparing(found -> found.edit().stored().position())
            .thenComparing(found -> -found.order());

    private record Found(ItemEdit edit, String madeAt, int order) {
        boolean afterNews() {
            return edit.type() == ChangeType.CHANGED && edit.stored().item().kind() != ItemKind.INTRODUCTION;
        }
    }

    private final ItemIndex known;
    private final Function<String, Optional<StoredItem>> store;
    private final MalformedRecords malformed;
    private final Map<String, Found> found = new HashMap<>();
    private final Set<String> seen = new HashSet<>();
    private final Set<String> threads = new HashSet<>();
    private final Set<String> threadsWithReplies = new HashSet<>();
    private final Set<String> knownThreads = new HashSet<>();

    /** The threads that showed nothing new, with the fingerprints of their bytes. */
    private final Map<String, Long> matching = new HashMap<>();

    private int differences;
    private boolean sawIntroductions;
    private boolean sawRepeats;
    private long otherEntries;
    private long countedButNotListed;

    /** {@code store} gives the stored item under a field. It is asked only for items that have an unusable field. */
    BoardDiff(ItemIndex known, Function<String, Optional<StoredItem>> store, MalformedRecords malformed) {
        this.known = known;
        this.store = store;
        this.malformed = malformed;
    }

    /** Against nothing but the index. */
    BoardDiff(ItemIndex known) {
        this(known, field -> Optional.empty(), new MalformedRecords(List.of()));
    }

    MalformedRecords malformed() {
        return malformed;
    }

    void introductions(JsonSpan list) {
        RecordList listing = new RecordList(ItemKind.INTRODUCTION, known, malformed);
        if (!list.forEachElement(listing::add)) {
            malformed.unlisted(ItemKind.INTRODUCTION, "", "the introductions are not a list");
            return;
        }
        sawIntroductions = true;
        listing.records().forEach((id, span) -> {
            BoardRecord record = BoardRecord.read(ItemKind.INTRODUCTION, span).orElseThrow();
            String field = "introductions/" + id;
            ObservedItem shown = new ObservedItem(ItemKind.INTRODUCTION, field, record.data(), record.data(), 0);
            compare(mend(shown, record, known.get(field)), known.get(field), "");
        });
    }

    /** Takes the threads of one page. Returns how many entries the list has, or nothing if it is not a list. */
    OptionalInt threads(JsonSpan list) {
        RecordList listing = new RecordList(ItemKind.THREAD, known, malformed);
        if (!list.forEachElement(listing::add)) {
            return OptionalInt.empty();
        }
        otherEntries += listing.size() - listing.records().size();
        listing.records().forEach((id, span) -> {
            boolean first = threads.add(id);
            sawRepeats |= !first;
            // Nearly every thread is byte for byte as it was, and skipping one costs far less than parsing it.
            // A second sighting in one scan must be compared, to take back what the first one found.
            if (first && !listing.isDisputed(id) && id.equals(known.threadOf(span.fingerprint()))) {
                knownThreads.add(id);
            } else {
                thread(id, span, listing.isDisputed(id));
            }
        });
        return OptionalInt.of(listing.size());
    }

    /** Notes that a page's {@code count} is so much more than its list has. */
    void countedButNotListed(long more) {
        countedButNotListed += more;
    }

    long countedButNotListed() {
        return countedButNotListed;
    }

    /** How many different threads the scan showed. */
    int threadCount() {
        return threads.size();
    }

    /** How many entries among the threads were left out, as unusable or as repeats within their page. */
    long otherEntries() {
        return otherEntries;
    }

    /** True if a thread came on two pages, as when new ones push it onto the next. */
    boolean sawRepeats() {
        return sawRepeats;
    }

    /** How many stored threads the scan did not show. */
    int unseenThreadCount() {
        return unseen(entry -> entry.kind() == ItemKind.THREAD).size();
    }

    /** The additions and changes found since the last call. */
    List<ItemEdit> takeEdits() {
        List<ItemEdit> edits =
                found.values().stream().sorted(IN_ORDER).map(Found::edit).toList();
        found.clear();
        return edits;
    }

    /**
     * The fields of the items that are gone, replies before threads. Only for a complete scan.
     *
     * @param sawEveryThread false if some pages were answered with a 304, so that their threads went unseen
     */
    List<String> removed(boolean sawEveryThread, long nowMs) {
        Map<String, ItemIndex.Entry> missing = unseen(entry -> switch (entry.kind()) {
            case REPLY ->
                threadsWithReplies.contains(entry.thread()) || (sawEveryThread && !threads.contains(entry.thread()));
            case THREAD -> sawEveryThread;
            case INTRODUCTION -> sawIntroductions;
        });
        // Only now is it known which of the matching threads have not lost a reply either.
        missing.values().forEach(entry -> matching.remove(entry.thread()));
        if (!sawRepeats) {
            matching.forEach(known::vouchFor);
        }
        Set<String> kept = malformed.keep(missing, nowMs);
        List<String> removed = new ArrayList<>();
        missing.forEach((field, entry) -> {
            if (!kept.contains(field) && !kept.contains("threads/" + entry.thread())) {
                removed.add(field);
            }
        });
        removed.sort(
                Comparator.comparing(field -> requireNonNull(missing.get(field)).kind(), Comparator.reverseOrder()));
        return removed;
    }

    private void thread(String id, JsonSpan span, boolean disputed) {
        int differencesBefore = differences;
        long malformedBefore = malformed.count();
        Map<String, JsonSpan> members = span.members().orElseThrow();
        BoardRecord record = BoardRecord.read(ItemKind.THREAD, members);
        String field = "threads/" + id;
        ItemIndex.Entry stored = known.get(field);
        ObservedItem thread =
                mend(new ObservedItem(ItemKind.THREAD, field, record.data(), record.data(), 0), record, stored);
        String[] latest = {compare(thread, stored, "")};
        JsonSpan replies = members.get("replies");
        boolean listed = replies != null
                && new ReplyMatcher(id, known, malformed).read(replies, (replyField, reply, position) -> {
                    ItemIndex.Entry old = known.repliesOf(id).get(replyField);
                    ObservedItem shown =
                            new ObservedItem(ItemKind.REPLY, replyField, reply.data(), thread.node(), position);
                    latest[0] = compare(mend(shown, reply, old), old, latest[0]);
                });
        if (listed && !disputed) {
            threadsWithReplies.add(id);
        } else {
            malformed.unlisted(
                    ItemKind.REPLY, id, "thread " + MalformedRecords.quoted(id) + " has no usable list of replies");
        }
        // An odd thread is parsed in every read, so that it is named in every read.
        if (differences == differencesBefore && malformed.count() == malformedBefore) {
            matching.put(id, span.fingerprint());
        }
    }

    private Map<String, ItemIndex.Entry> unseen(Predicate<ItemIndex.Entry> which) {
        Map<String, ItemIndex.Entry> unseen = new TreeMap<>();
        known.forEach((field, entry) -> {
            if (!knownThreads.contains(entry.thread()) && which.test(entry) && !seen.contains(field)) {
                unseen.put(field, entry);
            }
        });
        return unseen;
    }

    /** Gives each unusable field of a stored item its last good value. */
    private ObservedItem mend(ObservedItem shown, BoardRecord record, ItemIndex.@Nullable Entry stored) {
        if (record.unusable().isEmpty()) {
            return shown;
        }
        ObservedItem mended = stored == null || matches(shown, stored)
                ? shown
                : store.apply(shown.field())
                        .map(old -> shown.with(
                                record.mendedFrom(Json.read(old.item().data()))))
                        .orElse(shown);
        malformed.incomplete(mended, record.unusable());
        return mended;
    }

    private static boolean matches(ObservedItem observed, ItemIndex.Entry stored) {
        return stored.content() == ObservedItem.content(observed.kind(), observed.node())
                && stored.detail() == ObservedItem.detail(observed.node(), observed.position());
    }

    /** Returns the time that later replies of the thread sort after, whatever the board's clock did meanwhile. */
    private String compare(ObservedItem observed, ItemIndex.@Nullable Entry stored, String notBefore) {
        if (!seen.add(observed.field())) {
            found.remove(observed.field());
        }
        if (stored != null && matches(observed, stored)) {
            return notBefore;
        }
        differences++;
        boolean news = stored == null || stored.content() != ObservedItem.content(observed.kind(), observed.node());
        String madeAt = observed.createdAt().compareTo(notBefore) > 0 ? observed.createdAt() : notBefore;
        ItemEdit edit = new ItemEdit(stored == null ? ChangeType.ADDED : ChangeType.CHANGED, observed.toStored(), news);
        found.put(observed.field(), new Found(edit, madeAt, seen.size()));
        return madeAt;
    }
}
