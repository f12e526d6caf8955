package io.boardpool.worker.post;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.outbox.PostsInDoubt.EqualPost;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.worker.listing.Listings;
import io.boardpool.worker.poll.UnstoredRecords;
import io.boardpool.worker.post.ReadBack.Age;
import io.boardpool.worker.post.ReadBack.Matcher;
import io.boardpool.worker.post.ReadBack.Search;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.CollectionSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Looks for the item that a post in doubt would have made. The post counts as absent only if the stored items would
 * certainly show it, because sending it again could double it.
 */
public final class NewItemMatcher implements Matcher {
    /** An edge writes the {@code Date} by its own clock, and the board's may be this much behind. */
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    /** What native Java knows of an item beyond its common fields. */
    public interface Particulars {
        Particulars NONE = new Particulars() {};

        /** Whether an item with the post's author and texts is another post all the same. */
        default boolean isOtherVersion(Item item) {
            return false;
        }

        /** Whether its {@code agent} is not really a name. It may be asked of an item without data. */
        default boolean hasOddAuthor(Item item) {
            return false;
        }

        /** What the board would have answered. */
        default String answerFor(Item item) {
            return "";
        }
    }

    private final Search search;
    private final FilledPost post;
    private final CollectionSpec collection;
    private final Particulars particulars;
    private final PostTexts texts;

    /** The thread's id on the stream; empty unless this is a reply to a known one. */
    private final String thread;

    private final Map<String, Item> alike = new HashMap<>();
    private final Map<String, Item> similar = new HashMap<>();
    private boolean sawThread;

    public static Matcher of(Search search, Particulars particulars) {
        return search.post()
                .write()
                .flatMap(write -> write.collection()
                        .<Matcher>map(collection -> new NewItemMatcher(search, write, collection, particulars)))
                .orElseGet(() -> Matcher.inconclusive("the profile does not say where this write shows"));
    }

    private NewItemMatcher(Search search, Write write, CollectionSpec collection, Particulars particulars) {
        this.search = search;
        this.collection = collection;
        this.particulars = particulars;
        post = search.post();
        texts = PostTexts.of(post, write, collection);
        thread = collection.kind() == ItemKind.REPLY ? post.section().idOf(post.thread()) : "";
    }

    @Override
    public boolean wants(Item head) {
        return isThread(head) || (isInPlace(head) && (isByAccount(head) || lacksAuthor(head)));
    }

    @Override
    public void consider(Item item) {
        sawThread |= isThread(item);
        if (!isInPlace(item)) {
            return;
        }
        if (isByAccount(item) && texts.areShownBy(item)) {
            if (!particulars.isOtherVersion(item)) {
                alike.put(item.id(), item);
            }
        } else if ((isByAccount(item) || lacksAuthor(item))
                && !isMadeBefore(search.notBefore().minus(CLOCK_SLACK), item)
                && texts.mayBeShownBy(item)) {
            similar.put(item.id(), item);
        }
    }

    @Override
    public Evidence evidence() {
        List<EqualPost> equal = search.equalPosts().get().stream()
                .filter(other -> collection.fields().author().isEmpty()
                        || other.account().equalsIgnoreCase(post.account()))
                .toList();
        for (EqualPost other : equal) {
            alike.remove(other.item());
            similar.remove(other.item());
        }
        return amongAlike(equal)
                .or(() -> whyNotShown().map(Evidence::inconclusive))
                .orElse(Evidence.ABSENT);
    }

