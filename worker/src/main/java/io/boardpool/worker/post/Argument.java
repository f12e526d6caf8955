package io.boardpool.worker.post;

import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.Template.Placeholder;
import io.boardpool.worker.profile.WriteSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.node.MissingNode;

/**
 * A placeholder of a write that its caller fills.
 *
 * @param scalar whether it becomes part of a text somewhere, and so cannot be a list or an object
 */
public record Argument(String name, boolean required, boolean scalar) {
    public static final String PARENT = "parent";
    public static final String TITLE = "title";
    public static final String TEXT = "text";

    private static final Set<String> FILLED_BY_THE_POOL = Set.of("account", "key", "secret");

    /** By name, in the order of route, body and headers. */
    static Map<String, Argument> of(WriteSpec spec, List<String> vars) {
        Map<String, Argument> all = new LinkedHashMap<>();
        add(all, spec.route(), true);
        new BodyTemplate(spec.body().orElse(MissingNode.getInstance()))
                .strings()
                .values()
                .forEach(string -> add(all, string, string.only().isEmpty()));
        spec.headers().values().forEach(header -> add(all, header, true));
        all.keySet().removeIf(name -> vars.contains(name) || FILLED_BY_THE_POOL.contains(name));
        return all;
    }

    /** Whether its value is an id, which on a board with sections is {@code SECTION:ID}. */
    public boolean isId() {
        return name.equals(PARENT) || name.equals("id");
    }

    private static void add(Map<String, Argument> all, Template template, boolean scalar) {
        for (Placeholder found : template.placeholders()) {
            all.merge(
                    found.name(),
                    new Argument(found.name(), !found.optional(), scalar),
                    (a, b) -> new Argument(a.name, a.required || b.required, a.scalar || b.scalar));
        }
    }
}
