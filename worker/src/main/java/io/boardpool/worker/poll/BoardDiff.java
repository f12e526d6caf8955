package io.boardpool.worker.poll;

import io.boardpool.common.ChangeType;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares the items of one read of one section with the stored ones, as a {@link Pager} reports them. */
public final class BoardDiff {
    /** In place of a fingerprint, for a thread whose record does not hold its replies. */
    public static final long NO_BYTES = 0;

    /** New items in the order they were created, and then changes to older ones. */
    private static final Comparator<Found> IN_ORDER = Comparator.comparing(Found::goesLast)
            .thenComparing(Found::createdAt)
            .thenComparing(found -> found.edit().stored().item().kind())
            .thenComparing(found -> found.edit().stored().position())
            .thenComparing(found -> -found.order());

    private record Found(ItemEdit edit, boolean goesLast, String createdAt, int order) {}

    /**
     * What some pages of a scan showed.
     *
     * @param threads those that came with their replies
     * @param fields of the other items
     * @param malformed whether any record so far was
     */
    record Seen(List<String> threads, List<String> fields, boolean allIntroductions, boolean malformed) {}

    private final ItemIndex index;
    private final String section;
    private final Function<String, Optional<StoredItem>> store;
    private final MalformedRecords malformed;
    private final Map<String, Found> found = new HashMap<>();
    private final Set<String> seenFields = new HashSet<>();
    private final Set<String> seenThreads = new HashSet<>();
    private final Set<String> skippedThreads = new HashSet<>();
    private final Set<String> threadsWithAllReplies = new HashSet<>();

    /** The threads that were parsed and showed nothing new, with the fingerprints of their bytes. */
    private final Map<String, Long> unchangedThreads = new HashMap<>();

    /** Those of the threads with all replies in which nothing was malformed. */
    private final Set<String> cleanThreads = new LinkedHashSet<>();

    private final List<String> unsavedThreads = new ArrayList<>();
    private final List<String> unsavedFields = new ArrayList<>();
    private boolean inThread;
    private boolean lostMalformedRecords;
    private int differences;
    private boolean sawAllIntroductions;
    private boolean sawRepeats;

    /** {@code store} loads an item by its field, and {@code unstored} is from the last complete read. */
    BoardDiff(
            ItemIndex index,
            String section,
            Function<String, Optional<StoredItem>> store,
            List<UnstoredRecords> unstored) {
        this.index = index;
        this.section = section;
        this.store = store;
        this.malformed = new MalformedRecords(unstored);
    }

    /** A diff against the index alone, which needs no Redis. */
    public BoardDiff(ItemIndex index) {
        this(index, "", field -> Optional.empty(), List.of());
    }

    public ItemIndex index() {
        return index;
    }

    public MalformedRecords malformed() {
        return malformed;
    }

    /** Costs a call to Redis, so it is only for an item whose unusable fields need their last good values. */
    public Optional<StoredItem> load(String field) {
        return store.apply(field);
    }

    /**
     * Takes a thread with its replies. Nearly every thread is byte for byte as it was, and is then not parsed.
     *
     * @param bytes the fingerprint of its record as it came
     * @param disputed whether another record claims to be this thread
     * @param compareItems parses it, and calls {@link #compare} for each item. False if the list of replies is unusable
     */
    public void thread(String id, long bytes, boolean disputed, BooleanSupplier compareItems) {
        boolean first = see(id);
        // A thread that comes twice in one scan must be compared again, to take back what was found the first time.
        if (first && !disputed && id.equals(index.threadOf(bytes))) {
            skippedThreads.add(id);
            return;
        }
        int differencesBefore = differences;
        long malformedBefore = malformed.count();
        inThread = true;
        boolean allReplies = compareItems.getAsBoolean() && !disputed;
        inThread = false;
        if (allReplies) {
            threadsWithAllReplies.add(id);
        } else {
            malformed.unreadableList(
                    ItemKind.REPLY, id, "thread " + MalformedRecords.quoted(id) + " has no usable list of replies");
        }
        // A malformed thread is parsed in every read, so that every read's warning names it.
        boolean clean = malformed.count() == malformedBefore;
        cleanThreads.remove(id);
        unchangedThreads.remove(id);
        if (clean && !skippedThreads.contains(id)) {
            cleanThreads.add(id);
        }
        if (clean && first && differences == differencesBefore && bytes != NO_BYTES) {
            unchangedThreads.put(id, bytes);
        }
    }

    /** Counts a thread as seen, and its stored replies too. */
    public void keepThread(String id) {
        see(id);
        skippedThreads.add(id);
    }

    /** Counts a stored item as seen and unchanged. */
    public void keep(String field) {
        if (seenFields.add(field) && !inThread) {
            unsavedFields.add(field);
        }
    }

    public boolean hasSeen(String field) {
        return seenFields.contains(field);
    }

    public boolean hasSeenThread(String id) {
        return seenThreads.contains(id);
    }

    /** Returns whether it is the first time. */
    private boolean see(String thread) {
        boolean first = seenThreads.add(thread);
        sawRepeats |= !first;
        unsavedThreads.add(thread);
        return first;
    }

