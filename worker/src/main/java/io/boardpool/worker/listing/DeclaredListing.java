package io.boardpool.worker.listing;

import io.boardpool.common.ItemKind;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JsonPointer;

/**
 * One route that lists records, for all the collections that name it alike.
 *
 * @param replies the collection that is under its threads
 */
record DeclaredListing(List<CollectionSpec> collections, Optional<CollectionSpec> replies) {
    /** In the order in which they are read: threads before replies. */
    static List<DeclaredListing> allOf(ProfileSpec profile) {
        Map<List<Object>, List<CollectionSpec>> byRoute = new LinkedHashMap<>();
        profile.collections().values().stream()
                .filter(spec -> spec.under().isEmpty())
                .sorted(Comparator.comparing(CollectionSpec::kind))
                .forEach(spec -> byRoute.computeIfAbsent(
                                List.of(spec.get(), spec.records(), spec.paging(), spec.since(), spec.newest()),
                                any -> new ArrayList<>())
                        .add(spec));
        Optional<CollectionSpec> under = Optional.ofNullable(
                        profile.collections().get(ItemKind.REPLY))
                .filter(spec -> spec.under().isPresent());
        return byRoute.values().stream()
                .map(specs -> new DeclaredListing(
                        specs, under.filter(any -> specs.stream().anyMatch(spec -> spec.kind() == ItemKind.THREAD))))
                .toList();
    }

    /** Has the route, the paging and the filter of all. */
    CollectionSpec first() {
        return collections.get(0);
    }

    Optional<CollectionSpec> collection(ItemKind kind) {
        return collections.stream().filter(spec -> spec.kind() == kind).findFirst();
    }

    Set<ItemKind> kinds() {
        return collections.stream().map(CollectionSpec::kind).collect(Collectors.toSet());
    }

    boolean hasNews() {
        return first().since().isPresent() || first().newest().isPresent();
    }

    /** The collection under its threads, if that takes requests of its own. */
    Optional<CollectionSpec> fetchedReplies() {
        return replies.filter(spec -> spec.get().isPresent());
    }

    /** Where a record of that collection holds the replies, which are items of their own. */
    Optional<JsonPointer> nestedIn(CollectionSpec spec) {
        return replies.filter(
                        under -> spec.kind() == ItemKind.THREAD && under.get().isEmpty())
                .map(CollectionSpec::records);
    }

    /** The name of a field of {@code poll} that it keeps. One that starts with {@code list_} stays with the items. */
    String field(String what) {
        return "list_" + first().kind().collection() + "_" + what;
    }
}
