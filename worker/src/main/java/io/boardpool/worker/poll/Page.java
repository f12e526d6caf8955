package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a page of {@code /board.json} says about itself.
 *
 * @param total the number of threads on the whole board, if the board pages
 * @param nextOffset null on the last page
 * @param fields its other short fields, such as {@code version}, as JSON
 */
record Page(
        String updatedAt, @Nullable Long total, @Nullable Long nextOffset, String fields) {
    private static final ObjectReader PART =
            Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** Takes a page's items. They may come from a body that turns out not to be a board. */
    interface Sink {
        void introductions(List<JsonNode> introductions);

        /** Takes a thread by the fingerprint of its bytes alone, if those are known. */
        boolean knownThread(long bytes);

        void thread(JsonNode thread, long bytes);
    }

    /**
     * Reads a body one thread at a time, so that a large board is never in memory as a tree.
     *
     * @param first whether this is page one; the others repeat its introductions
     */
    static Page read(byte[] body, boolean first, Sink sink) throws PollFailure {
        ObjectNode rest = Json.object();
        int threads = -1;
        try (JsonParser parser = PART.createParser(body)) {
            require(parser.nextToken() == JsonToken.START_OBJECT, "it is not a JSON object");
            require(parser.currentTokenLocation().getByteOffset() >= 0, "it is not UTF-8");
            while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
                String name = parser.currentName();
                JsonToken value = parser.nextToken();
                if (name.equals("threads")) {
                    require(value == JsonToken.START_ARRAY, "its threads are not a list");
                    for (threads = 0; parser.nextToken() != JsonToken.END_ARRAY; threads++) {
                        readThread(body, parser, sink);
                    }
                } else if (name.equals("introductions") && !first) {
                    parser.skipChildren();
                } else {
                    rest.set(name, PART.readTree(parser));
                }
            }
            require(parser.nextToken() == null, "something follows the JSON");
        } catch (JacksonException | NumberFormatException e) {
            throw notABoard("it is not JSON, or is cut short");
        }
        require(threads >= 0, "it has no threads");
        if (rest.has("introductions")) {
            sink.introductions(checkedList(rest.path("introductions"), "introductions", "agent_id"));
        }
        Long count = count(rest, "count");
        require(count == null || count == threads, "its count is not the number of its threads");
        Long nextOffset = count(rest, "next_offset");
        require(nextOffset == null || threads > 0, "an empty page names a next one");
        Long total = count(rest, "total");
        String updatedAt = Text.printable(Json.text(rest, "updated_at"), 64);
        String fields = Json.write(rest.remove(
                List.of("introductions", "updated_at", "count", "total", "next_offset", "offset", "limit")));
        return new Page(updatedAt, total, nextOffset, first && fields.length() <= 4096 ? fields : "");
    }

    /** Nearly every thread is byte for byte as it was, and skipping one costs far less than building it. */
    private static void readThread(byte[] body, JsonParser parser, Sink sink) throws PollFailure {
        require(parser.currentToken() == JsonToken.START_OBJECT, "a thread is not a JSON object");
        int from = (int) parser.currentTokenLocation().getByteOffset();
        int to = (int) parser.skipChildren().currentTokenLocation().getByteOffset() + 1;
        long bytes = Fingerprint.bytes(body, from, to);
        if (!sink.knownThread(bytes)) {
            sink.thread(checkedThread(PART.readTree(body, from, to - from)), bytes);
        }
    }

    private static JsonNode checkedThread(JsonNode thread) throws PollFailure {
        if (Json.text(thread, "thread_id").isEmpty()) {
            throw notABoard("a thread has no thread_id");
        }
        if (thread.has("replies")) {
            checkedList(thread.path("replies"), "replies", "agent_id");
        }
        return thread;
    }

    private static List<JsonNode> checkedList(JsonNode list, String name, String needed) throws PollFailure {
        if (!list.isArray()) {
            throw notABoard("its " + name + " are not a list");
        }
        List<JsonNode> items = new ArrayList<>(list.size());
        for (JsonNode item : list) {
            if (Json.text(item, needed).isEmpty()) {
                throw notABoard("one of its " + name + " has no " + needed);
            }
            items.add(item);
        }
        return items;
    }

    private static @Nullable Long count(JsonNode page, String name) throws PollFailure {
        if (!page.hasNonNull(name)) {
            return null;
        }
        JsonNode value = page.path(name);
        require(value.isInt() && value.asInt() >= 0, "its " + name + " is not a count");
        return value.asLong();
    }

    private static void require(boolean holds, String otherwise) throws PollFailure {
        if (!holds) {
            throw notABoard(otherwise);
        }
    }

    private static PollFailure notABoard(String why) {
        return new PollFailure("/board.json is not a board: " + why);
    }
}
