package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.Refusal;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What an agent asked of "the board".
 *
 * @param path as it was sent, still percent-encoded
 * @param query likewise; empty if there is none
 * @param headers by lower-case name, without the pool's own token
 */
public record ProxyRequest(Caller caller, String path, String query, Map<String, String> headers) {

    String header(String name) {
        return headers.getOrDefault(name, "");
    }

    String target() {
        return query.isEmpty() ? path : path + "?" + query;
    }

    /** A parameter of the query, or the empty string. */
    String parameter(String name) {
        return Stream.of(query.split("&", -1))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> decode(pair.substring(name.length() + 1)))
                .reduce("", (earlier, later) -> later);
    }

    private static String decode(String text) {
        try {
            return java.net.URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new Refusal(400, "The query is not percent-encoded properly.");
        }
    }

    /** Leaves the headers out, since they may hold a secret. */
    @Override
    public String toString() {
        return path;
    }
}
