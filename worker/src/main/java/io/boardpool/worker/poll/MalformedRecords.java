package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The malformed records of one scan, and the stored items that it did not find but that must stay because of them.
 *
 * <p>A record that cannot be identified may be a stored item. If it has a time, the items of that time are kept. If not,
 * those are kept that went missing in the read in which it appeared, so that a record that is always there holds back no
 * later removal.
 */
public final class MalformedRecords {
    private static final int MOST_NAMED = 8;
    private static final int MOST_GROUPS_IN_A_LIST = 20;
    private static final int MOST_STORED = 100;
    private static final int MOST_KEPT_STORED = 1000;

    /** Stored instead of too many kept items. It matches none, so that the next read keeps all of them again. */
    private static final String MANY = "*";

    /** The threads, the introductions, or the replies of one thread. */
    private record ItemList(ItemKind kind, String thread) {}

    /** Records that look the same. */
    private record Group(String label, String agent, String createdAt) {}

    private final List<UnstoredRecords> before;
    private final Set<String> named = new LinkedHashSet<>();
    private final Map<ItemList, Map<Group, Long>> groups = new LinkedHashMap<>();
    private final Set<ItemList> unreadableLists = new LinkedHashSet<>();
    private final List<UnstoredRecords> unstored = new ArrayList<>();
    private long count;
    private int keptStored;

    /** {@code before} is what the last complete read stored. */
    MalformedRecords(List<UnstoredRecords> before) {
        this.before = before;
    }

    /** For records that are only looked at, and reach no diff. */
    public static MalformedRecords unreported() {
        return new MalformedRecords(List.of());
    }

    public static String quoted(String id) {
        return "'" + Text.printable(id, 128) + "'";
    }

    public long count() {
        return count;
    }

    /** For the warning only. */
    public void warn(String what) {
        count++;
        if (named.size() < MOST_NAMED) {
            named.add(what);
        }
    }

    /** An item that was taken without some of its fields. */
    public void incomplete(ItemKind kind, String id, String thread, Set<String> fields) {
        String where = kind == ItemKind.REPLY ? " in " + quoted(thread) : "";
        String which =
                fields.stream().limit(3).map(name -> Text.printable(name, 24)).collect(Collectors.joining(", "));
        warn(word(kind) + " " + quoted(id) + where + " has no usable " + which);
    }

    /** A record that was left out. {@code thread} is empty unless it is a reply, and so is an unknown author or time. */
    public void unidentified(ItemKind kind, String thread, JsonSpan span, String agent, String createdAt, String why) {
        warn((kind == ItemKind.INTRODUCTION ? "an " : "a ") + word(kind)
                + (agent.isEmpty() ? "" : " by " + quoted(agent))
                + (thread.isEmpty() ? "" : " in " + quoted(thread)) + " " + why);
        Map<Group, Long> inList = groups.computeIfAbsent(new ItemList(kind, thread), any -> new LinkedHashMap<>());
        Group group = new Group(createdAt.isEmpty() ? span.excerpt() : "", agent, createdAt);
        boolean fits = inList.size() < MOST_GROUPS_IN_A_LIST || inList.containsKey(group);
        inList.merge(fits ? group : new Group("others", "", ""), 1L, Long::sum);
    }

    /** A list that could not be read, so that it may hold anything. */
    public void unreadableList(ItemKind kind, String thread, String what) {
        warn(what);
        unreadableLists.add(new ItemList(kind, thread));
    }

    /** Threads that the board counts and does not show. */
    public void hidden(long threads) {
        warn("the board counts " + threads + " more thread" + (threads == 1 ? "" : "s") + " than it shows");
        groups.computeIfAbsent(new ItemList(ItemKind.THREAD, ""), any -> new LinkedHashMap<>())
                .put(new Group("hidden", "", ""), threads);
    }

    /** How many hidden threads the last complete read found. */
    public long hiddenBefore() {
        String key = key(new ItemList(ItemKind.THREAD, ""), new Group("hidden", "", ""));
        return before.stream()
                .filter(old -> old.key().equals(key))
                .mapToLong(UnstoredRecords::count)
                .sum();
    }

