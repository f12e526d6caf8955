package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ChangeType;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.Edit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Compares one scan of the board with the stored items, as the scan comes in. It does no I/O. */
final class Comparison implements Page.Sink {
    /** New items in the order they were made, and then what happened to older ones. */
    private static final Comparator<Found> IN_ORDER = Comparator.comparing(Found::afterNews)
            .thenComparing(Found::madeAt)
            .thenComparing(found -> found.edit().stored().item().kind())
            .thenComparing(found -> found.edit().stored().position())
            .thenComparing(found -> -found.order());

    private record Found(Edit edit, String madeAt, int order) {
        boolean afterNews() {
            return edit.type() == ChangeType.CHANGED && edit.stored().item().kind() != ItemKind.INTRODUCTION;
        }
    }

    private final Index known;
    private final Map<String, Found> found = new HashMap<>();
    private final Set<String> seen = new HashSet<>();
    private final Set<String> threads = new HashSet<>();
    private final Set<String> threadsWithReplies = new HashSet<>();
    private final Set<String> knownThreads = new HashSet<>();

    /** The threads that showed nothing new, with the fingerprints of their bytes. */
    private final Map<String, Long> matching = new HashMap<>();

    private int differences;
    private boolean sawIntroductions;
    private int threadSightings;

    Comparison(Index known) {
        this.known = known;
    }

    @Override
    public void introductions(List<JsonNode> introductions) {
        sawIntroductions = true;
        introductions.stream().map(Sighting::introduction).forEach(sighting -> compare(sighting, ""));
    }

    @Override
    public boolean knownThread(long bytes) {
        String id = known.threadOf(bytes);
        // A second sighting in one scan must be compared, to take back what the first one found.
        if (id == null || !threads.add(id)) {
            return false;
        }
        threadSightings++;
        knownThreads.add(id);
        return true;
    }

    @Override
    public void thread(JsonNode node, long bytes) {
        threadSightings++;
        int differencesBefore = differences;
        String id = Sighting.id(node, "thread_id");
        threads.add(id);
        String latest = compare(Sighting.thread(node), "");
        if (node.has("replies")) {
            threadsWithReplies.add(id);
            for (Sighting reply : Sighting.replies(node)) {
                latest = compare(reply, latest);
            }
        }
        if (differences == differencesBefore) {
            matching.put(id, bytes);
        }
    }

    /** How many different threads the scan showed. */
    int threadCount() {
        return threads.size();
    }

    /** True if a thread came twice, as when new ones push it onto the next page. */
    boolean sawRepeats() {
        return threadSightings > threads.size();
    }

    /** How many stored threads the scan did not show. */
    int unseenThreadCount() {
        return unseen(entry -> entry.kind() == ItemKind.THREAD).size();
    }

    /** The additions and changes found since the last call. */
    List<Edit> takeEdits() {
        List<Edit> edits =
                found.values().stream().sorted(IN_ORDER).map(Found::edit).toList();
        found.clear();
        return edits;
    }

    /**
     * The fields of the items that are gone, replies before threads. Only for a complete scan.
     *
     * @param sawEveryThread false if some pages were answered with a 304, so that their threads went unseen
     */
    List<String> removed(boolean sawEveryThread) {
        List<String> removed = unseen(entry -> switch (entry.kind()) {
            case REPLY ->
                threadsWithReplies.contains(entry.thread()) || (sawEveryThread && !threads.contains(entry.thread()));
            case THREAD -> sawEveryThread;
            case INTRODUCTION -> sawIntroductions;
        });
        // Only now is it known which of the matching threads have not lost a reply either.
        removed.forEach(
                field -> matching.remove(requireNonNull(known.get(field)).thread()));
        if (!sawRepeats()) {
            matching.forEach(known::vouchFor);
        }
        removed.sort(
                Comparator.comparing(field -> requireNonNull(known.get(field)).kind(), Comparator.reverseOrder()));
        return removed;
    }

    private List<String> unseen(Predicate<Index.Entry> which) {
        List<String> fields = new ArrayList<>();
        known.forEach((field, entry) -> {
            if (!knownThreads.contains(entry.thread()) && which.test(entry) && !seen.contains(field)) {
                fields.add(field);
            }
        });
        Collections.sort(fields);
        return fields;
    }

    /** Returns the time that later replies of the thread sort after, whatever the board's clock did meanwhile. */
    private String compare(Sighting sighting, String notBefore) {
        if (!seen.add(sighting.field())) {
            found.remove(sighting.field());
        }
        Index.Entry stored = known.get(sighting.field());
        boolean news = stored == null || stored.content() != Sighting.content(sighting.kind(), sighting.node());
        if (stored != null && !news && stored.detail() == Sighting.detail(sighting.node(), sighting.position())) {
            return notBefore;
        }
        differences++;
        String madeAt = sighting.createdAt().compareTo(notBefore) > 0 ? sighting.createdAt() : notBefore;
        Edit edit = new Edit(stored == null ? ChangeType.ADDED : ChangeType.CHANGED, sighting.toStored(), news);
        found.put(sighting.field(), new Found(edit, madeAt, seen.size()));
        return madeAt;
    }
}
