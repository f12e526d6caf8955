package io.boardpool.worker.listing;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.worker.board.BoardClock;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.KnownPage;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.Validator;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Paging;
import io.boardpool.worker.profile.TimeForm;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One pass over the pages of one listing, and over the replies that its threads call for. */
final class ListingPass {
    /** The start of a page, from which the pass can go on. The target is empty after the last. */
    record Place(String target, int pages, boolean secondRound, NewestWindow window, Optional<TimeForm> form) {}

    final DeclaredListing listing;
    private final PassContext pass;
    private final RecordReporter reporter;
    private final ListingBounds bounds;
    private final ListingRecords records;
    private final Map<String, KnownPage> known;
    private final Map<String, KnownPage> seen = new LinkedHashMap<>();
    private PageWalk walk;
    private Place place;
    private int pages;
    private int pagesWithRecords;
    private boolean secondRound;
    private boolean ended;
    private boolean changed;
    private int recordsOnLastPage;
    private boolean linksOn304;

    ListingPass(DeclaredListing listing, PassContext pass, Optional<Place> from) {
        this.listing = listing;
        this.pass = pass;
        this.reporter = pass.reporter();
        ListingMemory memory = ListingMemory.of(listing, pass.state().hash());
        this.bounds = new ListingBounds(listing, pass, memory);
        this.records = new ListingRecords(listing, pass, bounds);
        boolean fetchesNamed =
                listing.fetchedReplies().isPresent() && !pass.namedThreads().isEmpty();
        Map<String, KnownPage> stored =
                pass.isScan() ? reporter.diff.index().pagesOf(pass.reads().name()) : memory.pages();
        this.known = pass.start().conditional() && usesValidators() && !fetchesNamed ? stored : Map.of();
        this.place = from.orElse(new Place(bounds.firstTarget(), 0, false, bounds.window(), bounds.form()));
        bounds.restore(place.window(), place.form());
        walk = new PageWalk(listing.first(), pass.start().url(), place.target());
        pages = place.pages();
        secondRound = place.secondRound();
        ended = place.target().isEmpty();
    }

    /** A scan needs the times on the pages of a bounded list, and a thread's page may not show that it has new replies. */
    private boolean usesValidators() {
        boolean hidesReplies = listing.fetchedReplies().isPresent()
                && reporter.fingerprints.whenPointer().isEmpty();
        return !pass.isScan() || !(listing.hasNews() || hidesReplies);
    }

    Place place() {
        return place;
    }

    Optional<Pager.Page> next() {
        if (ended) {
            return Optional.empty();
        }
        return Optional.of(records.fetching()
                .map(fetch -> new Pager.Page(fetch.target(), Map.of()))
                .orElseGet(() -> new Pager.Page(
                        walk.target(),
                        knownPage().map(page -> page.validator().conditions()).orElse(Map.of()))));
    }

    /** {@code dateMs} is when the first answer of the section's pass was made, on the board's clock. */
    void accept(Outcome.Answered answer, long dateMs) throws PollFailure {
        long differences = reporter.differences();
        Optional<ReplyFetches> fetch = records.fetching();
        if (fetch.isPresent()) {
            fetch.get().accept(answer);
        } else if (answer.status() == 304) {
            KnownPage page = knownPage().orElseThrow();
            String linked = endsByLink() ? walk.linked(answer) : "";
            linksOn304 |= !linked.isEmpty();
            page.fields().forEach(records::keep);
            leavePage(
                    page.next().isEmpty()
                            ? new KnownPage(page.validator(), linked, page.records(), page.fields())
                            : page,
                    0);
        } else {
            takePage(answer, dateMs);
        }
        advance(dateMs);
        changed |= reporter.differences() > differences;
    }

    boolean skip(int status, long dateMs) {
        boolean skipped = records.fetching().filter(fetch -> fetch.skip(status)).isPresent();
        if (skipped) {
            advance(dateMs);
        }
        return skipped;
    }

    private void takePage(Outcome.Answered answer, long dateMs) throws PollFailure {
        PageWalk.Page page = walk.read(answer);
        if (page.isNull() && pass.isScan() && pages == 0 && lacksAStoredItem(dateMs)) {
            // An error can look like that too, and must not empty the board.
            throw walk.noList();
        }
        if (bounds.learnsForm(page.records())) {
            restart();
            return;
        }
        List<String> fields = records.take(
                page.records(), dateMs, answer.date().map(Instant::toEpochMilli).orElse(Long.MAX_VALUE));
        String next = bounds.endsHere() ? "" : page.next();
        leavePage(
                new KnownPage(
                        Validator.of(answer),
                        next,
                        page.records().size(),
                        pass.isScan() && usesValidators() ? fields : List.of()),
                page.fingerprint());
    }

