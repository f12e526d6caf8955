package io.boardpool.worker.board;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** The answer to a proxied request keeps the encoding that its caller asked for, yet the pool must see a refusal in it. */
final class EncodedBody {
    /** More than any refusal needs. */
    private static final int MOST_DECODED = 128 * 1024;

    private EncodedBody() {}

    /** The start of a gzipped body, decoded, and any other body as it is. */
    static byte[] readable(@Nullable String contentEncoding, byte[] body) {
        if (!"gzip".equalsIgnoreCase(contentEncoding)) {
            return body;
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(body))) {
            return in.readNBytes(MOST_DECODED);
        } catch (IOException notGzip) {
            return body;
        }
    }
}
