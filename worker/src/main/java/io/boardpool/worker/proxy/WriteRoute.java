package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.post.Argument;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.WriteSpec;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Recognises a write of the profile in a caller's request. Any value may stand for a placeholder, since a board's
 * cooldown does not depend on the section.
 *
 * @param fields the names at the top of its body and in its query that it cannot do without
 * @param inPath the names of the placeholders in its path, one for each group of {@code path}
 * @param parentField the name at the top of its body that has its thread, or empty
 */
record WriteRoute(
        String name,
        String verb,
        Pattern path,
        Set<String> fields,
        boolean isReply,
        List<String> inPath,
        String parentField) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\w+\\??}");

    static WriteRoute of(WriteSpec write) {
        String[] route = write.route().text().split("\\?(?!})", 2);
        String asBytes = new String(route[0].getBytes(UTF_8), ISO_8859_1);
        String path = Stream.of(PLACEHOLDER.split(normalised(asBytes, false), -1))
                .map(Pattern::quote)
                .collect(Collectors.joining("([^/]+)"));
        Stream<String> inBody = write.body().stream()
                .flatMap(JsonNode::propertyStream)
                .filter(field -> isRequired(field.getValue().toString()))
                .map(Map.Entry::getKey);
        Stream<String> inQuery = Stream.of(route)
                .skip(1)
                .flatMap(query -> Stream.of(query.split("&", -1)))
                .filter(WriteRoute::isRequired)
                .map(pair -> pair.split("=", 2)[0]);
        Set<String> fields = Stream.concat(inBody, inQuery).collect(Collectors.toSet());
        List<String> inPath = new Template(route[0])
                .placeholders().stream().map(Template.Placeholder::name).toList();
        String parentField = write.body().stream()
                .flatMap(JsonNode::propertyStream)
                .filter(field -> field.getValue().stringValue("").equals("{" + Argument.PARENT + "}"))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("");
        return new WriteRoute(
                write.name(), write.verb(), Pattern.compile(path), fields, write.isReply(), inPath, parentField);
    }

    /** What a request that {@link #matches} has for each placeholder of the path, in lower case. */
    Map<String, String> valuesIn(ProxyRequest request) {
        Map<String, String> values = new TreeMap<>();
        Matcher found = path.matcher(normalised(request.path(), false));
        for (int i = 0; found.matches() && i < inPath.size(); i++) {
            values.put(inPath.get(i), found.group(i + 1));
        }
        return values;
    }

    boolean matches(ProxyRequest request) {
        return request.verbs().contains(verb)
                && Stream.of(normalised(request.path(), false), normalised(request.path(), true))
                        .anyMatch(path.asMatchPredicate());
    }

    /** Without what servers ignore when they choose a route: case, escapes, extra slashes, parameters and ".json". */
    private static String normalised(String path, boolean decodeSlashes) {
        return ProxyPaths.decode(decodeSlashes ? path : path.replaceAll("(?i)%2f", "%252f"))
                .toLowerCase(Locale.ROOT)
                .replaceAll(";[^/]*", "")
                .replaceAll("/+", "/")
                .replaceFirst("(\\.json)?/?$", "");
    }

    private static boolean isRequired(String template) {
        return new Template(template).placeholders().stream().noneMatch(Template.Placeholder::optional);
    }
}
