package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.PollFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One scan of the pages of {@code /board.json}. {@link OffsetWalk} sees to it that no thread slips between two of them.
 * Threads that the total counts and no page shows are hidden, and are not taken for removed.
 */
final class ListingPager implements Pager {
    /** A board that names a next page for ever is read until this many in a row bring no new thread. */
    private static final int MOST_PAGES_WITHOUT_NEW_THREADS = 3;

    /** {@code pages} are those since the last place, and the rest is as it stands. */
    private record Place(List<PageValidator> pages, OffsetWalk walk, int unchangedPages, boolean sawOlderPage) {}

    private final BoardDiff diff;
    private final String path;
    private final ListingItems items;
    private final StoredCopy copy;
    private final List<PageValidator> stored;
    private final boolean conditional;
    private final boolean wasMalformed;
    private final boolean isRetry;
    private final List<PageValidator> pages = new ArrayList<>();
    private OffsetWalk walk = OffsetWalk.START;
    private int savedPages;
    private int unchangedPages;
    private int pagesWithoutNewThreads;
    private boolean sawOlderPage;

    ListingPager(RendezvousReads reads, Start start, List<JsonNode> places) {
        this.diff = start.diff();
        this.path = reads.path();
        this.items = new ListingItems(reads.profile(), diff);
        this.copy = start.state().copy();
        this.stored = PageValidator.fromJson(copy.validators());
        this.conditional = start.conditional();
        this.wasMalformed = !copy.oddWarning().isEmpty();
        this.isRetry = start.state().schedule().failures().any();
        for (JsonNode json : places) {
            Place place = Json.MAPPER.treeToValue(json, Place.class);
            if (!json.has("walk")) {
                throw new IllegalArgumentException("the place of another profile");
            }
            pages.addAll(place.pages());
            walk = place.walk();
            unchangedPages = place.unchangedPages();
            sawOlderPage = place.sawOlderPage();
        }
        savedPages = pages.size();
    }

    static String target(String path, long offset, int limit) {
        return path + "?limit=" + limit + "&offset=" + offset;
    }

    @Override
    public Optional<Page> next() {
        // Behind a 304 no count can tell which thread is gone, so the rest would be read for nothing.
        if (walk.ended() || endsInRepeats() || (unchangedPages > 0 && totalFell())) {
            return Optional.empty();
        }
        long offset = walk.nextOffset();
        return Optional.of(new Page(
                target(path, offset, ListingPage.SIZE),
                validatorOf(offset).map(PageValidator::conditions).orElse(Map.of())));
    }

    @Override
    public String accept(Outcome.Answered answer) throws PollFailure {
        long offset = walk.nextOffset();
        boolean unchanged = answer.status() == 304;
        PageValidator read =
                unchanged ? validatorOf(offset).orElseThrow() : PageValidator.of(offset, answer, parse(answer, offset));
        unchangedPages += unchanged ? 1 : 0;
        pages.add(read);
        walk = walk.after(offset, unchanged ? ListingPage.SIZE : items.lastListed(), read.page());
        String updatedAt = read.page().updatedAt();
        sawOlderPage |= answer.age().isCached()
                && Timestamps.plain(updatedAt).compareTo(Timestamps.plain(first().updatedAt())) < 0;
        return updatedAt;
    }

    @Override
    public JsonNode takePlace() {
        Place place =
                new Place(List.copyOf(pages.subList(savedPages, pages.size())), walk, unchangedPages, sawOlderPage);
        savedPages = pages.size();
        return Json.MAPPER.valueToTree(place);
    }

    @Override
    public String progress() {
        boolean counted = walk.total() >= 0 && !walk.ended();
        return (counted ? Math.min(walk.covered(), walk.total()) + " of " + walk.total() : diff.threadCount())
                + " threads";
    }

    @Override
    public Coverage coverage() {
        if (isUnchanged()) {
            return Coverage.WHOLE_BY_COUNT;
        }
        Long total = first().total();
        if (unchangedPages > 0) {
            // The news may have stored threads that came after page one.
            long count = (long) diff.threadCount() + diff.unseenThreadCount();
            boolean addsUp = total != null
                    && !wasMalformed
                    && items.threadsLeftOut() == 0
                    && !totalFell()
                    && (count == total || count == walk.total());
            return addsUp ? Coverage.WHOLE_BY_COUNT : Coverage.AMBIGUOUS;
        }
        // A thread on two pages shows that they shifted, unless it is there again when the read is tried again.
        boolean shifted = diff.sawRepeats() && !isRetry;
        long hidden;
        boolean inconsistent;
        if (total == null) {
            // With no total to count by, only a board that did not change during the scan can be trusted.
            hidden = items.countedButNotListed();
            inconsistent = shifted || differIn(ListingPage::updatedAt);
        } else if (differIn(ListingPage::total)) {
            hidden = walk.hidden();
            inconsistent = endsInRepeats();
        } else {
            hidden = total - diff.threadCount() - items.threadsLeftOut();
            inconsistent = shifted && hidden > diff.malformed().hiddenBefore();
            if (total < diff.threadCount()) {
                diff.malformed().warn("the board's total is " + total + " but it shows more threads");
            }
        }
        if (hidden > 0) {
            diff.malformed().hidden(hidden);
        }
        return inconsistent || (sawOlderPage && diff.unseenThreadCount() > 0) ? Coverage.INCONSISTENT : Coverage.WHOLE;
    }

    @Override
    public Summary summary() {
        // Pages that shifted during the scan get no validators.
        List<PageValidator> validators = diff.sawRepeats() || differIn(ListingPage::total)
                ? List.of()
                : pages.stream().filter(page -> !page.conditions().isEmpty()).toList();
        return new Summary(
                first().updatedAt(),
                copy.setBoard(first().fields(), first().total() != null || pages.size() > 1)
                        .set(RendezvousReads.THREADS, Objects.toString(first().total(), ""))
                        .add(copy.setValidators(validators.isEmpty() ? "" : Json.write(validators))),
                !validators.isEmpty() && conditionsOf(validators).equals(conditionsOf(stored)),
                isUnchanged());
    }

    /** Malformed records are stored for the board as a whole, so once a page of such a board has changed, all are needed. */
    private Optional<PageValidator> validatorOf(long offset) {
        boolean usable = conditional && (!wasMalformed || isUnchanged());
        return stored.stream().filter(page -> usable && page.offset() == offset).findFirst();
    }

    private ListingPage parse(Outcome.Answered answer, long offset) throws PollFailure {
        int before = diff.threadCount();
        ListingPage page = ListingPage.read(answer.body(), offset, items);
        pagesWithoutNewThreads = diff.threadCount() > before ? 0 : pagesWithoutNewThreads + 1;
        return endsInRepeats() ? page.asLast() : page;
    }

    private boolean endsInRepeats() {
        return pagesWithoutNewThreads >= MOST_PAGES_WITHOUT_NEW_THREADS;
    }

    private ListingPage first() {
        return pages.get(0).page();
    }

    private boolean isUnchanged() {
        return unchangedPages == pages.size();
    }

    private boolean differIn(Function<ListingPage, @Nullable Object> value) {
        return pages.stream().anyMatch(page -> !Objects.equals(value.apply(page.page()), value.apply(first())));
    }

    private boolean totalFell() {
        return walk.overlap() > 0;
    }

    private static List<Map<String, String>> conditionsOf(List<PageValidator> validators) {
        return validators.stream().map(PageValidator::conditions).toList();
    }
}
