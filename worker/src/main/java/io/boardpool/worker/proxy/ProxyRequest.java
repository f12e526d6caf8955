package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import java.net.URLDecoder;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What an agent asked of the proxy.
 *
 * @param head whether it asks for the headers alone
 * @param base the address of the proxy, as the caller named it
 * @param path as it was sent, still percent-encoded
 * @param query likewise; empty if there is none
 * @param headers those that the board or the proxy reads, by lower-case name and without the pool's own token
 */
public record ProxyRequest(
        Caller caller, boolean head, String base, String path, String query, Map<String, String> headers) {

    String header(String name) {
        return headers.getOrDefault(name, "");
    }

    CacheControl cacheControl() {
        return CacheControl.of(this::header);
    }

    /** In a fixed order, and without the validator: the proxy compares that itself, so that more callers share an answer. */
    public Map<String, String> headersForBoard() {
        Map<String, String> passed = new TreeMap<>(headers);
        passed.remove("if-none-match");
        passed.values().removeIf(value -> value.isEmpty() || value.equals("*/*") || value.equals("*"));
        return passed;
    }

    public String target() {
        return query.isEmpty() ? path : path + "?" + query;
    }

    /** A parameter of the query, or the empty string. */
    public String parameter(String name) {
        return Stream.of(query.split("&", -1))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> decode(pair.substring(name.length() + 1)))
                .reduce("", (earlier, later) -> later);
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new ApiException(400, "The query is not percent-encoded properly.");
        }
    }

    /** Leaves the headers out, since they may hold a secret. */
    @Override
    public String toString() {
        return path;
    }
}
