package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.CountingOutputStream;

/** What an agent gets back, as if from the board. Header names are in lower case. */
public record ProxyAnswer(int status, Map<String, List<String>> headers, Body body) {

    /** Writes itself piece by piece, so that it need never be in memory as a whole. */
    public interface Body {
        Body EMPTY = out -> {};

        static Body of(String text) {
            return out -> out.write(text.getBytes(UTF_8));
        }

        void writeTo(OutputStream out) throws IOException;
    }

    static ProxyAnswer json(Body body) {
        return new ProxyAnswer(200, Map.of("content-type", List.of("application/json")), body);
    }

    ProxyAnswer with(String name, Object value) {
        Map<String, List<String>> more = new HashMap<>(headers);
        more.put(name, List.of(value.toString()));
        return new ProxyAnswer(status, more, body);
    }

    /** Counting takes as much work as writing the body. */
    ProxyAnswer withLengthIfHead(ProxyRequest request) {
        if (!request.head()) {
            return this;
        }
        CountingOutputStream counter = new CountingOutputStream(OutputStream.nullOutputStream());
        Uncheck.accept(body::writeTo, counter);
        return with("content-length", counter.getByteCount());
    }

    /** A 304, if the caller already has this. */
    ProxyAnswer orNotModified(ProxyRequest request) {
        String etag = headers.getOrDefault("etag", List.of("")).get(0).replaceFirst("^W/", "");
        boolean known = status == 200
                && !etag.isEmpty()
                && Stream.of(request.header("if-none-match").split(",", -1))
                        .map(tag -> tag.strip().replaceFirst("^W/", ""))
                        .anyMatch(tag -> tag.equals(etag) || tag.equals("*"));
        return known ? new ProxyAnswer(304, headers, Body.EMPTY) : this;
    }
}
