package io.boardpool.worker.config;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.WriteSpec;
import java.util.List;
import java.util.Map;

/**
 * A checked profile.
 *
 * @param defaults those of the spec, with their lines. Their values are checked as flags, by whoever applies them
 */
public record ProfileFile(ProfileSpec spec, Map<String, YamlValue> defaults) {
    static final List<String> KEYS = List.of(
            "profile", "vars", "headers", "auth", "limits", "answers", "defaults", "native", "collections", "writes");

    /** Only pace and size. A profile may come from a stranger, so it names no URL, file or account. */
    static final List<String> DEFAULTS = List.of(
            "get_limit",
            "post_limit",
            "window",
            "history",
            "probe",
            "probe_interval",
            "read_gap",
            "read_interval",
            "backoff_base",
            "backoff_cap",
            "max_attempts",
            "request_timeout",
            "max_wait",
            "max_waiting",
            "max_waiting_per_agent",
            "max_body");

    private static final int MOST_VARS = 100;
    private static final List<String> RESERVED = List.of("account", "secret", "key", "parent");

    /** {@code name} is the file's, for messages. */
    public static ProfileFile parse(String name, String text) {
        YamlValue file = YamlParser.parse(name, "the profile", text);
        ProfileFile profile = read(name, file);
        if (!profile.spec().nativeName().isEmpty()) {
            NativeCheck.check(file, profile.spec());
        }
        return profile;
    }

    static ProfileFile read(String name, YamlValue whole) {
        YamlValue file = whole.withoutExtensions();
        file.require(file.find("boards").isEmpty(), "This is a configuration, not a profile. Give it as --config.");
        file.find("profile")
                .ifPresent(format -> format.require(
                        format.text().equals("1"),
                        "profile is " + Text.quoted(format.text()) + ", but this version reads format 1. Use 1."));
        file.withKeys(KEYS).get("profile", "1");
        file.find("vars")
                .ifPresent(
                        vars -> vars.require(vars.items().size() <= MOST_VARS, "Use at most " + MOST_VARS + " vars."));
        List<String> vars =
                file.itemsOf("vars").stream().map(ProfileFile::var).distinct().toList();
        List<String> names = TemplateReader.plus(vars, "account");
        Map<String, Template> headers =
                TemplateReader.headers(file, "headers", header -> TemplateReader.with(header, names));
        Map<ItemKind, CollectionSpec> collections = CollectionReader.read(file, names);
        Map<String, WriteSpec> writes =
                file.mapEntriesOf("writes", write -> WriteReader.write(write, collections.keySet()));
        file.find("defaults").ifPresent(defaults -> defaults.withKeys(DEFAULTS));
        ProfileSpec spec = new ProfileSpec(
                name,
                vars,
                headers,
                TemplateReader.headers(
                        file, "auth", header -> TemplateReader.with(header, TemplateReader.plus(names, "secret"))),
                LimitReader.read(file, writes.keySet()),
                WriteReader.answers(file),
                file.mapEntriesOf("defaults", YamlValue::text),
                file.find("native")
                        .map(given -> given.oneOf(List.of(BuiltInProfiles.DEFAULT)))
                        .orElse(""),
                collections,
                writes);
        return new ProfileFile(spec, file.entriesOf("defaults"));
    }

    private static String var(YamlValue value) {
        value.require(
                !value.isMapping(), "vars lists only names, as in [owner, repo]. The operator gives their values.");
        String name = value.text();
        value.require(
                name.matches(TemplateReader.NAME),
                Text.quoted(name)
                        + " cannot name a var. Use letters, digits and underscores, in a list: [owner, repo].");
        value.require(!RESERVED.contains(name), "The pool fills {" + name + "} itself. Give the var another name.");
        return name;
    }
}
