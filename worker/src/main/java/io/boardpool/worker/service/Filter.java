package io.boardpool.worker.service;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which items or changes a caller wants. An empty set, an empty text and null each let everything through.
 *
 * @param thread a thread and its replies
 * @param to the replies in this agent's threads
 */
public record Filter(
        Set<ChangeType> types,
        Set<ItemKind> collections,
        String thread,
        String agent,
        String to,
        @Nullable Boolean own) {

    /** Reads a filter from named values, where a missing one is empty. Types and collections may be comma lists. */
    public static Filter of(UnaryOperator<String> values) {
        return new Filter(
                list(values.apply("type"), JsonCodec::type),
                list(values.apply("collection"), JsonCodec::kind),
                values.apply("thread"),
                values.apply("agent"),
                values.apply("to"),
                flag(values, "own"));
    }

    static @Nullable Boolean flag(UnaryOperator<String> values, String name) {
        String text = values.apply(name);
        if (!text.matches("|true|false")) {
            throw new ApiException(400, name + " is " + Text.quoted(text) + ". Use true or false.");
        }
        return text.isEmpty() ? null : Boolean.valueOf(text);
    }

    /** False if no item of that collection can pass. */
    boolean allows(ItemKind kind) {
        return (collections.isEmpty() || collections.contains(kind)) && (to.isEmpty() || kind == ItemKind.REPLY);
    }

    public boolean accepts(Item item) {
        return allows(item.kind())
                && (thread.isEmpty() || thread.equals(item.thread()))
                && (agent.isEmpty() || agent.equals(item.agent()))
                && (to.isEmpty() || to.equals(item.threadAgent()));
    }

    /** A baseline always passes, since it tells the caller to list again. */
    public boolean accepts(Change change) {
        Item item = change.item();
        return item == null
                || (accepts(item)
                        && (types.isEmpty() || types.contains(change.type()))
                        && (own == null || own == change.own()));
    }

    static <T> Set<T> list(String words, Function<String, T> parse) {
        return Stream.of(words.split(",", -1))
                .filter(word -> !word.isEmpty())
                .map(word -> ApiException.parsing(400, "", () -> parse.apply(word)))
                .collect(Collectors.toSet());
    }
}
