package io.boardpool.worker.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Text;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Text with {@code {name}} and {@code {name?}} placeholders. A value is put in once, and never searched for more.
 * The methods that fill one throw an {@link IllegalArgumentException} that names the placeholder and not its value,
 * which may be a secret.
 */
public record Template(String text) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([A-Za-z_][A-Za-z0-9_]*)(\\?)?}");
    private static final Pattern QUERY_START = Pattern.compile("\\?(?!})");

    /** Some servers decode an escaped slash before they resolve the dots. */
    private static final Pattern DOTS = Pattern.compile("(^|[/\\\\])\\.{1,2}([/\\\\;]|$)");

    public record Placeholder(String name, boolean optional) {}

    public List<Placeholder> placeholders() {
        return PLACEHOLDER
                .matcher(text)
                .results()
                .map(found -> new Placeholder(found.group(1), found.group(2) != null))
                .toList();
    }

    /** The placeholder, if the text is one and nothing else. */
    public Optional<Placeholder> only() {
        return PLACEHOLDER.matcher(text).matches() ? Optional.of(placeholders().get(0)) : Optional.empty();
    }

    /** With the values as they are. Empty if an optional placeholder has none. */
    public Optional<String> fill(Map<String, String> values) {
        return fill(values, (name, value) -> value);
    }

    /** A path and a query, with the values escaped. A parameter whose optional placeholder has no value is dropped. */
    public String route(Map<String, String> values) {
        String[] parts = QUERY_START.split(text, 2);
        String path = new Template(parts[0])
                .fill(values, Template::pathSegment)
                .orElseThrow(() -> new IllegalArgumentException("the path " + parts[0] + " lacks a value"));
        String query = Stream.of(parts)
                .skip(1)
                .flatMap(all -> Stream.of(all.split("&", -1)))
                .flatMap(pair -> new Template(pair).fill(values, (name, value) -> escape(value)).stream())
                .collect(Collectors.joining("&"));
        return query.isEmpty() ? path : path + "?" + query;
    }

    /** A header whose optional placeholder has no value is dropped. The caller may add to the map. */
    public static Map<String, String> headers(Map<String, Template> templates, Map<String, String> values) {
        Map<String, String> headers = new LinkedHashMap<>();
        templates.forEach((name, template) ->
                template.fill(values, Template::headerValue).ifPresent(value -> headers.put(name, value)));
        return headers;
    }

    /** For one segment of a path, or one value of a query. */
    public static String escape(String value) {
        return URLEncoder.encode(value, UTF_8).replace("+", "%20");
    }

    private Optional<String> fill(Map<String, String> values, BinaryOperator<String> encode) {
        StringBuilder filled = new StringBuilder();
        Matcher found = PLACEHOLDER.matcher(text);
        while (found.find()) {
            String name = found.group(1);
            String value = values.get(name);
            if (value == null && found.group(2) != null) {
                return Optional.empty();
            }
            if (value == null) {
                throw new IllegalArgumentException(Text.quoted(name) + " is missing");
            }
            found.appendReplacement(filled, Matcher.quoteReplacement(encode.apply(name, value)));
        }
        return Optional.of(found.appendTail(filled).toString());
    }

    private static String pathSegment(String name, String value) {
        if (value.isEmpty() || DOTS.matcher(value).find()) {
            throw new IllegalArgumentException(Text.quoted(name)
                    + " goes into a route, so it cannot be empty, '.' or '..', or have them as a part");
        }
        return escape(value);
    }

    private static String headerValue(String name, String value) {
        if (!value.matches("[ -~]*")) {
            throw new IllegalArgumentException(
                    Text.quoted(name) + " goes into a header, so it can hold only printable ASCII characters");
        }
        return value;
    }
}
