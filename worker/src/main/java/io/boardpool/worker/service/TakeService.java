package io.boardpool.worker.service;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.work.Reservations;
import io.boardpool.worker.search.BoardSearch;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Reserves open questions for agents. */
public record TakeService(ItemService items, Reservations reservations) {
    /**
     * Empty if no thread is free.
     *
     * @param words empty for the newest question; otherwise the one that matches best is taken
     * @param thread empty, or the one to take or to keep longer
     */
    public Optional<Reservations.Taken> take(String agent, String words, String thread, Duration ttl) {
        String query = ItemQuery.checkWords(words);
        if (!query.isEmpty() && !thread.isEmpty()) {
            throw new ApiException(422, "Give either words to search for or a thread, and not both.");
        }
        try {
            Reservations.check(agent, ttl);
        } catch (IllegalArgumentException e) {
            throw new ApiException(422, String.valueOf(e.getMessage()));
        }
        try {
            return thread.isEmpty() ? takeAny(agent, query, ttl) : takeOne(agent, thread, ttl);
        } catch (Reservations.MutedException muted) {
            throw new ApiException(403, String.valueOf(muted.getMessage()));
        }
    }

    private Optional<Reservations.Taken> takeAny(String agent, String words, Duration ttl) {
        if (words.isEmpty()) {
            BoardSnapshot board = items.snapshot();
            return reservations.takeFirst(agent, ttl, board, board.threads());
        }
        BoardSearch.Found found =
                items.search(words, (board, entry) -> board.isOpenQuestion(entry.item()), Integer.MAX_VALUE);
        return reservations.takeFirst(agent, ttl, found.board(), found.entries());
    }

    private Optional<Reservations.Taken> takeOne(String agent, String id, Duration ttl) {
        BoardSnapshot board = items.snapshot();
        Item thread = board.thread(id)
                .orElseThrow(() -> new ApiException(
                        404, "There is no thread " + Text.quoted(id) + ". With sections, an id is SECTION:ID."));
        return reservations.take(agent, ttl, board, thread);
    }

    /** A reservation without its thread's text. */
    public static ObjectNode describe(Reservations.Taken taken) {
        return Json.object()
                .put("once", taken.once())
                .put("until", taken.until().toString());
    }
}
