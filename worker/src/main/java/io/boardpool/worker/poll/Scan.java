package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Timestamps;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * One pass over the pages of {@code /board.json}.
 *
 * <p>Threads are listed newest first. A new thread pushes the others down, so that one comes twice; only a
 * removal pulls them up, so that one is skipped. A scan has therefore missed no thread if the total never
 * fell, and no page is a cache's copy from before page one. Threads that the total counts and no page shows are
 * hidden, and are not taken for removed.
 */
final class Scan {
    private static final int MOST_PAGES = 10_000;
    private static final int MOST_PAGES_WITHOUT_NEWS = 3;

    enum Coverage {
        /** Every thread was seen. */
        WHOLE,
        /** Some pages were a 304, and the count shows that no thread is gone. */
        WHOLE_BY_COUNT,
        /** Page one showed the stored {@code updated_at}, and the scan ended there. */
        FIRST_PAGE,
        /** Some pages were a 304 and a thread is gone: only a scan without validators can tell which. */
        AMBIGUOUS,
        /** The pages did not add up. */
        TORN,
        /** A page may be older than the stored copy, and the scan ended there. */
        OLDER
    }

    interface Fetcher {
        Outcome fetch(BoardRequest request);
    }

    /**
     * How to ask for the pages.
     *
     * @param validators those of the last complete scan, or none
     * @param wasOdd whether that scan found odd records
     * @param bypassCaches whether to ask caches to check with the board
     * @param isRetry whether the last read failed
     */
    record Plan(List<Validator> validators, boolean wasOdd, boolean bypassCaches, boolean isRetry) {
        Plan withoutValidators() {
            return new Plan(List.of(), wasOdd, bypassCaches, isRetry);
        }
    }

    private final Fetcher fetcher;
    private final BoardDiff comparison;
    private final Plan plan;
    private final Freshness freshness;
    private final LongSupplier redisClock;
    private final List<Validator> pages = new ArrayList<>();
    private int unchangedPages;
    private int pagesWithoutNews;
    private boolean sawOlderPage;

    Scan(Fetcher fetcher, BoardDiff comparison, Plan plan, Freshness freshness, LongSupplier redisClock) {
        this.fetcher = fetcher;
        this.comparison = comparison;
        this.plan = plan;
        this.freshness = freshness;
        this.redisClock = redisClock;
    }

    /**
     * Reads the pages.
     *
     * @param stopAt the {@code updated_at} on page one that ends the scan there; empty to read on regardless
     * @param afterPage runs after each page that was a board
     */
    Coverage run(String stopAt, Runnable afterPage) throws PollFailure {
        long offset = 0;
        while (true) {
            if (!read(offset)) {
                return Coverage.OLDER;
            }
            ScanPage page = pages.get(pages.size() - 1).page();
            afterPage.run();
            Long next = page.nextOffset();
            if (next == null) {
                return coverage();
            }
            if (offset == 0 && !stopAt.isEmpty() && stopAt.equals(page.updatedAt())) {
                return Coverage.FIRST_PAGE;
            }
            if (pages.size() == MOST_PAGES) {
                throw new PollFailure("/board.json is not a board: its pages never end");
            }
            offset = next;
        }
    }

    static String target(long offset) {
        return "/board.json?limit=" + ScanPage.SIZE + "&offset=" + offset;
    }

    ScanPage firstPage() {
        return pages.get(0).page();
    }

    String updatedAt() {
        return firstPage().updatedAt();
    }

    /** True if every page was a 304. */
    boolean isUnchanged() {
        return unchangedPages == pages.size();
    }

    int pageCount() {
        return pages.size();
    }

    /** The validators to store once a whole scan is published. Pages that shifted under it have none. */
    List<Validator> validators() {
        return comparison.sawRepeats()
                        || pages.stream()
                                        .map(page -> page.page().total())
                                        .distinct()
                                        .count()
                                > 1
                ? List.of()
                : pages.stream().filter(page -> !page.conditions().isEmpty()).toList();
    }

    /** Returns false if the page may be older than the stored copy. */
    private boolean read(long offset) throws PollFailure {
        // What is odd is noted for the board as a whole, so once a page of an odd board has changed, all are needed.
        Optional<Validator> known = plan.validators().stream()
                .filter(page -> page.offset() == offset && (!plan.wasOdd() || isUnchanged()))
                .findFirst();
        Map<String, String> headers =
                new HashMap<>(known.map(Validator::conditions).orElse(Map.of()));
        if (plan.bypassCaches()) {
            headers.putAll(Freshness.NO_CACHE);
        }
        BoardRequest request = new BoardRequest(BoardRequest.POLLER, target(offset), headers, null, Duration.ZERO);
        long sentMs = redisClock.getAsLong();
        Outcome.Answered answer =
                PollFailure.expect(request, fetcher.fetch(request), 200, known.isPresent() ? 304 : 200);
        long receivedMs = redisClock.getAsLong();
        Validator page =
                answer.status() == 304 ? known.orElseThrow() : Validator.of(offset, answer, parse(answer, offset));
        unchangedPages += answer.status() == 304 ? 1 : 0;
        pages.add(page);
        sawOlderPage |= answer.age().isCached()
                && Timestamps.plain(page.page().updatedAt()).compareTo(Timestamps.plain(updatedAt())) < 0;
        return freshness.admit(answer, page.page().updatedAt(), sentMs, receivedMs);
    }

    /** A board that names a next page for ever is read until its pages bring no more threads. */
    private ScanPage parse(Outcome.Answered answer, long offset) throws PollFailure {
        int before = comparison.threadCount();
        ScanPage page = ScanPage.read(answer.body(), offset, comparison);
        pagesWithoutNews = comparison.threadCount() > before ? 0 : pagesWithoutNews + 1;
        return pagesWithoutNews < MOST_PAGES_WITHOUT_NEWS ? page : page.asLast();
    }

    private Coverage coverage() {
        if (isUnchanged()) {
            return Coverage.WHOLE_BY_COUNT;
        }
        Long promised = firstPage().total();
        if (unchangedPages > 0) {
            boolean addsUp = promised != null
                    && !plan.wasOdd()
                    && comparison.otherEntries() == 0
                    && !totalFell()
                    && comparison.threadCount() + comparison.unseenThreadCount() == promised;
            return addsUp ? Coverage.WHOLE_BY_COUNT : Coverage.AMBIGUOUS;
        }
        // A thread on two pages shows that they shifted, unless it is there again when the read is tried again.
        boolean shifted = comparison.sawRepeats() && !plan.isRetry();
        long hidden;
        boolean torn;
        if (promised == null) {
            // With no total to count by, only a board that stood still can be trusted.
            hidden = comparison.countedButNotListed();
            torn = shifted
                    || !pages.stream().allMatch(page -> page.page().updatedAt().equals(updatedAt()));
        } else {
            hidden = promised - comparison.threadCount() - comparison.otherEntries();
            torn = totalFell() || (shifted && hidden > comparison.malformed().hiddenBefore());
            if (promised < comparison.threadCount()) {
                comparison.malformed().name("the board's total is " + promised + " but it shows more threads");
            }
        }
        if (hidden > 0) {
            comparison.malformed().hidden(hidden);
        }
        return torn || (sawOlderPage && comparison.unseenThreadCount() > 0) ? Coverage.TORN : Coverage.WHOLE;
    }

    private boolean totalFell() {
        long before = 0;
        for (Validator page : pages) {
            long total = requireNonNullElse(page.page().total(), before);
            if (total < before) {
                return true;
            }
            before = total;
        }
        return false;
    }
}
