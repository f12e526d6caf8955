package io.boardpool.worker.config;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.profile.Template;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the parts of a profile that have placeholders. */
final class TemplateReader {
    static final String NAME = "[A-Za-z_][A-Za-z0-9_]{0,63}";

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{" + NAME + "\\??}");
    private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)/(\\.|%2e){1,2}([/;]|$)");

    /** These belong to the connection, or decide where a request goes and where it ends. */
    private static final Set<String> OWN_HEADERS = Set.of(
            "host",
            "connection",
            "keep-alive",
            "proxy-authenticate",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade",
            "content-length",
            "accept-encoding");

    private TemplateReader() {}

    /** For a write, where any name but {@code secret} may be an argument. */
    static Template withArguments(YamlValue value) {
        Template template = new Template(value.text());
        value.require(
                !has(template, "secret"), "{secret} can stand only in auth. Move the header that needs it there.");
        return template;
    }

    /** For where there are no arguments, so that every placeholder must be one of these. */
    static Template with(YamlValue value, Collection<String> known) {
        Template template = known.contains("secret") ? new Template(value.text()) : withArguments(value);
        for (Template.Placeholder used : template.placeholders()) {
            if (!known.contains(used.name())) {
                throw value.mistake("{" + used.name() + "} has no value in " + value.key()
                        + ", unless you add it to vars. " + Spelling.advice(used.name(), known));
            }
        }
        return template;
    }

    static boolean has(Template template, String name) {
        return template.placeholders().stream().anyMatch(used -> used.name().equals(name));
    }

    static Template route(YamlValue value, Function<YamlValue, Template> read) {
        Template route = read.apply(value);
        String text = route.text();
        String fixed = PLACEHOLDER.matcher(text).replaceAll("x");
        String is = value.key() + " is " + Text.quoted(text);
        value.require(
                !text.matches("(?is)([a-z]+:)?//.*"),
                value.key() + " names a host. Give only the path, from its first slash: the board's URL has the host.");
        value.require(text.startsWith("/"), is + ". Start a route with a slash.");
        value.require(!fixed.contains("#"), is + ". Remove the # and what follows it, which no server gets.");
        value.require(
                !DOT_SEGMENT.matcher(fixed.split("\\?", 2)[0]).find(), is + ". Write the path without '.' and '..'.");
        value.require(
                !fixed.split("\\?", 2)[0].matches("(?s).*[{}].*"),
                is + ". Write a placeholder as {name}, with letters, digits and underscores.");
        value.require(
                fixed.codePoints().noneMatch(point -> point == '\\' || Character.isISOControl(point)),
                is + ". Write it on one line, without backslashes.");
        value.require(
                !text.split("\\?(?!})", 2)[0].contains("?}"),
                is + ", but a part of a path cannot be left out. Remove the ? from its placeholder.");
        return route;
    }

    /** The headers under one key of the owner. */
    static Map<String, Template> headers(YamlValue owner, String key, Function<YamlValue, Template> read) {
        Set<String> seen = new HashSet<>();
        return owner.mapEntriesOf(key, header -> {
            String name = Text.quoted(header.key());
            String lower = header.key().toLowerCase(Locale.ROOT);
            header.require(
                    lower.matches("[a-z0-9!#$%&'*+.^_`|~-]+"),
                    name + " cannot be the name of a header. Use letters, digits and dashes.");
            header.require(!OWN_HEADERS.contains(lower), "The pool sets the header " + name + " itself. Remove it.");
            header.require(seen.add(lower), "The header " + name + " is repeated in another case. Keep only one.");
            header.require(
                    header.text().matches("[ -~]*"),
                    "The header " + name + " must be one line of printable ASCII characters.");
            return read.apply(header);
        });
    }

    static List<String> plus(List<String> names, String more) {
        return Stream.concat(names.stream(), Stream.of(more)).toList();
    }
}