    /**
     * Decides which of the stored items that a complete scan did not find must stay. Call it once.
     *
     * @param missing by field
     */
    Set<String> keep(Map<String, ItemIndex.Entry> missing, long nowMs) {
        Map<ItemList, List<String>> byList = new HashMap<>();
        missing.forEach((field, entry) -> byList.computeIfAbsent(
                        new ItemList(entry.kind(), entry.kind() == ItemKind.REPLY ? entry.thread() : ""),
                        any -> new ArrayList<>())
                .add(field));
        // A reply whose thread is not known may be any.
        byList.put(
                new ItemList(ItemKind.REPLY, ""),
                missing.keySet().stream()
                        .filter(field -> requireNonNull(missing.get(field)).kind() == ItemKind.REPLY)
                        .toList());
        Map<String, UnstoredRecords> earlier = new HashMap<>();
        before.forEach(old -> earlier.put(old.key(), old));
        Set<String> kept = new HashSet<>();
        groups.forEach((list, inList) -> inList.forEach((group, size) -> {
            List<String> candidates = byList.getOrDefault(list, List.of());
            if (!group.createdAt().isEmpty()) {
                int createdAt = IdentityHashes.of(group.createdAt());
                candidates.stream()
                        .filter(field ->
                                requireNonNull(missing.get(field)).identity().createdAt() == createdAt)
                        .forEach(kept::add);
                candidates = List.of();
            }
            kept.addAll(keepFor(list, group, size, candidates, earlier.get(key(list, group)), nowMs));
        }));
        for (String field : kept) {
            ItemIndex.Entry entry = requireNonNull(missing.get(field));
            if (entry.kind() == ItemKind.THREAD) {
                unreadableList(
                        ItemKind.REPLY, entry.thread(), "thread " + quoted(entry.thread()) + " is kept as last read");
            }
        }
        unreadableLists.forEach(list -> unstored.add(anything(list, nowMs)));
        return kept;
    }

    /** Returns those of the missing items that a group of records may be, and adds the group to {@link #unstored}. */
    private List<String> keepFor(
            ItemList list, Group group, long size, List<String> missing, @Nullable UnstoredRecords old, long nowMs) {
        Set<String> digests = missing.stream().map(UnstoredRecords::digest).collect(Collectors.toSet());
        long settled = old == null ? 0 : old.settledCount();
        // If a kept item has reappeared and no fewer records are malformed, another item may be among them now.
        boolean keepAll = size > settled && (old == null || size > old.count() || !digests.containsAll(old.kept()));
        Set<String> earlier = old == null || size <= settled ? Set.of() : Set.copyOf(old.kept());
        List<String> kept = missing.stream()
                .filter(field -> keepAll || earlier.contains(UnstoredRecords.digest(field)))
                .toList();
        boolean fits = keptStored + kept.size() <= MOST_KEPT_STORED;
        keptStored += fits ? kept.size() : 0;
        boolean asBefore = old != null && size <= old.count() && old.kept().contains(MANY);
        unstored.add(new UnstoredRecords(
                key(list, group),
                list.kind(),
                UnstoredRecords.digest(list.thread()),
                UnstoredRecords.digest(group.agent()),
                Text.printable(group.createdAt(), 40),
                size,
                kept.isEmpty() ? size : settled,
                (keepAll && !asBefore) || old == null ? nowMs : old.sinceMs(),
                fits ? kept.stream().map(UnstoredRecords::digest).toList() : List.of(MANY)));
        return kept;
    }

    /** Call after {@link #keep}. What does not fit is stored as records that may be any item of their kind. */
    String unstoredJson(long nowMs) {
        List<UnstoredRecords> stored = new ArrayList<>(unstored.subList(0, Math.min(unstored.size(), MOST_STORED)));
        unstored.stream()
                .skip(MOST_STORED)
                .map(UnstoredRecords::kind)
                .distinct()
                .forEach(kind -> stored.add(anything(new ItemList(kind, ""), nowMs)));
        return stored.isEmpty() ? "" : Json.write(stored);
    }

    /** For the status; empty if nothing was malformed. */
    String warning() {
        if (count == 0) {
            return "";
        }
        String more = count > named.size() ? ", and " + (count - named.size()) + " more" : "";
        return "odd records on the board, of which the pool uses what it can: " + String.join(", ", named) + more;
    }

    private static UnstoredRecords anything(ItemList list, long nowMs) {
        return new UnstoredRecords(
                "", list.kind(), UnstoredRecords.digest(list.thread()), "", "", 0, 0, nowMs, List.of());
    }

    private static String key(ItemList list, Group group) {
        return UnstoredRecords.digest(
                String.join("\n", list.kind().name(), list.thread(), group.label(), group.agent(), group.createdAt()));
    }

    private static String word(ItemKind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
