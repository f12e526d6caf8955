package io.boardpool.worker.service;

import static java.util.Comparator.comparing;

import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks through the collections of a board together, in one of the orders that go by time. */
record ItemOrder(Comparator<Entry> comparator, boolean newestFirst) {
    static ItemOrder of(ItemQuery.Order order) {
        Comparator<Entry> byKind = comparing(entry -> entry.item().kind());
        Comparator<Entry> oldest =
                comparing(Entry::createdAt).thenComparing(byKind).thenComparing(Entry.NEWEST_FIRST.reversed());
        return switch (order) {
            case OLDEST -> new ItemOrder(oldest, false);
            case NEWEST -> new ItemOrder(oldest.reversed(), true);
            default -> new ItemOrder(byKind.thenComparing(oldest), false);
        };
    }

    /**
     * The entries that come after one, which need not be on the board any more. They are found as the stream is read.
     *
     * @param collections each newest first
     */
    Stream<Entry> after(@Nullable Entry last, List<List<Entry>> collections) {
        List<Walk> walks =
                collections.stream().map(entries -> new Walk(entries, last)).toList();
        return Stream.iterate(takeFirst(walks), Optional::isPresent, previous -> takeFirst(walks))
                .map(Optional::orElseThrow);
    }

    /** It runs for each item that a filter passes over, so it is a plain loop. */
    private Optional<Entry> takeFirst(List<Walk> walks) {
        Walk first = null;
        for (Walk walk : walks) {
            if (walk.hasNext() && (first == null || comparator.compare(walk.peek(), first.peek()) < 0)) {
                first = walk;
            }
        }
        return first == null ? Optional.empty() : Optional.of(first.next());
    }

    private final class Walk {
        private final List<Entry> entries;
        private int place;

        Walk(List<Entry> entries, @Nullable Entry last) {
            this.entries = entries;
            if (last != null) {
                int found = Collections.binarySearch(entries, last, newestFirst ? comparator : comparator.reversed());
                int before = found >= 0 ? found : -found - 1;
                place = newestFirst ? before + (found >= 0 ? 1 : 0) : entries.size() - before;
            }
        }

        boolean hasNext() {
            return place < entries.size();
        }

        Entry peek() {
            return entries.get(newestFirst ? place : entries.size() - 1 - place);
        }

        Entry next() {
            Entry entry = peek();
            place++;
            return entry;
        }
    }
}
