package io.boardpool.worker.proxy;

import io.boardpool.coordinator.feed.StoredCopy;
import java.util.Optional;

/** The routes of one board that the proxy answers from the pool's copy, in the shape that the board gives them. */
public interface CopyRoutes {
    boolean serves(String path);

    /** The items must be fetched after {@code copy} was read, so that they are no older than it says. */
    Page page(ProxyRequest request, StoredCopy copy);

    /** Whether the leader reads the whole board with one request. */
    boolean isReadInOneRequest(StoredCopy copy);

    /** One JSON answer. The defaults suit a small one. */
    interface Page {
        ProxyAnswer.Body body();

        default Optional<String> etag() {
            return Optional.empty();
        }

        /** The bytes that the body holds while it is sent, besides the items that it shares with the copy. */
        default long memory() {
            return 0;
        }

        /** The characters of its items, counted no further than {@code most}. */
        default long characters(long most) {
            return 0;
        }
    }
}
