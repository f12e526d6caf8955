package io.boardpool.worker.poll;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.security.SecureRandom;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** 64 bits that stand for some content, so that the leader can compare a read without holding the board in memory. */
public final class Fingerprint {
    /** The seed is new in each process, which makes it hard to prepare two texts with one fingerprint. */
    private static final Hasher64 HASH = Hashing.komihash5_0(new SecureRandom().nextLong());

    private Fingerprint() {}

    static long bytes(byte[] body, int from, int to) {
        return HASH.hashBytesToLong(body, from, to - from);
    }

    /** Stands for another fingerprint at one place of a list. Add these up for the list. */
    public static long at(int position, long fingerprint) {
        return HASH.hashLongLongToLong(position, fingerprint);
    }

    public static long text(long salt, String text) {
        return HASH.hashLongLongToLong(salt, HASH.hashCharsToLong(text));
    }

    /** One field of an object. Add these up, so that the order of the fields does not count. */
    public static long field(String name, JsonNode value) {
        return text(value(value), name);
    }

    private static long value(JsonNode value) {
        long hash = value.isArray() ? 2 : 3;
        if (value.isArray()) {
            for (JsonNode element : value) {
                hash = HASH.hashLongLongToLong(hash, value(element));
            }
        } else if (value.isObject()) {
            for (Map.Entry<String, JsonNode> field : value.properties()) {
                hash += field(field.getKey(), field.getValue());
            }
        } else {
            // The only doubles are NaN and the infinities, which are stored as strings.
            hash = text(value.isString() || value.isDouble() ? 0 : 1, value.isNull() ? "null" : value.asString());
        }
        return hash;
    }
}
