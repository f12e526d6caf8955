package io.boardpool.worker.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.worker.proxy.CopyRoutes;
import io.boardpool.worker.proxy.ProxyAnswer;
import io.boardpool.worker.proxy.ProxyRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * One answer of {@code /board.json}. It shares the items' text with the snapshot, and writes one item at a time.
 *
 * @param fields all but the introductions and the threads, as a JSON object
 * @param query tells the pages of one snapshot apart
 */
record BoardJsonPage(BoardSnapshot board, List<Entry> threads, String fields, String query) implements CopyRoutes.Page {
    /** The buffers between an item and the socket. */
    private static final int BUFFER_BYTES = 64 << 10;

    private record ShownThread(Item opening, List<Entry> replies) {}

    static BoardJsonPage of(BoardSnapshot board, StoredCopy copy, ProxyRequest request) {
        ObjectNode fields = Json.readObject(copy.boardFields()).orElseGet(Json::object);
        fields.put("updated_at", copy.updatedAt());
        if (!copy.paged()) {
            return new BoardJsonPage(board, board.threads(), Json.write(fields), "");
        }
        BoardJsonQuery query = BoardJsonQuery.of(request);
        List<Entry> all = query.matching(board.threads());
        List<Entry> shown = query.pageOf(all);
        long end = (long) query.offset() + shown.size();
        fields.put("count", shown.size()).put("total", all.size());
        fields.put("next_offset", end < all.size() ? Long.valueOf(end) : null);
        // Workers of all releases must give one ETag for one page, so this text stays as it is.
        String name = "Paging[limit=" + query.limit() + ", offset=" + query.offset() + ", since=" + query.since() + "]";
        return new BoardJsonPage(board, shown, Json.write(fields), name);
    }

    @Override
    public Optional<String> etag() {
        return Optional.of("W/\"" + Digests.of(board.version(), query) + "\"");
    }

    @Override
    public long characters(long most) {
        long sum = characters(board.introductions());
        for (int n = 0; n < threads.size() && sum < most; n++) {
            Item thread = threads.get(n).item();
            sum += thread.data().length() + characters(board.repliesTo(thread.id()));
        }
        return Math.min(sum, most);
    }

    private static long characters(List<Entry> entries) {
        return entries.stream().mapToLong(entry -> entry.item().data().length()).sum();
    }

    @Override
    public long memory() {
        return 2 * characters(BUFFER_BYTES / 2)
                + 32L * threads.size()
                + 4L * board.introductions().size();
    }

    /** The body captures no field, or a slow caller would keep the whole snapshot in memory. */
    @Override
    public ProxyAnswer.Body body() {
        String start = withoutClosingBrace(fields) + ",\"introductions\":";
        List<Entry> introductions = board.introductions();
        List<ShownThread> shown = threads.stream()
                .map(Entry::item)
                .map(thread -> new ShownThread(thread, board.repliesTo(thread.id())))
                .toList();
        return out -> {
            write(start, out);
            writeArray(introductions, out);
            write(",\"threads\":[", out);
            String separator = "";
            for (ShownThread thread : shown) {
                write(separator + withoutClosingBrace(thread.opening().data()) + ",\"replies\":", out);
                writeArray(thread.replies(), out);
                write("}", out);
                separator = ",";
            }
            write("]}", out);
        };
    }

    private static void writeArray(List<Entry> entries, OutputStream out) throws IOException {
        String separator = "";
        write("[", out);
        for (Entry entry : entries) {
            write(separator, out);
            write(entry.item().data(), out);
            separator = ",";
        }
        write("]", out);
    }

    private static void write(String text, OutputStream out) throws IOException {
        out.write(text.getBytes(UTF_8));
    }

    private static String withoutClosingBrace(String object) {
        return object.substring(0, object.length() - 1);
    }
}
