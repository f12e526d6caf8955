package io.boardpool.worker.config;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.CollectionSpec.RecordSpec;
import io.boardpool.worker.profile.CollectionSpec.Since;
import io.boardpool.worker.profile.CollectionSpec.Under;
import io.boardpool.worker.profile.Paging;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.TimeForm;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;

/** Reads a profile's {@code collections}. */
final class CollectionReader {
    static final List<String> KEYS = List.of(
            "get", "records", "skip", "id", "parent", "author", "title", "text", "created", "open", "watch", "paging",
            "since", "newest", "under", "when", "tree");

    private static final int MOST_NEWEST = 1_000_000;

    private CollectionReader() {}

    /** {@code names} are the placeholders that have a value on every request. */
    static Map<ItemKind, CollectionSpec> read(YamlValue profile, List<String> names) {
        Map<ItemKind, CollectionSpec> all = new EnumMap<>(ItemKind.class);
        profile.find("collections").ifPresent(collections -> {
            collections.withKeys(
                    Stream.of(ItemKind.values()).map(ItemKind::collection).toList());
            for (ItemKind kind : ItemKind.values()) {
                YamlValue value = collections.entries().get(kind.collection());
                if (value != null) {
                    all.put(kind, collection(kind, value.withKeys(KEYS), names, all.containsKey(ItemKind.THREAD)));
                }
            }
        });
        return all;
    }

    private static CollectionSpec collection(ItemKind kind, YamlValue value, List<String> names, boolean hasThreads) {
        Optional<YamlValue> under = value.find("under");
        under.ifPresent(given -> checkUnder(kind, value, given, hasThreads));
        if (under.isEmpty()) {
            value.get("get", "/api/" + kind.collection());
            refuse(value, "when", "when says when to fetch a thread's replies. Add under: {collection: threads}.");
            value.require(
                    kind != ItemKind.REPLY || value.find("parent").isPresent(),
                    "replies must name their thread. Add parent: POINTER, or under: {collection: threads}.");
        }
        if (value.find("since").isPresent()) {
            refuse(value, "newest", "since and newest exclude each other. Keep since, if the server has that filter.");
        }
        return new CollectionSpec(
                kind,
                besideOrUnder(value, "get").map(get -> route(get, names, under.isPresent())),
                besideOrUnder(value, "records")
                        .filter(records -> !records.text().equals("/"))
                        .map(PointerReader::pointer)
                        .orElse(JsonPointer.empty()),
                value.find("skip").map(PointerReader::condition),
                fields(value),
                value.find("paging").map(CollectionReader::paging).orElse(new Paging.None()),
                value.find("since").map(CollectionReader::since),
                value.find("newest").map(newest -> newest.number(1, MOST_NEWEST)),
                under.map(given -> new Under(besideOrUnder(value, "when").map(PointerReader::pointer))),
                besideOrUnder(value, "tree").map(PointerReader::pointer));
    }

    private static void checkUnder(ItemKind kind, YamlValue value, YamlValue under, boolean hasThreads) {
        under.require(kind == ItemKind.REPLY, "Only replies can be under another collection. Remove under.");
        YamlValue above = under.isMapping()
                ? under.withKeys("collection", "when", "records", "get", "tree").get("collection", "threads")
                : under;
        above.oneOf(List.of(ItemKind.THREAD.collection()));
        under.require(hasThreads, "replies are under threads, which the profile does not have. Add that collection.");
        for (String key : List.of("since", "newest")) {
            refuse(
                    value,
                    key,
                    key + " has no effect beside under: a thread's replies are always read whole. Remove it.");
        }
        if (besideOrUnder(value, "get").isEmpty()) {
            under.require(
                    besideOrUnder(value, "records").isPresent(),
                    "under needs records, which points to the replies inside a thread, or a get with {parent}.");
            under.require(
                    besideOrUnder(value, "when").isEmpty(),
                    "when says when to fetch a thread's replies. Add a get with {parent}, or remove when.");
            refuse(
                    value,
                    "paging",
                    "Replies inside a thread have no pages. Add a get with {parent}, or remove paging.");
        }
    }

    private static Optional<YamlValue> besideOrUnder(YamlValue value, String key) {
        Optional<YamlValue> inside =
                value.find("under").filter(YamlValue::isMapping).flatMap(under -> under.find(key));
        if (inside.isPresent()) {
            refuse(value, key, key + " is given both inside under and beside it. Keep only one.");
        }
        return inside.or(() -> value.find(key));
    }

    private static Template route(YamlValue get, List<String> names, boolean under) {
        boolean hasParent = TemplateReader.has(new Template(get.text()), "parent");
        get.require(under || !hasParent, "{parent} has a value only in replies with under: {collection: threads}.");
        get.require(!under || hasParent, "With under, get is fetched for each thread. Put {parent} where its id goes.");
        return TemplateReader.route(
                get, text -> TemplateReader.with(text, under ? TemplateReader.plus(names, "parent") : names));
    }

    private static RecordSpec fields(YamlValue value) {
        return new RecordSpec(
                PointerReader.selector(value.get("id", "/id")),
                value.find("parent").map(PointerReader::selector),
                value.find("author").map(PointerReader::selector),
                value.find("title").map(PointerReader::selector),
                value.find("text").map(PointerReader::selector),
                value.find("created").map(PointerReader::selector),
                value.find("open").map(PointerReader::condition),
                value.itemsOf("watch").stream()
                        .map(watched ->
                                watched.text().equals("all") ? JsonPointer.empty() : PointerReader.pointer(watched))
                        .toList());
    }

    private static Paging paging(YamlValue value) {
        if (!value.isMapping()) {
            value.require(
                    value.text().equals("link"),
                    "paging is " + Text.quoted(value.text()) + ". Use link, or {param: NAME, from: page}, where from"
                            + " can also be offset, a pointer or {last: POINTER}.");
            return new Paging.Link();
        }
        String param = parameter(value.withKeys("param", "from").get("param", "page"));
        YamlValue from = value.get("from", "page");
        if (from.isMapping()) {
            return new Paging.LastValue(
                    param, PointerReader.pointer(from.withKeys("last").get("last", "/id")));
        }
        from.require(
                from.text().matches("page|offset|/.*"),
                "from is " + Text.quoted(from.text())
                        + ". Use page, offset, a pointer such as /next_cursor, or {last: POINTER}.");
        return switch (from.text()) {
            case "page" -> new Paging.PageNumber(param);
            case "offset" -> new Paging.Offset(param);
            default -> new Paging.NextValue(param, PointerReader.pointer(from));
        };
    }

    private static Since since(YamlValue value) {
        value.require(value.isMapping(), "Write since as {param: since, at: /updated_at}.");
        value.withKeys("param", "at", "prefix", "as");
        return new Since(
                parameter(value.get("param", "since")),
                PointerReader.pointer(value.get("at", "/updated_at")),
                value.find("prefix").map(YamlValue::text).orElse(""),
                value.find("as").map(form -> form.oneOf(TimeForm.values())));
    }

    private static String parameter(YamlValue value) {
        value.require(
                value.text().matches("[!-~&&[^&=?#]]+"),
                "param is " + Text.quoted(value.text()) + ". Give only the name of the query parameter.");
        return value.text();
    }

    private static void refuse(YamlValue value, String key, String advice) {
        value.find(key).ifPresent(found -> found.refuse(advice));
    }
}
