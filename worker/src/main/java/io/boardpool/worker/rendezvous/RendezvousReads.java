package io.boardpool.worker.rendezvous;

import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.SectionReads;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The board has one list, at {@code path}, with all three collections. */
record RendezvousReads(ProfileSpec profile, String path) implements SectionReads {
    /** The field of {@code poll} with the board's number of threads at the last scan, if it gave one. */
    static final String THREADS = "thread_count";

    private static final int LEAST_THREADS_FOR_NEWS = 50;

    /** A scan of a small board costs little more than one thread does, and also finds what no event tells. */
    static boolean fetchesByThread(PollState state) {
        return state.isLoaded()
                && (state.copy().pages() > 1
                        || (state.copy().paged() && state.hash().numberOr(THREADS, 0) >= LEAST_THREADS_FOR_NEWS));
    }

    @Override
    public String name() {
        return "";
    }

    @Override
    public String firstTarget() {
        return ListingPager.target(path, 0, ListingPage.SIZE);
    }

    @Override
    public Pager scan(Pager.Start start, List<JsonNode> places) {
        return new ListingPager(this, start, places);
    }

    /** Each page shows when the board last changed. So once the news has found a change, no page is a 304. */
    @Override
    public Optional<Pager> checkCounters(Pager.Start start) {
        PollState state = start.state();
        boolean pagesChanged = state.news().changedMs() > state.copy().completeReadMs();
        boolean listens = state.probe().name().equals(EventsProbe.NAME)
                && !state.probe().failures().any();
        return pagesChanged && listens ? Optional.of(new CounterCheck(start)) : Optional.empty();
    }

    @Override
    public PollUpdate afterNews(PollState before, PollState now, ItemIndex items) {
        return new ProbeExpectations(before).afterNews(now, items);
    }

    @Override
    public boolean pollsNews() {
        return false;
    }

    @Override
    public News news(PollState state) {
        return new News(fetchesByThread(state), false);
    }

    @Override
    public Optional<Pager> readNews(Pager.Start start) {
        PollState state = start.state();
        Set<String> named = state.news().pending();
        ThreadPager pager = new ThreadPager(this, start.diff(), named);
        boolean scanIsCheaper =
                state.scan().steps() == 0 && pager.requests() > state.copy().pages();
        return named.contains(NewsState.ANY) || scanIsCheaper ? Optional.empty() : Optional.of(pager);
    }
}