    /**
     * Takes one item. Its event sorts by its time, but not before {@code notBefore}. Pass the result on to the thread's
     * next reply, so that replies keep their order whatever the board's clock did.
     */
    public String compare(ObservedItem item, ItemIndex.@Nullable Entry stored, String notBefore) {
        found.remove(item.field());
        keep(item.field());
        if (stored != null && item.matches(stored)) {
            return notBefore;
        }
        differences++;
        boolean announced = stored == null || stored.content() != item.content();
        String createdAt = item.createdAt().compareTo(notBefore) > 0 ? item.createdAt() : notBefore;
        ChangeType type = stored == null && !item.mayBeForgotten() ? ChangeType.ADDED : ChangeType.CHANGED;
        ItemEdit edit = new ItemEdit(type, item.toStored(), announced, announced || item.showsDetail());
        boolean goesLast = stored != null && stored.kind() != ItemKind.INTRODUCTION;
        found.put(item.field(), new Found(edit, goesLast, createdAt, seenFields.size()));
        return createdAt;
    }

    /** Without this call, no introduction is taken for removed. */
    public void markAllIntroductionsSeen() {
        sawAllIntroductions = true;
    }

    /** How many different threads the scan showed. */
    public int threadCount() {
        return seenThreads.size();
    }

    /** True if a thread came on two pages, as when new ones push it onto the next. */
    public boolean sawRepeats() {
        return sawRepeats;
    }

    /** How many stored threads the scan did not show. */
    public int unseenThreadCount() {
        return unseen(entry -> entry.kind() == ItemKind.THREAD).size();
    }

    /** The fields of the stored items of some kinds that the scan has not shown so far, apart from threads' own replies. */
    public Set<String> unseenFields(Set<ItemKind> kinds) {
        return unseen(entry -> kinds.contains(entry.kind())).keySet();
    }

    boolean hasEdits() {
        return !found.isEmpty();
    }

    /** What was seen since the last call. */
    Seen takeSeen() {
        Seen seen = new Seen(
                List.copyOf(unsavedThreads),
                List.copyOf(unsavedFields),
                sawAllIntroductions,
                lostMalformedRecords || malformed.count() > 0);
        unsavedThreads.clear();
        unsavedFields.clear();
        return seen;
    }

    /** Takes what an earlier leader saw, and has published the differences of. */
    void restore(Seen seen) {
        seen.threads().forEach(this::keepThread);
        unsavedThreads.clear();
        seenFields.addAll(seen.fields());
        sawAllIntroductions |= seen.allIntroductions();
        lostMalformedRecords |= seen.malformed();
    }

    /** Whether an earlier leader met malformed records in this scan, of which nothing else is known. */
    public boolean lostMalformedRecords() {
        return lostMalformedRecords;
    }

    /**
     * The fields of the replies that the threads since the last call have lost. Such a thread showed all of its replies,
     * so this needs no other page. Publish them along with {@link #takeEdits}.
     */
    List<String> takeRemovedReplies() {
        List<String> removed = new ArrayList<>();
        for (String thread : cleanThreads) {
            List<String> lost = index.repliesOf(thread).keySet().stream()
                    .filter(field -> !seenFields.contains(field))
                    .sorted()
                    .toList();
            Long bytes = unchangedThreads.remove(thread);
            if (bytes != null && lost.isEmpty()) {
                index.rememberBytes(thread, bytes);
            }
            removed.addAll(lost);
            skippedThreads.add(thread);
        }
        cleanThreads.clear();
        return removed;
    }

    /** The additions and changes found since the last call. */
    public List<ItemEdit> takeEdits() {
        List<ItemEdit> edits =
                found.values().stream().sorted(IN_ORDER).map(Found::edit).toList();
        found.clear();
        return edits;
    }

    /**
     * The fields of the items that are gone, replies before threads. Only for a complete scan.
     *
     * @param sawEveryThread false if some pages were answered with a 304, so that their threads were not seen
     */
    public List<String> removed(boolean sawEveryThread, long nowMs) {
        Map<String, ItemIndex.Entry> missing = unseen(entry -> switch (entry.kind()) {
            case REPLY ->
                threadsWithAllReplies.contains(entry.thread())
                        || (sawEveryThread && !seenThreads.contains(entry.thread()));
            case THREAD -> sawEveryThread;
            case INTRODUCTION -> sawAllIntroductions;
        });
        // Only now is it known which of the unchanged threads have not lost a reply either.
        missing.values().forEach(entry -> unchangedThreads.remove(entry.thread()));
        unchangedThreads.forEach(index::rememberBytes);
        Set<String> kept = malformed.keep(missing, nowMs);
        missing.keySet().removeAll(kept);
        missing.values().removeIf(entry -> kept.contains(ItemIndex.field(ItemKind.THREAD, entry.thread())));
        return missing.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparing(ItemIndex.Entry::kind).reversed()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private Map<String, ItemIndex.Entry> unseen(Predicate<ItemIndex.Entry> which) {
        Map<String, ItemIndex.Entry> unseen = new TreeMap<>();
        index.forEachOutside(skippedThreads, (field, entry) -> {
            if (which.test(entry) && !seenFields.contains(field) && isInSection(field)) {
                unseen.put(field, entry);
            }
        });
        return unseen;
    }

    private boolean isInSection(String field) {
        return section.isEmpty() || field.startsWith(section + ":", field.indexOf('/') + 1);
    }
}
