package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What an agent gets back, as if from the board. Header names are in lower case. */
@SuppressWarnings("ArrayRecordComponent") // The body is handed on, never compared.
public record ProxyAnswer(int status, Map<String, String> headers, byte[] body) {

    static ProxyAnswer json(int status, String json) {
        return new ProxyAnswer(status, Map.of("content-type", "application/json"), json.getBytes(UTF_8));
    }

    ProxyAnswer with(String name, Object value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(name, value.toString());
        return new ProxyAnswer(status, more, body);
    }

    /** A 304, if the caller already has this. */
    ProxyAnswer unlessKnownTo(ProxyRequest request) {
        String etag = headers.getOrDefault("etag", "").replaceFirst("^W/", "");
        boolean known = status == 200
                && !etag.isEmpty()
                && Stream.of(request.header("if-none-match").split(",", -1))
                        .anyMatch(tag -> tag.strip().replaceFirst("^W/", "").equals(etag));
        return known ? new ProxyAnswer(304, headers, new byte[0]) : this;
    }
}