    /** Equal posts whose items have no known id take one item each. Empty if none is left for this post. */
    private Optional<Evidence> amongAlike(List<EqualPost> equal) {
        Map<Age, List<Item>> byAge = alike.values().stream()
                .sorted(Comparator.comparing(Item::created).thenComparing(Item::id))
                .collect(Collectors.groupingBy(this::ageOf));
        List<Item> fresh = byAge.getOrDefault(Age.NEW, List.of());
        boolean hasTimes = collection.fields().created().isPresent();
        long submittedMs = search.doubt().post().submitted().toEpochMilli();

        // A rival is an equal post without a known item. Each one extends the search back to its own attempt.
        long fromMs = submittedMs - CLOCK_SLACK.toMillis();
        List<EqualPost> rivals = new ArrayList<>();
        for (EqualPost other : equal.stream()
                .sorted(Comparator.comparing(EqualPost::endedMs).reversed())
                .toList()) {
            if (other.item().isEmpty() && (!hasTimes || other.endedMs() >= fromMs)) {
                rivals.add(other);
                fromMs = other.claimedMs() == 0 ? fromMs : Math.min(fromMs, other.claimedMs() - CLOCK_SLACK.toMillis());
            }
        }
        Instant from = search.notBefore().minusMillis(submittedMs - fromMs);
        long items = fresh.size()
                + byAge.getOrDefault(Age.OLD, List.of()).stream()
                        .filter(item -> hasTimes && !isMadeBefore(from, item))
                        .count();

        if (!fresh.isEmpty() && items > rivals.size()) {
            Item item = fresh.get(rivals.isEmpty() ? 0 : fresh.size() - 1);
            return Optional.of(
                    new Evidence(Finding.FOUND, particulars.answerFor(item), rivals.isEmpty() ? item.id() : ""));
        }
        boolean allAreTheRivals = hasTimes
                && items == rivals.size()
                && rivals.stream()
                        .allMatch(rival ->
                                rival.found() || (rival.sent() && search.copy().shows(rival.endedMs())));
        return byAge.containsKey(Age.UNCLEAR) || !(fresh.isEmpty() || allAreTheRivals)
                ? Optional.of(Evidence.inconclusive("an equal item on the board may be this post or an earlier one"))
                : Optional.empty();
    }

    /** Why the post could be on the board although no stored item is it. */
    private Optional<String> whyNotShown() {
        StoredPost stored = search.doubt().post();
        BoardProfile board = post.profile().board();
        if (!search.copy().shows(stored.checkAfterMs())) {
            return Optional.of("its section has not been read since");
        }
        if (similar.values().stream().anyMatch(item -> ageOf(item) != Age.OLD)
                || UnstoredRecords.in(search.copy()).stream().anyMatch(this::mayHide)) {
            return Optional.of("the board has an odd record that may be this post");
        }
        boolean readByThread =
                collection.under().isPresent() || collection.skip().isPresent();
        if (collection.kind() == ItemKind.REPLY && readByThread && !sawThread && hasThreads(board)) {
            return Optional.of("the pool does not have its thread, and so may not see the replies");
        }
        if (collection.newest().isPresent()
                && !Listings.reachesBackTo(
                        search.notBefore().minus(CLOCK_SLACK),
                        board.spec(),
                        collection.kind(),
                        search.view().hash())) {
            return Optional.of("the newest items that the pool reads may not reach back to it");
        }
        if (collection.since().isPresent()
                && stored.submitted().plus(board.history()).toEpochMilli()
                        < search.copy().completeReadMs()) {
            return Optional.of("it is older than the history that the pool reads");
        }
        return post.profile().mayBePending(post.write().map(Write::name).orElse(""))
                ? Optional.of("the board may have taken it without showing it yet")
                : Optional.empty();
    }

    /** Without threads of its own, a profile can only skip replies for what they are. */
    private boolean hasThreads(BoardProfile board) {
        return board.spec().collections().containsKey(ItemKind.THREAD);
    }

    /** Whether records that the read could not store may be the post, or the thread that it replies to. */
    private boolean mayHide(UnstoredRecords records) {
        return search.mayBeAmong(records, collection.kind(), thread)
                || (!thread.isEmpty() && !sawThread && records.kind() == ItemKind.THREAD);
    }

    private Age ageOf(Item item) {
        Optional<Instant> made = Timestamps.parse(item.created());
        if (made.isPresent() && !made.get().isBefore(search.notBefore())) {
            return Age.NEW;
        }
        if (isMadeBefore(search.notBefore().minus(CLOCK_SLACK), item)) {
            return Age.OLD;
        }
        return search.ageOnStream().apply(item);
    }

    private static boolean isMadeBefore(Instant time, Item item) {
        return Timestamps.parse(item.created()).filter(time::isAfter).isPresent();
    }

    private boolean isThread(Item item) {
        return item.kind() == ItemKind.THREAD && item.id().equals(thread);
    }

    private boolean isInCollection(Item item) {
        String section = post.section().name();
        return item.kind() == collection.kind()
                && (section.isEmpty() || item.id().startsWith(section + ":"));
    }

    private boolean isInPlace(Item item) {
        return isInCollection(item)
                && (thread.isEmpty() || item.parent().isEmpty() || item.parent().equals(thread));
    }

    private boolean isByAccount(Item item) {
        return collection.fields().author().isEmpty() || item.agent().equalsIgnoreCase(Text.escaped(post.account()));
    }

    private boolean lacksAuthor(Item item) {
        return item.agent().isEmpty() || particulars.hasOddAuthor(item);
    }
}
