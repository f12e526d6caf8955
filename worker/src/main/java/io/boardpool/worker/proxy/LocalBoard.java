package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.worker.service.ItemService;
import java.util.Set;

/** Answers {@code /board.json} and {@code /health} from the pool's copy, in the shape that the board gives them. */
final class LocalBoard {
    static final Set<String> PATHS = Set.of("/board.json", "/health");

    private final ItemService items;
    private String countedVersion = "";
    private long openThreads;

    LocalBoard(ItemService items) {
        this.items = items;
    }

    /** {@code notes} are the leader's, read before this call so that the copy is no older than they say. */
    ProxyAnswer answer(ProxyRequest request, Fields notes, MemoryLimit.Share memory) {
        ProxyAnswer answer = request.path().equals("/health") ? health(request) : board(request, notes, memory);
        return answer.with("age", age(notes));
    }

    /** Whether the board's own answer to this would be small enough to pass through the proxy. */
    boolean isForwardable(ProxyRequest request, Fields notes) {
        return request.path().equals("/health")
                || new BoardPage(items.snapshot(), notes, request).chars(AnswerSizes.LARGEST / 2)
                        < AnswerSizes.LARGEST / 2;
    }

    /** Whether the leader reads the whole board with one request. */
    boolean isOnePage(Fields notes) {
        return !notes.has("paged") || items.snapshot().threads().size() < Paging.LARGEST_PAGE;
    }

    private ProxyAnswer board(ProxyRequest request, Fields notes, MemoryLimit.Share memory) {
        BoardPage page = new BoardPage(items.snapshot(), notes, request);
        ProxyAnswer known = ProxyAnswer.json(200, "").with("etag", page.etag()).unlessKnownTo(request);
        if (known.status() != 200) {
            return known;
        }
        memory.holdOrRefuse(page.memory());
        ProxyAnswer.Body body = page.body();
        ProxyAnswer answer = ProxyAnswer.json(200, body).with("etag", page.etag());
        return request.head() ? answer.with("content-length", BoardPage.lengthOf(body)) : answer;
    }

    private synchronized long openThreads(BoardSnapshot board) {
        if (!board.version().equals(countedVersion)) {
            countedVersion = board.version();
            openThreads = board.threads().stream()
                    .filter(thread -> thread.status().equals("open"))
                    .count();
        }
        return openThreads;
    }

    private ProxyAnswer health(ProxyRequest request) {
        BoardSnapshot board = items.snapshot();
        String json = Json.write(Json.object()
                .put("status", "ok")
                .put("threads", board.threads().size())
                .put("open_threads", openThreads(board))
                .put("introductions", board.introductions().size()));
        ProxyAnswer answer = ProxyAnswer.json(200, json);
        return request.head() ? answer.with("content-length", json.length()) : answer;
    }

    private static long age(Fields notes) {
        return notes.has("last_success_ms")
                ? Math.max(0, notes.number("now") - notes.number("last_success_ms")) / 1000
                : 0;
    }
}
