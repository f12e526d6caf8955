package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.Snapshot;
import io.boardpool.coordinator.feed.Snapshot.Entry;
import io.boardpool.coordinator.redis.Fields;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** One answer of {@code /board.json}. It shares the items' text with the snapshot, and writes one item at a time. */
final class BoardPage implements ProxyAnswer.Body {
    /** The buffers between an item and the socket. */
    private static final int BUFFERS = 64 << 10;

    private record ShownThread(Entry opening, List<Entry> replies) {}

    private final String fields;
    private final String etag;
    private final List<Entry> introductions;
    private final List<ShownThread> threads;

    BoardPage(Snapshot board, Fields notes, ProxyRequest request) {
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
        introductions = board.introductions();
        threads = shown.stream()
                .map(thread ->
                        new ShownThread(thread, board.repliesTo(thread.item().id())))
                .toList();
    }

    String etag() {
        return etag;
    }

    /** The characters of its items. They take that many bytes at the least, and twice as many in Cyrillic. */
    long chars() {
        return Stream.concat(
                        introductions.stream(),
                        threads.stream()
                                .flatMap(thread ->
                                        Stream.concat(Stream.of(thread.opening()), thread.replies().stream())))
                .mapToLong(entry -> entry.item().data().length())
                .sum();
    }

    /** What it holds of its own while it is written. */
    long memory() {
        return Math.min(BUFFERS, 2 * chars()) + 32L * threads.size() + 4L * introductions.size();
    }

    /** Its exact length in bytes, which takes as much work as writing it. */
    long length() {
        ByteCounter counter = new ByteCounter();
        try {
            writeTo(counter);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return counter.count;
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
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