    private void leavePage(KnownPage page, long fingerprint) {
        if (usesValidators() && !page.validator().conditions().isEmpty()) {
            // Once a page of news is stored, all that follows it is known.
            seen.put(
                    walk.target(),
                    bounds.endsAtStored() ? new KnownPage(page.validator(), "", page.records(), List.of()) : page);
        }
        pages++;
        recordsOnLastPage = page.records();
        pagesWithRecords += page.records() > 0 ? 1 : 0;
        walk.moveTo(page.next(), fingerprint);
    }

    /** Ends the pass or its first round if that is due, and notes the place if nothing of an earlier page is pending. */
    private void advance(long dateMs) {
        if (records.fetching().isPresent()) {
            return;
        }
        if (walk.target().isEmpty()) {
            records.finish();
            if (pages > 1 && ((pass.isScan() && lacksAStoredItem(dateMs)) || mayLackAPostInDoubt()) && !secondRound) {
                // It may have slipped between two pages, or moved to one that was read. Only what both rounds lack is
                // absent.
                secondRound = true;
                restart();
            } else {
                ended = true;
            }
        }
        if (!records.holdsAny()) {
            place = new Place(walk.target(), pages, secondRound, bounds.window(), bounds.form());
        }
    }

    private boolean mayLackAPostInDoubt() {
        return PageWalk.canSkip(listing.first().paging())
                && pass.state().earliestInDoubtMs().isPresent()
                && (pass.isScan() || pass.reads().news(pass.state()).settlesDoubts());
    }

    private void restart() {
        bounds.restore(NewestWindow.START, bounds.form());
        walk = new PageWalk(listing.first(), pass.start().url(), bounds.firstTarget());
        pages = 0;
    }

    /** An item that has changed since the scan began may have moved to a page that was read already, and so is kept. */
    private boolean lacksAStoredItem(long dateMs) {
        boolean lacks = false;
        for (String field : reporter.diff.unseenFields(listing.kinds())) {
            Item item = reporter.diff.load(field).orElseThrow().item();
            CollectionSpec spec = listing.collection(item.kind()).orElseThrow();
            JsonNode data = Json.read(item.data());
            if (ListedRecord.changedMsIn(spec, data) >= dateMs) {
                records.keep(field);
            } else {
                // One that was made since then came by the news, which keeps it from being removed.
                lacks |= !bounds.hasLeft(spec, data)
                        && ListedRecord.createdMsIn(spec, data) < dateMs + BoardClock.DATE_LAG_MS;
            }
        }
        return lacks;
    }

    boolean forgets(Item item) {
        return listing.collection(item.kind())
                .filter(spec -> bounds.forgets(spec, Json.read(item.data())))
                .isPresent();
    }

    /** None if anything on them is still to be settled, which a 304 would hide. */
    Map<String, KnownPage> knownPages() {
        return records.isSettled() && !secondRound ? seen : Map.of();
    }

    PollUpdate learned(long dateMs) {
        return pass.isScan()
                ? bounds.afterScan(dateMs)
                : bounds.afterNews(dateMs, changed, pagesWithRecords, pages)
                        .add(ListingMemory.setPages(listing, knownPages()));
    }

    /** The pages of scans are kept for a whole section, in which two listings can have one route. */
    private Optional<KnownPage> knownPage() {
        return secondRound
                ? Optional.empty()
                : Optional.ofNullable(known.get(pass.isScan() ? listing.field(walk.target()) : walk.target()))
                        .filter(page -> !mayHideALink(page));
    }

    /** A full last page gains a next link without a change to its body, and a 304 need not carry that link. */
    private boolean mayHideALink(KnownPage page) {
        boolean full = page.records() == recordsOnLastPage
                || PageWalk.hasValue(pass.reads().route(listing.first(), ""), Integer.toString(page.records()));
        return endsByLink() && !linksOn304 && page.next().isEmpty() && page.records() > 1 && full;
    }

    private boolean endsByLink() {
        return listing.first().paging() instanceof Paging.Link
                && listing.first().newest().isEmpty();
    }
}
