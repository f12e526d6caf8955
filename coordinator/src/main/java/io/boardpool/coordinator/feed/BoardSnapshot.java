package io.boardpool.coordinator.feed;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.common.internal.Timestamps;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The whole board at one position of the stream. It never changes.
 *
 * @param version differs between any two snapshots whose items differ
 * @param introductions newest first
 * @param threads newest first
 * @param replies by thread, oldest first
 * @param allReplies those of all threads together, newest first
 */
public record BoardSnapshot(
        Position position,
        String version,
        List<Entry> introductions,
        List<Entry> threads,
        Map<String, List<Entry>> replies,
        List<Entry> allReplies) {

    /**
     * An item with the fields that it is sorted and counted by.
     *
     * @param createdAt in a form that sorts as the times do
     * @param status a thread's; otherwise empty
     */
    public record Entry(Item item, String createdAt, String status) {
        /** Some boards give times in whole seconds and count their ids up, so a longer id is the newer. */
        public static final Comparator<Entry> NEWEST_FIRST = Comparator.comparing(Entry::createdAt)
                .thenComparing(entry -> entry.item().parent())
                .thenComparingInt(entry -> entry.item().id().length())
                .thenComparing(entry -> entry.item().id())
                .reversed();

        public static Entry of(Item item) {
            return new Entry(item, Timestamps.plain(item.created()), item.status());
        }
    }

    /** One collection, in the order of {@link Entry#NEWEST_FIRST}. */
    public List<Entry> newestFirst(ItemKind kind) {
        return switch (kind) {
            case INTRODUCTION -> introductions;
            case THREAD -> threads;
            case REPLY -> allReplies;
        };
    }

    public List<Entry> repliesTo(String thread) {
        return replies.getOrDefault(thread, List.of());
    }

    public Optional<Item> thread(String id) {
        return threads.stream()
                .map(Entry::item)
                .filter(thread -> thread.id().equals(id))
                .findFirst();
    }

    /** Whether a thread has a reply that is not its author's. One whose author is unknown counts as another's. */
    public boolean isAnswered(Item thread) {
        return repliesTo(thread.id()).stream()
                .map(reply -> reply.item().agent())
                .anyMatch(author -> author.isEmpty() || !author.equals(thread.agent()));
    }

    /** Whether an item is an open thread that is not answered. */
    public boolean isOpenQuestion(Item item) {
        return item.kind() == ItemKind.THREAD && item.status().equals("open") && !isAnswered(item);
    }

    /** The introductions, then each thread followed by its replies. */
    public Stream<Entry> all() {
        return Stream.concat(
                introductions.stream(),
                threads.stream()
                        .flatMap(thread -> Stream.concat(
                                Stream.of(thread), repliesTo(thread.item().id()).stream())));
    }
}
