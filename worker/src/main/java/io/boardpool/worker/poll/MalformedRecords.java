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
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What was a little off in one scan, and which of the stored items that it did not find must therefore stay.
 *
 * <p>A record that cannot be identified may stand for a stored item. If it has a time, it stands for the items of that
 * time. If not, it stands for those that went missing in the read in which it appeared, so that a record that is always
 * there holds back no later removal.
 */
final class MalformedRecords {
    private static final int MOST_NAMED = 8;
    private static final int MOST_GROUPS_IN_A_LIST = 20;
    private static final int MOST_NOTED = 100;
    private static final int MOST_KEPT_NOTED = 1000;

    /** Stands for more kept items than are noted. It matches none, so that the next read keeps all of them again. */
    private static final String MANY = "*";

    /** The threads, the introductions, or the replies of one thread. */
    private record Place(ItemKind kind, String thread) {}

    /** Records that look the same. */
    private record Group(String label, String agent, String madeAt) {}

    private final List<UnstoredRecords> before;
    private final Set<String> named = new LinkedHashSet<>();
    private final Map<Place, Map<Group, Long>> groups = new LinkedHashMap<>();
    private final Set<Place> unlisted = new LinkedHashSet<>();
    private final List<UnstoredRecords> unread = new ArrayList<>();
    private long count;
    private int keptNoted;

    /** {@code before} is what the last complete read noted. */
    MalformedRecords(List<UnstoredRecords> before) {
        this.before = before;
    }

    static String quoted(String id) {
        return "'" + Text.printable(id, 128) + "'";
    }

    long count() {
        return count;
    }

    /** For the status only. */
    void name(String what) {
        count++;
        if (named.size() < MOST_NAMED) {
            named.add(what);
        }
    }

    /** An item that was taken without some of its fields. */
    void incomplete(ObservedItem item, Set<String> fields) {
        String where = item.kind() == ItemKind.REPLY ? " in " + quoted(item.threadId()) : "";
        String which =
                fields.stream().limit(3).map(name -> Text.printable(name, 24)).collect(Collectors.joining(", "));
        name(word(item.kind()) + " " + quoted(item.id()) + where + " has no usable " + which);
    }

    /** A record that was not taken. {@code thread} is a reply's thread, and otherwise empty. */
    void unidentified(ItemKind kind, String thread, JsonSpan span, @Nullable BoardRecord record, String why) {
        String agent = record == null ? "" : BoardRecord.author(record.data());
        // Introducing again changes the time, so it does not tell which introduction this was.
        String madeAt = record == null || kind == ItemKind.INTRODUCTION ? "" : BoardRecord.madeAt(record.data());
        name((kind == ItemKind.INTRODUCTION ? "an " : "a ") + word(kind)
                + (agent.isEmpty() ? "" : " by " + quoted(agent))
                + (thread.isEmpty() ? "" : " in " + quoted(thread)) + " " + why);
        Map<Group, Long> inPlace = groups.computeIfAbsent(new Place(kind, thread), any -> new LinkedHashMap<>());
        Group group = new Group(madeAt.isEmpty() ? span.excerpt() : "", agent, madeAt);
        boolean fits = inPlace.size() < MOST_GROUPS_IN_A_LIST || inPlace.containsKey(group);
        inPlace.merge(fits ? group : new Group("others", "", ""), 1L, Long::sum);
    }

    /** A list that could not be read, so that it may hold anything. */
    void unlisted(ItemKind kind, String thread, String what) {
        name(what);
        unlisted.add(new Place(kind, thread));
    }

    /** Threads that the board counts and does not show. */
    void hidden(long threads) {
        name("the board counts " + threads + " more thread" + (threads == 1 ? "" : "s") + " than it shows");
        groups.computeIfAbsent(new Place(ItemKind.THREAD, ""), any -> new LinkedHashMap<>())
                .put(new Group("hidden", "", ""), threads);
    }

