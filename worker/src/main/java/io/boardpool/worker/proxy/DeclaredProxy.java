package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.post.Argument;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.profile.Section;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.JsonToken;

/** What a profile's file tells the proxy: where a credential goes, and which requests are its writes. */
final class DeclaredProxy implements ProxyProfile {
    private final Credentials credentials;
    private final List<WriteRoute> writes;
    private final boolean crawled;

    private final List<Section> sections;

    DeclaredProxy(BoardProfile board) {
        ProfileSpec spec = board.spec();
        sections = board.sections();
        credentials = new Credentials(spec.auth());
        writes = spec.writes().values().stream().map(WriteRoute::of).toList();
        crawled = !spec.collections().isEmpty();
    }

    @Override
    public Credentials credentials() {
        return credentials;
    }

    /** robots.txt is for crawlers, and many APIs disallow everything to them. A client that signs its calls is none. */
    @Override
    public boolean ignoresRobots(ProxyRequest read) {
        return !crawled || credentials.areIn(read.headers());
    }

    /** Of several on one route, those whose fields the request has. If it has the fields of none, it may be any. */
    @Override
    public List<String> writesOf(ProxyRequest request, byte[] body) {
        List<WriteRoute> onRoute =
                writes.stream().filter(write -> write.matches(request)).toList();
        Set<String> fields = onRoute.size() > 1 ? knownFields(request, body, onRoute) : Set.of();
        List<WriteRoute> complete = onRoute.stream()
                .filter(write -> fields.containsAll(write.fields()))
                .toList();
        return (complete.isEmpty() ? onRoute : complete)
                .stream().map(WriteRoute::name).toList();
    }

    @Override
    public String repliesTo(ProxyRequest request, byte[] body, List<String> names) {
        return writes.stream()
                .filter(write -> write.isReply() && names.contains(write.name()))
                .map(write -> threadOf(write, request, body))
                .findFirst()
                .orElse("");
    }

    /** A thread that is in none of the sections is told apart by the other values in its path. */
    private String threadOf(WriteRoute write, ProxyRequest request, byte[] body) {
        Map<String, String> values = write.valuesIn(request);
        String thread =
                Optional.ofNullable(values.remove(Argument.PARENT)).orElseGet(() -> valueIn(body, write.parentField()));
        return sections.stream()
                .filter(section -> section.vars().entrySet().stream()
                        .allMatch(own -> values.getOrDefault(own.getKey(), own.getValue())
                                .equalsIgnoreCase(own.getValue())))
                .findFirst()
                .orElseGet(() -> new Section(values.toString(), Map.of()))
                .idOf(thread);
    }

    /** Reads one value at the top of a body, without keeping the rest. */
    private static String valueIn(byte[] body, String field) {
        try {
            return Json.text(Json.MAPPER
                    .reader()
                    .at(JsonPointer.empty().appendProperty(field))
                    .readTree(body));
        } catch (JacksonException notJson) {
            return "";
        }
    }

    /** The fields of these writes that the request has. A body that is no JSON object may have them all. */
    private static Set<String> knownFields(ProxyRequest request, byte[] body, List<WriteRoute> writes) {
        Set<String> all = new HashSet<>();
        writes.forEach(write -> all.addAll(write.fields()));
        Set<String> missing = new HashSet<>(all);
        Stream.of(request.query().split("&", -1))
                .forEach(pair -> missing.remove(ProxyPaths.decode(pair.split("=", 2)[0])));
        try (JsonParser parser = Json.MAPPER.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return all;
            }
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                missing.remove(name);
                parser.nextToken();
                parser.skipChildren();
            }
        } catch (JacksonException notJson) {
            return all;
        }
        all.removeAll(missing);
        return all;
    }
}
