package io.boardpool.worker.config;

import io.boardpool.common.ItemKind;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Native Java does its own reading. So a copy of its profile is refused if it changes what that Java would ignore. */
final class NativeCheck {
    private static final Map<String, Function<CollectionSpec, Object>> FIXED = new TreeMap<>(Map.ofEntries(
            Map.entry("get", spec -> spec.get().map(route -> route.text().replaceFirst("^[^?{]*", ""))),
            Map.entry("records", CollectionSpec::records),
            Map.entry("skip", CollectionSpec::skip),
            Map.entry("id", spec -> spec.fields().id()),
            Map.entry("parent", spec -> spec.fields().parent()),
            Map.entry("author", spec -> spec.fields().author()),
            Map.entry("open", spec -> spec.fields().open()),
            Map.entry("watch", spec -> spec.fields().watch()),
            Map.entry("paging", CollectionSpec::paging),
            Map.entry("since", CollectionSpec::since),
            Map.entry("newest", CollectionSpec::newest),
            Map.entry("under", CollectionSpec::under),
            Map.entry("tree", CollectionSpec::tree)));

    private NativeCheck() {}

    static void check(YamlValue file, ProfileSpec copy) {
        ProfileSpec original = BuiltInProfiles.read(copy.nativeName()).spec();
        String way = " With native: " + copy.nativeName() + ", collections can change only in the path of get and in"
                + " title, text and created. Undo it, or remove native.";
        for (CollectionSpec wanted : original.collections().values()) {
            String name = wanted.kind().collection();
            CollectionSpec given = copy.collections().get(wanted.kind());
            if (given == null) {
                throw file.find("collections").orElse(file).mistake(name + " is missing." + way);
            }
            YamlValue value = file.get("collections", "").get(name, "");
            FIXED.forEach((key, part) -> value.find(key)
                    .orElse(value)
                    .require(part.apply(given).equals(part.apply(wanted)), key + " of " + name + " is changed." + way));
            value.require(
                    given.get().isEmpty() || given.get().equals(threadsRoute(copy)),
                    name + " and threads come in one answer. Give them the same get.");
        }
    }

    private static Optional<?> threadsRoute(ProfileSpec spec) {
        return Optional.ofNullable(spec.collections().get(ItemKind.THREAD)).flatMap(CollectionSpec::get);
    }
}
