package io.boardpool.coordinator.feed;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.Snapshot.Entry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A copy of the items in memory. It is listed once, on first use, and after that follows the stream. */
public final class Replica {
    private static final Comparator<Entry> NEWEST_FIRST = Comparator.comparing(Entry::createdAt)
            .thenComparing(entry -> entry.item().id())
            .reversed();

    private final Feed feed;
    private final Map<String, Entry> introductions = new HashMap<>();
    private final Map<String, Entry> threads = new HashMap<>();
    private final Map<String, List<Entry>> replies = new HashMap<>();
    private @Nullable Head applied;
    private @Nullable Snapshot snapshot;

    public Replica(Feed feed) {
        this.feed = feed;
    }

    /** The board as it is in Redis now; empty while this epoch has no baseline. */
    public Optional<Snapshot> current() {
        Head head = feed.head();
        synchronized (this) {
            while (head.hasBaseline() && (snapshot == null || !head.equals(applied))) {
                head = catchUp();
            }
            return head.hasBaseline() ? Optional.ofNullable(snapshot) : Optional.empty();
        }
    }

    /** Returns the head after one try. A listing is not atomic, but the events from before it on make up for that. */
    private Head catchUp() {
        Head before = feed.head();
        Head known = applied;
        applied = null;
        snapshot = null;
        if (known == null || !continues(known, before)) {
            list();
            known = before;
        }
        Position at = known.position();
        Optional<List<Change>> step = feed.after(at);
        for (; step.isPresent() && !step.get().isEmpty(); step = feed.after(at)) {
            for (Change change : step.get()) {
                apply(change);
                at = change.position();
            }
        }
        Head after = feed.head();
        if (step.isEmpty() || !continues(known, after)) {
            return after;
        }
        applied = new Head(at, after.revision(), after.silentRevision());
        String version = at.epoch() + "." + at.seq() + "." + after.silentRevision();
        snapshot = new Snapshot(at, version, sorted(introductions), sorted(threads), Map.copyOf(replies));
        return applied;
    }

    private static boolean continues(Head earlier, Head later) {
        return earlier.position().epoch().equals(later.position().epoch())
                && earlier.silentRevision() == later.silentRevision();
    }

    private void list() {
        introductions.clear();
        threads.clear();
        replies.clear();
        Map<String, Map<String, StoredItem>> byThread = new HashMap<>();
        feed.forEachItem("", stored -> {
            if (stored.item().kind() == ItemKind.REPLY) {
                byThread.computeIfAbsent(stored.item().parent(), any -> new HashMap<>())
                        .put(stored.field(), stored);
            } else {
                put(stored.item());
            }
        });
        byThread.forEach((thread, stored) -> replies.put(
                thread,
                stored.values().stream()
                        .sorted(Comparator.comparing(StoredItem::position))
                        .map(reply -> Entry.of(reply.item()))
                        .toList()));
    }

    private void apply(Change change) {
        Item item = change.item();
        if (item == null) {
            return;
        }
        boolean removed = change.type() == ChangeType.REMOVED;
        if (item.kind() == ItemKind.REPLY) {
            // A fresh list, because snapshots share the old one.
            List<Entry> inThread = new ArrayList<>(replies.getOrDefault(item.parent(), List.of()));
            int at = inThread.stream().map(entry -> entry.item().id()).toList().indexOf(item.id());
            if (at >= 0) {
                inThread.remove(at);
            }
            if (!removed) {
                inThread.add(at >= 0 ? at : inThread.size(), Entry.of(item));
            }
            replies.compute(item.parent(), (thread, old) -> inThread.isEmpty() ? null : List.copyOf(inThread));
        } else if (removed) {
            collectionOf(item).remove(item.id());
        } else {
            put(item);
        }
    }

    private void put(Item item) {
        collectionOf(item).put(item.id(), Entry.of(item));
    }

    private Map<String, Entry> collectionOf(Item item) {
        return item.kind() == ItemKind.THREAD ? threads : introductions;
    }

    private static List<Entry> sorted(Map<String, Entry> entries) {
        return entries.values().stream().sorted(NEWEST_FIRST).toList();
    }
}
