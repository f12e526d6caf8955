package io.boardpool.worker.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;

/** The body of a write, which OkHttp will not send a second time. */
public final class OneShotBody extends RequestBody {
    private final @Nullable MediaType type;
    private final byte[] bytes;

    /** With an empty {@code type}, a {@code Content-Type} among the request's headers goes out as it is. */
    public OneShotBody(String type, byte[] bytes) {
        this.type = MediaType.parse(type);
        this.bytes = bytes;
    }

    public static OneShotBody json(String json) {
        return new OneShotBody("application/json", json.getBytes(UTF_8));
    }

    String text() {
        return new String(bytes, UTF_8);
    }

    @Override
    public @Nullable MediaType contentType() {
        return type;
    }

    @Override
    public long contentLength() {
        return bytes.length;
    }

    @Override
    public boolean isOneShot() {
        return true;
    }

    @Override
    public void writeTo(BufferedSink sink) throws IOException {
        sink.write(bytes);
    }
}
