package io.boardpool.worker.rendezvous;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.PollFailure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Fetches the threads that events or posts have named, each with a few neighbours. Threads are never reordered, so the
 * stored ones tell where one stands, but for those that were opened or removed since the last scan.
 */
final class ThreadPager implements Pager {
    private static final int NEIGHBOURS = 3;
    private static final int NEIGHBOURS_AFTER_A_MISS = 50;

    private final String path;
    private final ItemIndex index;
    private final ListingItems items;

    /** The stored threads that are still to be fetched. */
    private final Deque<String> stored = new ArrayDeque<>();

    /** The named threads that are not stored, and so should be at the top. */
    private final Set<String> opened = new HashSet<>();

    private boolean atTop;

    /** How far the board's list has moved from the stored one, as the last page showed it. */
    private int shift;

    private boolean missed;
    private boolean lacksOne;
    private String updatedAt = "";

    ThreadPager(RendezvousReads reads, BoardDiff diff, Set<String> named) {
        this.path = reads.path();
        this.index = diff.index();
        this.items = new ListingItems(reads.profile(), diff);
        for (String thread : named) {
            if (index.get(ItemKind.THREAD, thread) != null) {
                stored.add(thread);
            } else if (!thread.equals(NewsState.TOP)) {
                opened.add(thread);
            }
        }
        atTop = stored.size() < named.size();
    }

    /** How many requests it takes if nothing has moved. */
    int requests() {
        return stored.size() + (atTop ? 1 : 0);
    }

    @Override
    public Optional<Page> next() {
        return requests() == 0
                ? Optional.empty()
                : Optional.of(new Page(ListingPager.target(path, offset(), limit()), Map.of()));
    }

    @Override
    public String accept(Outcome.Answered answer) throws PollFailure {
        int offset = offset();
        // A repeated introduction makes no event, and this page's updated_at would hide it from the counters.
        ListingPage page = ListingPage.read(answer.body(), offset, true, items);
        List<String> shown = items.lastThreads();
        String sought = stored.peek();
        boolean reachesStored = aimBy(shown, offset) || page.nextOffset() == null;
        shown.forEach(stored::remove);
        shown.forEach(opened::remove);
        boolean found = atTop ? reachesStored : shown.contains(sought);
        if (found || missed) {
            lacksOne |= !found;
            stored.remove(atTop ? NewsState.TOP : sought);
            atTop = false;
        }
        missed = !found && !missed;
        updatedAt = page.updatedAt();
        return updatedAt;
    }

    /** Returns false if the page has no stored thread. */
    private boolean aimBy(List<String> shown, int offset) {
        for (int n = 0; n < shown.size(); n++) {
            Optional<ItemIndex.Place> place = index.placeOf(shown.get(n));
            if (place.isPresent()) {
                int at = offset + n;
                shift = at
                        - Math.max(place.get().first(), Math.min(at, place.get().last()));
                return true;
            }
        }
        return false;
    }

    private int offset() {
        return atTop ? 0 : Math.max(0, place().first() + shift - neighbours());
    }

    private int limit() {
        int wanted = atTop ? opened.size() + neighbours() : place().last() - place().first() + 1 + 2 * neighbours();
        return atTop && missed ? ListingPage.SIZE : Math.min(wanted, ListingPage.SIZE);
    }

    private ItemIndex.Place place() {
        return index.placeOf(stored.element()).orElseThrow();
    }

    private int neighbours() {
        return missed ? NEIGHBOURS_AFTER_A_MISS : NEIGHBOURS;
    }

    @Override
    public Coverage coverage() {
        return lacksOne || !opened.isEmpty() ? Coverage.AMBIGUOUS : Coverage.WHOLE;
    }

    @Override
    public Summary summary() {
        return new Summary(updatedAt, new PollUpdate(), false, false);
    }
}
