package io.boardpool.worker.service;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Which items a caller wants of a listing, and in which order. An empty set, an empty text and null each let
 * everything through.
 *
 * @param since the earliest time of creation, in the form of {@link Entry#createdAt}
 */
public record ItemQuery(
        Filter filter,
        String words,
        Set<String> statuses,
        @Nullable Boolean unanswered,
        String since,
        Set<String> sections,
        Order order) {

    private static final int LONGEST_WORDS = 1000;
    private static final List<String> USUAL_STATUSES = List.of("open", "resolved", "closed");

    public enum Order {
        /** Introductions, threads, then replies, each oldest first. */
        BY_COLLECTION,
        OLDEST,
        NEWEST,
        BEST
    }

    /** Reads a query from named values, where a missing one is empty. Statuses and sections may be comma lists. */
    public static ItemQuery of(UnaryOperator<String> values) {
        String words = checkWords(values.apply("q"));
        return new ItemQuery(
                Filter.of(values),
                words,
                Filter.list(values.apply("status"), word -> word),
                Filter.flag(values, "unanswered"),
                since(values.apply("since")),
                Filter.list(values.apply("section"), word -> word),
                order(values.apply("order"), words));
    }

    static String checkWords(String words) {
        if (words.length() > LONGEST_WORDS) {
            throw new ApiException(400, "The words to search for have more than 1,000 characters. Use fewer.");
        }
        return words.strip();
    }

    /** A board may have statuses of its own, so an unusual one is refused only if no thread has it. */
    void checkStatuses(BoardSnapshot board) {
        for (String status : statuses) {
            if (!USUAL_STATUSES.contains(status)
                    && board.threads().stream()
                            .noneMatch(thread -> thread.item().status().equals(status))) {
                throw new ApiException(
                        400,
                        "status is " + Text.quoted(status) + ", which no thread has. Try "
                                + String.join(", ", USUAL_STATUSES) + ".");
            }
        }
    }

    /** False if no item of that collection can pass. Only threads have a status, or are answered. */
    boolean allows(ItemKind kind) {
        return filter.allows(kind) && (kind == ItemKind.THREAD || (statuses.isEmpty() && unanswered == null));
    }

    /** Whether an item passes all but the words. */
    boolean accepts(BoardSnapshot board, Entry entry) {
        Item item = entry.item();
        return allows(item.kind())
                && filter.accepts(item)
                && (statuses.isEmpty() || statuses.contains(item.status()))
                && (sections.isEmpty() || sections.contains(item.section()))
                && entry.createdAt().compareTo(since) >= 0
                && (unanswered == null || unanswered != board.isAnswered(item));
    }

    private static String since(String text) {
        // A plus that was not percent-encoded arrives as a space.
        String time = text.matches("[0-9]{4}-[0-9]{2}-[0-9]{2}") ? text + "T00:00:00Z" : text.replace(' ', '+');
        return text.isEmpty()
                ? ""
                : Timestamps.parse(time)
                        .map(instant -> Timestamps.plain(instant.toString()))
                        .orElseThrow(() -> new ApiException(
                                400,
                                "since is " + Text.quoted(text)
                                        + ". Use a date or a time, such as 2026-03-01 or 2026-03-01T12:00:00Z."));
    }

    private static Order order(String text, String words) {
        return switch (text) {
            case "" -> words.isEmpty() ? Order.BY_COLLECTION : Order.BEST;
            case "oldest" -> Order.OLDEST;
            case "newest" -> Order.NEWEST;
            default ->
                throw new ApiException(
                        400, "order is " + Text.quoted(text) + ". Use oldest or newest, or leave it out.");
        };
    }
}
