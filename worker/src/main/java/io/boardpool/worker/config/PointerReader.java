package io.boardpool.worker.config;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.profile.Condition;
import io.boardpool.worker.profile.Selector;
import java.util.Optional;
import tools.jackson.core.JsonPointer;

/** Reads the parts of a profile that point into JSON. */
final class PointerReader {
    private PointerReader() {}

    static JsonPointer pointer(YamlValue value) {
        String text = value.text();
        String guess = "/"
                + text.replaceFirst("^[$#]?[./]?", "").replaceAll("[.\\[]", "/").replace("]", "");
        value.require(
                text.isEmpty() || text.startsWith("/"),
                value.key() + " is " + Text.quoted(text) + ", but a pointer starts with a slash. Try "
                        + Text.printable(guess, 80));
        return JsonPointer.compile(text);
    }

    static Selector selector(YamlValue value) {
        return value.isMapping()
                ? new Selector(pointer(value.withKeys("last_segment").get("last_segment", "/url")), true)
                : new Selector(pointer(value), false);
    }

    /** A pointer by itself stands for {@code {at: POINTER}}. */
    static Condition condition(YamlValue value) {
        return value.isScalar()
                ? new Condition(pointer(value), Optional.empty(), Optional.empty())
                : conditionIn(value.withKeys("at", "is", "not"));
    }

    /** From {@code at}, {@code is} and {@code not}, whatever keys are beside them. */
    static Condition conditionIn(YamlValue value) {
        return new Condition(
                pointer(value.get("at", "/state")),
                Optional.ofNullable(value.entries().get("is")).map(YamlValue::json),
                Optional.ofNullable(value.entries().get("not")).map(YamlValue::json));
    }
}
