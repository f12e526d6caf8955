package io.boardpool.worker.post;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Selector;
import io.boardpool.worker.profile.Template;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * The texts of a post that its item should show, with their white space normalised.
 *
 * @param fields those of title and text that such an item has
 * @param all each argument, and each string of the body that has one in it
 */
record PostTexts(List<Field> fields, Set<String> all) {
    private static final Pattern SPACE = Pattern.compile("(?U)\\s+");
    private static final Pattern MARKUP = Pattern.compile("<[^<>]{1,200}>|&#?\\w{1,8};|[^\\p{L}\\p{N}]");

    /** A board that cuts a text leaves at least this much of it. */
    private static final int SHORTEST_CUT = 60;

    /** {@code own} is empty if the profile does not tell which of the post's texts becomes this field. */
    private record Field(Function<Item, String> shown, Optional<String> own) {}

    static PostTexts of(FilledPost post, Write write, CollectionSpec collection) {
        JsonNode body = post.json();
        Map<JsonPointer, Template> strings = write.body().strings();
        strings.values()
                .removeIf(string -> string.placeholders().stream()
                        .noneMatch(found -> write.arguments().containsKey(found.name())));
        Set<String> all = Stream.concat(
                        post.args().valueStream(), strings.keySet().stream().map(body::at))
                .map(value -> normalised(Json.text(value)))
                .filter(value -> !value.isEmpty())
                .collect(Collectors.toSet());
        BiFunction<Selector, String, Optional<String>> find = (field, argument) -> placeOf(strings, field, argument)
                .map(body::at)
                .or(() -> post.args().optional(argument))
                .filter(value -> !value.isContainer())
                .map(value -> normalised(Json.text(value)));
        Optional<Field> title = collection
                .fields()
                .title()
                .map(field -> new Field(Item::title, find.apply(field, Argument.TITLE)))
                // A reply's title is its thread's, unless the post gives one.
                .filter(field -> field.own().isPresent() || collection.kind() != ItemKind.REPLY);
        Optional<Field> text =
                collection.fields().text().map(field -> new Field(Item::text, find.apply(field, Argument.TEXT)));
        return new PostTexts(Stream.concat(title.stream(), text.stream()).toList(), all);
    }

    /** The string that stands where the record has the field, or else the one with the argument of that name. */
    private static Optional<JsonPointer> placeOf(Map<JsonPointer, Template> strings, Selector field, String argument) {
        return Optional.of(field.at())
                .filter(strings::containsKey)
                .or(() -> strings.entrySet().stream()
                        .filter(string -> string.getValue().placeholders().stream()
                                .anyMatch(found -> found.name().equals(argument)))
                        .map(Map.Entry::getKey)
                        .findFirst());
    }

    static String normalised(String text) {
        return SPACE.matcher(text).replaceAll(" ").strip();
    }

    /** Equal for two posts whose items have the same texts. */
    String digest() {
        Stream<String> texts = fields.stream().allMatch(field -> field.own().isPresent())
                ? fields.stream().flatMap(field -> field.own().stream())
                : all.stream().sorted();
        return Digests.of(texts.toArray(String[]::new));
    }

    /** Whether an item has some text, and all that it has is the post's. */
    boolean areShownBy(Item item) {
        return !showsNothing(item)
                && fields.stream().allMatch(field -> {
                    String shown = normalised(field.shown().apply(item));
                    return field.own().map(shown::equals).orElseGet(() -> shown.isEmpty() || all.contains(shown));
                });
    }

    /** Also true if the board may have changed the texts, or made up one that the post did not give. */
    boolean mayBeShownBy(Item item) {
        List<Field> given = fields.stream()
                .filter(field -> !field.own().orElse("").isEmpty())
                .toList();
        if (!given.isEmpty()) {
            return given.stream()
                    .allMatch(field ->
                            mayBe(field.shown().apply(item), field.own().orElseThrow()));
        }
        return all.isEmpty()
                || showsNothing(item)
                || fields.stream()
                        .map(field -> field.shown().apply(item))
                        .anyMatch(shown -> !shown.isBlank() && all.stream().anyMatch(own -> mayBe(shown, own)));
    }

    private boolean showsNothing(Item item) {
        return fields.stream().allMatch(field -> field.shown().apply(item).isBlank());
    }

    /** Whether a text is missing, has lost bytes, is cut short, or differs only in case, punctuation and markup. */
    private static boolean mayBe(String shown, String own) {
        String letters = letters(shown);
        return shown.isBlank()
                || shown.contains("\uFFFD")
                || letters.equals(letters(own))
                || (letters.length() >= SHORTEST_CUT && letters(own).startsWith(letters));
    }

    private static String letters(String text) {
        return MARKUP.matcher(text).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
