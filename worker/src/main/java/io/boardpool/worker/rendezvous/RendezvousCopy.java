package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.worker.proxy.CopyRoutes;
import io.boardpool.worker.proxy.ProxyAnswer;
import io.boardpool.worker.proxy.ProxyRequest;
import java.util.function.Supplier;

/** Answers {@code /board.json} and {@code /health} from the pool's copy. */
final class RendezvousCopy implements CopyRoutes {
    private final Supplier<BoardSnapshot> items;
    private String countedVersion = "";
    private long openThreads;

    RendezvousCopy(Supplier<BoardSnapshot> items) {
        this.items = items;
    }

    @Override
    public boolean serves(String path) {
        return path.equals("/board.json") || path.equals("/health");
    }

    @Override
    public Page page(ProxyRequest request, StoredCopy copy) {
        return request.path().equals("/health") ? this::health : BoardJsonPage.of(items.get(), copy, request);
    }

    @Override
    public boolean isReadInOneRequest(StoredCopy copy) {
        return !copy.paged() || items.get().threads().size() < BoardJsonQuery.LARGEST_PAGE;
    }

    private ProxyAnswer.Body health() {
        BoardSnapshot board = items.get();
        return ProxyAnswer.Body.of(Json.write(Json.object()
                .put("status", "ok")
                .put("threads", board.threads().size())
                .put("open_threads", openThreads(board))
                .put("introductions", board.introductions().size())));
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
}
