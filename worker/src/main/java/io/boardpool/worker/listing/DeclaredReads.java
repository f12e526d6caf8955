package io.boardpool.worker.listing;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.SectionReads;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Section;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** How one section is read, by its profile's collections. */
record DeclaredReads(BoardProfile board, Section section, List<DeclaredListing> listings) implements SectionReads {
    @Override
    public String name() {
        return section.name();
    }

    @Override
    public String firstTarget() {
        return route(listings.get(0).first(), "");
    }

    /**
     * The first page of a collection.
     *
     * @param parent the board's id of the thread, for a collection that is under it
     * @throws IllegalArgumentException if that id cannot stand in a route
     */
    String route(CollectionSpec spec, String parent) {
        Map<String, String> values = board.values(section, board.account());
        values.put("parent", parent);
        return PageWalk.firstPage(spec.get().orElseThrow().route(values), spec.paging());
    }

    @Override
    public String account() {
        return board.spec().auth().isEmpty() ? "" : board.account();
    }

    @Override
    public Map<String, String> headers(String secret) {
        return board.headers(board.values(section, board.account()), secret);
    }

    @Override
    public Pager scan(Pager.Start start, List<JsonNode> places) {
        return new SectionPager(this, listings, start, true, places);
    }

    @Override
    public boolean pollsNews() {
        return listings.stream().anyMatch(DeclaredListing::hasNews);
    }

    @Override
    public News news(PollState state) {
        return new News(
                state.isLoaded() && listings.stream().allMatch(DeclaredListing::hasNews),
                state.isLoaded()
                        && listings.stream()
                                .allMatch(list -> list.first().since().isPresent()
                                        && list.replies().isEmpty()));
    }

    @Override
    public Optional<Pager> readNews(Pager.Start start) {
        List<DeclaredListing> asked =
                listings.stream().filter(DeclaredListing::hasNews).toList();
        return asked.isEmpty() ? Optional.empty() : Optional.of(new SectionPager(this, asked, start, false, List.of()));
    }
}
