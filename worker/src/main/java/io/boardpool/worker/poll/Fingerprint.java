package io.boardpool.worker.poll;

import io.boardpool.common.internal.Timestamps;
import java.nio.ByteBuffer;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * 64 bits that stand for an item's content, so that the leader can compare a read without holding the board.
 * The order of fields and the spelling of a time do not count.
 */
final class Fingerprint {
    /** New in each process, which makes it hard to prepare two texts with one fingerprint. It is never stored. */
    private static final long SEED = new java.security.SecureRandom().nextLong();

    private static final long ODD = 0x9E3779B97F4A7C15L;

    private Fingerprint() {}

    /** Leaves out one field of the item itself, such as a reply's id. */
    static long of(JsonNode item, String without) {
        long sum = SEED;
        for (Map.Entry<String, JsonNode> field : item.properties()) {
            String name = field.getKey();
            if (name.equals("created_at") && field.getValue().isString()) {
                sum += mix(text(1, Timestamps.plain(field.getValue().asString())));
            } else if (!name.equals(without)) {
                sum += mix(text(2, name) * 31 + value(field.getValue()));
            }
        }
        return sum;
    }

    /** For a stretch of a body exactly as it came. */
    static long bytes(byte[] body, int from, int to) {
        ByteBuffer buffer = ByteBuffer.wrap(body);
        long hash = SEED;
        int i = from;
        for (; i + 8 <= to; i += 8) {
            hash = mix(hash ^ buffer.getLong(i));
        }
        for (; i < to; i++) {
            hash = mix(hash ^ body[i]);
        }
        return mix(hash + to - from);
    }

    static long text(long salt, String text) {
        long hash = SEED + salt;
        int length = text.length();
        int i = 0;
        for (; i + 4 <= length; i += 4) {
            long four = text.charAt(i)
                    | (long) text.charAt(i + 1) << 16
                    | (long) text.charAt(i + 2) << 32
                    | (long) text.charAt(i + 3) << 48;
            hash = mix(hash ^ four);
        }
        for (; i < length; i++) {
            hash = mix(hash ^ text.charAt(i));
        }
        return mix(hash + length);
    }

    private static long value(JsonNode value) {
        long hash = value.isArray() ? 3 : 4;
        if (value.isArray()) {
            for (JsonNode element : value) {
                hash = mix(hash * 31 + value(element));
            }
        } else if (value.isObject()) {
            for (Map.Entry<String, JsonNode> field : value.properties()) {
                hash += mix(text(2, field.getKey()) * 31 + value(field.getValue()));
            }
        } else {
            // The only doubles are NaN and the infinities, which are stored as strings.
            hash = text(value.isString() || value.isDouble() ? 5 : 6, value.isNull() ? "null" : value.asString());
        }
        return hash;
    }

    /** Takes both halves of the product: in the lower alone, a flipped top bit does the same under any seed. */
    private static long mix(long value) {
        return (value * ODD) ^ Math.multiplyHigh(value, ODD);
    }
}
