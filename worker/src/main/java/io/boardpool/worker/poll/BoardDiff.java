package io.boardpool.worker.poll;

import io.boardpool.common.ChangeType;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares the items of one scan with the stored ones, as a {@link Pager} reports them. */
public final class BoardDiff {
    /** New items in the order they were created, and then changes to older ones. */
    private static final Comparator<Found> IN_ORDER = Comparator.comparing(Found::goesLast)
            .thenComparing(Found::createdAt)
            .thenComparing(found -> found.edit().stored().item().kind())
            .thenComparing(found -> found.edit().stored().position())
            .thenComparing(found -> -found.order());

    private record Found(ItemEdit edit, String createdAt, int order) {
        boolean goesLast() {
            return edit.type() == ChangeType.CHANGED && edit.stored().item().kind() != ItemKind.INTRODUCTION;
        }
    }

    private final ItemIndex index;
    private final Function<String, Optional<StoredItem>> store;
    private final MalformedRecords malformed;
    private final Map<String, Found> found = new HashMap<>();
    private final Set<String> seenFields = new HashSet<>();
    private final Set<String> seenThreads = new HashSet<>();
    private final Set<String> skippedThreads = new HashSet<>();
    private final Set<String> threadsWithAllReplies = new HashSet<>();

    /** The threads that were parsed and showed nothing new, with the fingerprints of their bytes. */
    private final Map<String, Long> unchangedThreads = new HashMap<>();

    private int differences;
    private boolean sawAllIntroductions;
    private boolean sawRepeats;

    /** {@code store} loads an item by its field, and {@code unstored} is from the last complete read. */
    BoardDiff(ItemIndex index, Function<String, Optional<StoredItem>> store, List<UnstoredRecords> unstored) {
        this.index = index;
        this.store = store;
        this.malformed = new MalformedRecords(unstored);
    }

    /** A diff against the index alone, which needs no Redis. */
    public BoardDiff(ItemIndex index) {
        this(index, field -> Optional.empty(), List.of());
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
        boolean first = seenThreads.add(id);
        sawRepeats |= !first;
        // A thread that comes twice in one scan must be compared again, to take back what was found the first time.
        if (first && !disputed && id.equals(index.threadOf(bytes))) {
            skippedThreads.add(id);
            return;
        }
        int differencesBefore = differences;
        long malformedBefore = malformed.count();
        if (compareItems.getAsBoolean() && !disputed) {
            threadsWithAllReplies.add(id);
        } else {
            malformed.unreadableList(
                    ItemKind.REPLY, id, "thread " + MalformedRecords.quoted(id) + " has no usable list of replies");
        }
        // A malformed thread is parsed in every read, so that every read's warning names it.
        if (differences == differencesBefore && malformed.count() == malformedBefore) {
            unchangedThreads.put(id, bytes);
        }
    }

    /**
     * Takes one item. Its event sorts by its time, but not before {@code notBefore}. Pass the result on to the thread's
     * next reply, so that replies keep their order whatever the board's clock did.
     */
    public String compare(ObservedItem item, ItemIndex.@Nullable Entry stored, String notBefore) {
        if (!seenFields.add(item.field())) {
            found.remove(item.field());
        }
        if (stored != null && item.matches(stored)) {
            return notBefore;
        }
        differences++;
        boolean announced = stored == null || stored.content() != item.content();
        String createdAt = item.createdAt().compareTo(notBefore) > 0 ? item.createdAt() : notBefore;
        ItemEdit edit =
                new ItemEdit(stored == null ? ChangeType.ADDED : ChangeType.CHANGED, item.toStored(), announced);
        found.put(item.field(), new Found(edit, createdAt, seenFields.size()));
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
        if (!sawRepeats) {
            unchangedThreads.forEach(index::rememberBytes);
        }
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
        index.forEach((field, entry) -> {
            if (!skippedThreads.contains(entry.thread()) && which.test(entry) && !seenFields.contains(field)) {
                unseen.put(field, entry);
            }
        });
        return unseen;
    }
}
