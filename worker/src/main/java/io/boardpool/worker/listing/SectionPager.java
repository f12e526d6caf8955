package io.boardpool.worker.listing;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.KnownPage;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.PollFailure;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** One pass over the listings of a section, one after another. */
final class SectionPager implements Pager {
    /** Without a Date header, the board's clock is taken to be at most a minute behind. */
    private static final long UNKNOWN_LAG_MS = 60_000;

    /**
     * Where a scan stands.
     *
     * @param routes a digest, by which a changed profile is noticed
     */
    private record Place(String routes, long horizonMs, long dateMs, long records, List<ListingPass.Place> listings) {}

    private final PassContext pass;
    private final List<ListingPass> passes = new ArrayList<>();
    private final String routes;

    /** When the first answer was made, on the board's clock. 0 until there is one. */
    private long dateMs;

    private long earlierRecords;

    SectionPager(
            DeclaredReads reads, List<DeclaredListing> listings, Start start, boolean isScan, List<JsonNode> places) {
        PollState state = start.state();
        routes = Digests.of(listings.stream()
                .map(listing -> reads.route(listing.first(), "")
                        + listing.kinds().stream().sorted().toList())
                .toArray(String[]::new));
        Optional<Place> from = places.stream()
                .reduce((earlier, later) -> later)
                .map(json -> Json.MAPPER.treeToValue(json, Place.class));
        if (from.filter(place -> !routes.equals(place.routes())).isPresent()) {
            throw new IllegalArgumentException("the place of another profile");
        }
        long offsetMs = state.copy().clockOffsetMs().orElse(0L);
        RecordReporter reporter = new RecordReporter(
                start.diff(),
                new RecordParser(reads.section(), start.diff().malformed()),
                new ItemFingerprints(reads.board().spec().collections()),
                state.copy().lastSuccessMs() + offsetMs - SinceMark.OVERLAP_MS);
        Set<String> named = new HashSet<>(state.threadsInDoubt());
        if (!isScan) {
            named.addAll(state.news().pending());
            named.removeAll(Set.of(NewsState.TOP, NewsState.ANY));
        }
        long horizonMs = from.map(Place::horizonMs)
                .orElse(state.nowMs() + offsetMs - reads.board().history().toMillis());
        pass = new PassContext(reads, start, isScan, reporter, named, horizonMs);
        dateMs = from.map(Place::dateMs).orElse(0L);
        earlierRecords = from.map(Place::records).orElse(0L);
        for (DeclaredListing listing : listings) {
            passes.add(new ListingPass(
                    listing, pass, from.map(place -> place.listings().get(passes.size()))));
        }
    }

    private Optional<ListingPass> current() {
        return passes.stream().filter(listing -> listing.next().isPresent()).findFirst();
    }

    @Override
    public Optional<Page> next() {
        return current().flatMap(ListingPass::next);
    }

    @Override
    public String accept(Outcome.Answered answer) throws PollFailure {
        if (dateMs == 0) {
            long sentMs =
                    answer.date().map(Instant::toEpochMilli).orElse(pass.state().nowMs() - UNKNOWN_LAG_MS);
            // Some caches put their own time into the Date.
            dateMs = sentMs - answer.age().most().toMillis();
        }
        current().orElseThrow().accept(answer, dateMs);
        return "";
    }

    @Override
    public boolean skip(int status) {
        return current().orElseThrow().skip(status, dateMs);
    }

    @Override
    public Coverage coverage() {
        BoardDiff diff = pass.start().diff();
        if (pass.isScan()) {
            diff.markAllIntroductionsSeen();
            return Coverage.WHOLE;
        }
        // A reply under a stored thread that the news does not list can only be found by a scan.
        boolean lacksNamed = passes.stream()
                        .anyMatch(listing -> listing.listing.fetchedReplies().isPresent())
                && pass.namedThreads().stream()
                        .map(pass.reads().section()::idOf)
                        .anyMatch(id -> diff.index().get(ItemKind.THREAD, id) != null && !diff.hasSeenThread(id));
        return lacksNamed ? Coverage.AMBIGUOUS : Coverage.WHOLE;
    }

    @Override
    public Summary summary() {
        PollUpdate learned = new PollUpdate();
        passes.forEach(listing -> learned.add(listing.learned(dateMs)));
        return new Summary("", learned, false, false);
    }

    @Override
    public JsonNode takePlace() {
        return Json.MAPPER.valueToTree(new Place(
                routes,
                pass.horizonMs(),
                dateMs,
                records(),
                passes.stream().map(ListingPass::place).toList()));
    }

    @Override
    public String progress() {
        return records() + " items";
    }

    private long records() {
        return earlierRecords + pass.reporter().reported();
    }

    @Override
    public Map<String, KnownPage> knownPages() {
        Map<String, KnownPage> known = new HashMap<>();
        passes.forEach(listing ->
                listing.knownPages().forEach((target, page) -> known.put(listing.listing.field(target), page)));
        return known;
    }

    /** The replies under a thread go the way that it goes. */
    @Override
    public Set<String> forgotten(List<StoredItem> missing) {
        Set<String> fields = missing.stream()
                .filter(stored -> passes.stream().anyMatch(listing -> listing.forgets(stored.item())))
                .map(StoredItem::field)
                .collect(Collectors.toCollection(HashSet::new));
        if (passes.stream().anyMatch(listing -> listing.listing.replies().isPresent())) {
            missing.stream()
                    .filter(stored -> fields.contains(
                            ItemIndex.field(ItemKind.THREAD, stored.item().parent())))
                    .forEach(stored -> fields.add(stored.field()));
        }
        return fields;
    }
}
