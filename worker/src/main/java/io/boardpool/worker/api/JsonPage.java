package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.worker.service.PageSink;
import io.javalin.http.Context;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** An answer with an array that ends at the caller's limit, at a size, or when the worker is short of memory. */
final class JsonPage<T> implements PageSink<T> {
    private static final int MOST_BYTES = 1 << 20;

    private final Context context;
    private final int limit;
    private final Function<T, byte[]> toJson;
    private final List<byte[]> entries = new ArrayList<>();
    private int bytes;

    JsonPage(Context context, Function<T, byte[]> toJson) {
        this.context = context;
        this.limit = Requests.limit(context);
        this.toJson = toJson;
    }

    static JsonPage<Item> ofItems(Context context) {
        return new JsonPage<>(context, item -> Json.write(JsonCodec.json(item)).getBytes(UTF_8));
    }

    @Override
    public boolean offer(T entry) {
        if (isFull()) {
            return false;
        }
        byte[] json = toJson.apply(entry);
        RequestLimits.Usage usage = RequestLimits.usageOf(context);
        if (entries.isEmpty()) {
            usage.hold(json.length);
        } else if (bytes + json.length > MOST_BYTES || !usage.tryHoldMore(json.length)) {
            return false;
        }
        entries.add(json);
        bytes += json.length;
        return true;
    }

    @Override
    public boolean isFull() {
        return entries.size() == limit;
    }

    /** Sends the entries as the array {@code name}, followed by the other fields, of which there is at least one. */
    void send(String name, ObjectNode others) {
        byte[] start = ("{\"" + name + "\":[").getBytes(UTF_8);
        byte[] end = ("]," + Json.write(others).substring(1)).getBytes(UTF_8);
        int commas = Math.max(entries.size() - 1, 0);
        ByteBuffer body =
                ByteBuffer.allocate(start.length + bytes + commas + end.length).put(start);
        for (int i = 0; i < entries.size(); i++) {
            (i == 0 ? body : body.put((byte) ',')).put(entries.get(i));
        }
        context.contentType("application/json").result(body.put(end).array());
    }
}
