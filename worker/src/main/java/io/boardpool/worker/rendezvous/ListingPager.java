package io.boardpool.worker.rendezvous;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.PollState;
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

/**
 * One pass over the pages of {@code /board.json}.
 *
 * <p>Threads are listed newest first. A new thread pushes the others down, so that one comes twice; only a
 * removal pulls them up, so that one is skipped. A scan has therefore missed no thread if the total never
 * fell, and no page is a cache's copy from before page one. Threads that the total counts and no page shows are
 * hidden, and are not taken for removed.
 */
final class ListingPager implements Pager {
    /** A board that names a next page for ever is read until this many in a row bring no new thread. */
    private static final int MOST_PAGES_WITHOUT_NEW_THREADS = 3;

    private final BoardDiff diff;
    private final ListingItems items;
    private final List<PageValidator> stored;
    private final boolean conditional;
    private final boolean wasMalformed;
    private final boolean isRetry;
    private final List<PageValidator> pages = new ArrayList<>();
    private @Nullable Long nextOffset = 0L;
    private int unchangedPages;
    private int pagesWithoutNewThreads;
    private boolean sawOlderPage;

    ListingPager(BoardDiff diff, PollState state, boolean conditional) {
        this.diff = diff;
        this.items = new ListingItems(diff);
        this.stored = PageValidator.fromJson(state.copy().validators());
        this.conditional = conditional;
        this.wasMalformed = !state.copy().oddWarning().isEmpty();
        this.isRetry = state.schedule().failures().any();
    }

    static String target(long offset) {
        return "/board.json?limit=" + ListingPage.SIZE + "&offset=" + offset;
    }

    @Override
    public Optional<Page> next() {
        return Optional.ofNullable(nextOffset)
                .map(offset -> new Page(
                        target(offset),
                        validatorOf(offset).map(PageValidator::conditions).orElse(Map.of())));
    }

    @Override
    public String accept(Outcome.Answered answer) throws PollFailure {
        long offset = requireNonNull(nextOffset);
        boolean unchanged = answer.status() == 304;
        PageValidator read =
                unchanged ? validatorOf(offset).orElseThrow() : PageValidator.of(offset, answer, parse(answer, offset));
        unchangedPages += unchanged ? 1 : 0;
        pages.add(read);
        nextOffset = read.page().nextOffset();
        String updatedAt = read.page().updatedAt();
        sawOlderPage |= answer.age().isCached()
                && Timestamps.plain(updatedAt).compareTo(Timestamps.plain(first().updatedAt())) < 0;
        return updatedAt;
    }

    @Override
    public Coverage coverage() {
        if (isUnchanged()) {
            return Coverage.WHOLE_BY_COUNT;
        }
        Long total = first().total();
        if (unchangedPages > 0) {
            boolean addsUp = total != null
                    && !wasMalformed
                    && items.threadsLeftOut() == 0
                    && !totalFell()
                    && diff.threadCount() + diff.unseenThreadCount() == total;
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
        } else {
            hidden = total - diff.threadCount() - items.threadsLeftOut();
            inconsistent = totalFell() || (shifted && hidden > diff.malformed().hiddenBefore());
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
                first().fields(),
                first().total() != null || pages.size() > 1,
                validators.isEmpty() ? "" : Json.write(validators),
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
        return pagesWithoutNewThreads < MOST_PAGES_WITHOUT_NEW_THREADS ? page : page.asLast();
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
        long before = 0;
        for (PageValidator page : pages) {
            long total = requireNonNullElse(page.page().total(), before);
            if (total < before) {
                return true;
            }
            before = total;
        }
        return false;
    }

    private static List<Map<String, String>> conditionsOf(List<PageValidator> validators) {
        return validators.stream().map(PageValidator::conditions).toList();
    }
}
