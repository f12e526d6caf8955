package io.boardpool.worker.rendezvous;

import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.SectionReads;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The board has one list, at {@code path}, with all three collections. */
record RendezvousReads(ProfileSpec profile, String path) implements SectionReads {
    /** On a board of one page a scan is one request too, and also finds what no event tells. */
    static boolean fetchesByThread(PollState state) {
        return state.isLoaded() && state.copy().pages() > 1;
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
