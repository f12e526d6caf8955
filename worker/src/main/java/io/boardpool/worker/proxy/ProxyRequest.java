package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Priority;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an agent asked of the proxy.
 *
 * @param verb the HTTP method
 * @param base the address of the proxy, as the caller named it
 * @param path as it was sent, still percent-encoded; empty for the board's URL itself
 * @param query likewise; empty if there is none
 * @param headers those that the board or the proxy reads, by lower-case name and without the pool's own token
 */
public record ProxyRequest(
        Caller caller, String verb, String base, String path, String query, Map<String, String> headers) {

    /** The one header that is for the proxy alone. */
    public static final String PRIORITY = "x-pool-priority";

    private static final List<String> METHOD_OVERRIDES =
            List.of("x-http-method-override", "x-http-method", "x-method-override");
    private static final Pattern TAKES_GZIP = Pattern.compile("(?i)(^|,)\\s*gzip\\s*(,|$|;\\s*q=(1|0\\.0*[1-9]))");

    public boolean isRead() {
        return verb.equals("GET") || head();
    }

    public boolean head() {
        return verb.equals("HEAD");
    }

    /** Its method, and those that it asks the board to take it for. */
    Set<String> verbs() {
        return Stream.concat(Stream.of(verb), METHOD_OVERRIDES.stream().map(this::header))
                .filter(name -> !name.isEmpty())
                .map(name -> name.toUpperCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    /** The empty string if there is none. */
    public String header(String name) {
        return headers.getOrDefault(name, "");
    }

    Priority priority() {
        try {
            return JsonCodec.priority(header(PRIORITY));
        } catch (IllegalArgumentException e) {
            throw new ApiException(400, "X-Pool-Priority is " + e.getMessage());
        }
    }

    CacheControl cacheControl() {
        return CacheControl.of(this::header);
    }

    /** In a fixed order, and without the validator: the proxy compares that itself, so that more callers share an answer. */
    public Map<String, String> headersWithoutValidator() {
        Map<String, String> passed = headersForBoard();
        passed.remove("if-none-match");
        passed.values().removeIf(value -> value.isEmpty() || value.equals("*/*") || value.equals("*"));
        return passed;
    }

    /** In a fixed order. Of several encodings only gzip is asked for, because the pool must be able to read a refusal. */
    Map<String, String> verbatimHeaders() {
        Map<String, String> passed = headersForBoard();
        passed.computeIfPresent(
                "accept-encoding",
                (name, offered) -> TAKES_GZIP.matcher(offered).find() ? "gzip" : offered);
        return passed;
    }

    private Map<String, String> headersForBoard() {
        Map<String, String> passed = new TreeMap<>(headers);
        passed.remove(PRIORITY);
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