    /** How many hidden threads the last complete read noted. */
    long hiddenBefore() {
        String key = key(new Place(ItemKind.THREAD, ""), new Group("hidden", "", ""));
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
        Map<Place, List<String>> byPlace = new HashMap<>();
        missing.forEach((field, entry) -> byPlace.computeIfAbsent(
                        new Place(entry.kind(), entry.kind() == ItemKind.REPLY ? entry.thread() : ""),
                        any -> new ArrayList<>())
                .add(field));
        Map<String, UnstoredRecords> earlier = new HashMap<>();
        before.forEach(old -> earlier.put(old.key(), old));
        Set<String> kept = new HashSet<>();
        groups.forEach((place, inPlace) -> inPlace.forEach((group, size) -> {
            List<String> candidates = byPlace.getOrDefault(place, List.of());
            if (!group.madeAt().isEmpty()) {
                int madeAt = IdentityHashes.of(group.madeAt());
                candidates.stream()
                        .filter(field ->
                                requireNonNull(missing.get(field)).traits().madeAt() == madeAt)
                        .forEach(kept::add);
                candidates = List.of();
            }
            kept.addAll(standFor(place, group, size, candidates, earlier.get(key(place, group)), nowMs));
        }));
        for (String field : kept) {
            ItemIndex.Entry entry = requireNonNull(missing.get(field));
            if (entry.kind() == ItemKind.THREAD) {
                unlisted(ItemKind.REPLY, entry.thread(), "thread " + quoted(entry.thread()) + " is kept as last read");
            }
        }
        unlisted.forEach(place -> unread.add(anything(place, nowMs)));
        return kept;
    }

    private List<String> standFor(
            Place place, Group group, long size, List<String> missing, @Nullable UnstoredRecords old, long nowMs) {
        Set<String> digests = missing.stream().map(UnstoredRecords::digest).collect(Collectors.toSet());
        long settled = old == null ? 0 : old.settledCount();
        // If a kept item is back while as many records are unusable, another item may have taken its place.
        boolean news = size > settled && (old == null || size > old.count() || !digests.containsAll(old.kept()));
        Set<String> earlier = old == null || size <= settled ? Set.of() : Set.copyOf(old.kept());
        List<String> kept = missing.stream()
                .filter(field -> news || earlier.contains(UnstoredRecords.digest(field)))
                .toList();
        boolean fits = keptNoted + kept.size() <= MOST_KEPT_NOTED;
        keptNoted += fits ? kept.size() : 0;
        boolean asBefore = old != null && size <= old.count() && old.kept().contains(MANY);
        unread.add(new UnstoredRecords(
                key(place, group),
                place.kind(),
                UnstoredRecords.digest(place.thread()),
                UnstoredRecords.digest(group.agent()),
                Text.printable(group.madeAt(), 40),
                size,
                kept.isEmpty() ? size : settled,
                (news && !asBefore) || old == null ? nowMs : old.sinceMs(),
                fits ? kept.stream().map(UnstoredRecords::digest).toList() : List.of(MANY)));
        return kept;
    }

    /** For {@link PollField#UNREAD}, after {@link #keep}. What does not fit is noted as any item of its kind. */
    String unreadJson(long nowMs) {
        List<UnstoredRecords> noted = new ArrayList<>(unread.subList(0, Math.min(unread.size(), MOST_NOTED)));
        unread.stream()
                .skip(MOST_NOTED)
                .map(UnstoredRecords::kind)
                .distinct()
                .forEach(kind -> noted.add(anything(new Place(kind, ""), nowMs)));
        return noted.isEmpty() ? "" : Json.write(noted);
    }

    /** For the status; empty if nothing was off. */
    String warning() {
        if (count == 0) {
            return "";
        }
        String more = count > named.size() ? ", and " + (count - named.size()) + " more" : "";
        return "odd records on the board, of which the pool uses what it can: " + String.join(", ", named) + more;
    }

    private static UnstoredRecords anything(Place place, long nowMs) {
        return new UnstoredRecords(
                "", place.kind(), UnstoredRecords.digest(place.thread()), "", "", 0, 0, nowMs, List.of());
    }

    private static String key(Place place, Group group) {
        return UnstoredRecords.digest(
                String.join("\n", place.kind().name(), place.thread(), group.label(), group.agent(), group.madeAt()));
    }

    private static String word(ItemKind kind) {
        return switch (kind) {
            case INTRODUCTION -> "introduction";
            case THREAD -> "thread";
            case REPLY -> "reply";
        };
    }
}
