package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.redis.Fields;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** One answer of {@code /board.json}. It shares the items' text with the snapshot, and writes one item at a time. */
final class BoardPage {
    /** The buffers between an item and the socket. */
    private static final int BUFFERS = 64 << 10;

    private record ShownThread(Entry opening, List<Entry> replies) {}

    private final String fields;
    private final String etag;
    private final BoardSnapshot board;
    private final List<Entry> threads;

    BoardPage(BoardSnapshot board, Fields notes, ProxyRequest request) {
        ObjectNode json = Json.readObject(notes.text("board_fields")).orElseGet(Json::object);
        json.put("updated_at", notes.text("updated_at"));
        List<Entry> shown = board.threads();
        String window = "";
        if (notes.has("paged")) {
            Paging paging = Paging.of(request);
            List<Entry> all = paging.matching(shown);
            shown = paging.cut(all);
            long end = (long) paging.offset() + shown.size();
            json.put("count", shown.size()).put("total", all.size());
            json.put("next_offset", end < all.size() ? Long.valueOf(end) : null);
            window = paging.toString();
        }
        fields = Json.write(json);
        etag = "W/\"" + Digests.of(board.version(), window) + "\"";
        this.board = board;
        threads = shown;
    }

    String etag() {
        return etag;
    }

    /** The characters of its items, counted no further than {@code most}. They take that many bytes at the least. */
    long chars(long most) {
        long sum = chars(board.introductions());
        for (int n = 0; n < threads.size() && sum < most; n++) {
            Item thread = threads.get(n).item();
            sum += thread.data().length() + chars(board.repliesTo(thread.id()));
        }
        return Math.min(sum, most);
    }

    private static long chars(List<Entry> entries) {
        return entries.stream().mapToLong(entry -> entry.item().data().length()).sum();
    }

    /** What its {@link #body} holds of its own. */
    long memory() {
        return 2 * chars(BUFFERS / 2)
                + 32L * threads.size()
                + 4L * board.introductions().size();
    }

    /** It does not keep the whole snapshot, which a slow caller would otherwise hold on to. */
    ProxyAnswer.Body body() {
        return body(
                fields,
                board.introductions(),
                threads.stream()
                        .map(thread -> new ShownThread(
                                thread, board.repliesTo(thread.item().id())))
                        .toList());
    }

    private static ProxyAnswer.Body body(String fields, List<Entry> introductions, List<ShownThread> threads) {
        return out -> {
            write(withoutClosingBrace(fields) + ",\"introductions\":", out);
            writeList(introductions, out);
            write(",\"threads\":[", out);
            String separator = "";
            for (ShownThread thread : threads) {
                write(separator + withoutClosingBrace(thread.opening().item().data()) + ",\"replies\":", out);
                writeList(thread.replies(), out);
                write("}", out);
                separator = ",";
            }
            write("]}", out);
        };
    }

    /** The exact length in bytes, which takes as much work as writing it. */
    static long lengthOf(ProxyAnswer.Body body) {
        ByteCounter counter = new ByteCounter();
        try {
            body.writeTo(counter);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return counter.count;
    }

    private static void writeList(List<Entry> entries, OutputStream out) throws IOException {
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

    private static final class ByteCounter extends OutputStream {
        private long count;

        @Override
        public void write(int oneByte) {
            count++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            count += length;
        }
    }
}
