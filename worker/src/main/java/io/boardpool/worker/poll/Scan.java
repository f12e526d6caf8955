package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One pass over the pages of {@code /board.json}.
 *
 * <p>Threads are listed newest first. A new thread pushes the others down, so that one comes twice; only a
 * removal pulls them up, so that one is skipped. A scan has therefore missed no thread if the total never
 * fell and it counted as many as page one promised.
 */
final class Scan {
    private static final int PAGE_SIZE = 500;
    private static final int MOST_PAGES = 10_000;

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
        TORN
    }

    interface Fetcher {
        Outcome fetch(BoardRequest request);
    }

    private final Fetcher fetcher;
    private final Comparison comparison;
    private final List<Validator> stored;
    private final List<Validator> pages = new ArrayList<>();
    private int unchangedPages;
    private Optional<Instant> boardTime = Optional.empty();

    Scan(Fetcher fetcher, Comparison comparison, List<Validator> stored) {
        this.fetcher = fetcher;
        this.comparison = comparison;
        this.stored = stored;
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
            Page page = read(offset);
            afterPage.run();
            Long next = page.nextOffset();
            if (next == null) {
                return coverage();
            }
            if (offset == 0 && !stopAt.isEmpty() && stopAt.equals(page.updatedAt())) {
                return Coverage.FIRST_PAGE;
            }
            if (next <= offset || pages.size() == MOST_PAGES) {
                throw new PollFailure("/board.json is not a board: its pages never end");
            }
            offset = next;
        }
    }

    static String target(long offset) {
        return "/board.json?limit=" + PAGE_SIZE + "&offset=" + offset;
    }

    Page firstPage() {
        return pages.get(0).page();
    }

    String updatedAt() {
        return firstPage().updatedAt();
    }

    /** The board's clock as it answered the last page. */
    Optional<Instant> boardTime() {
        return boardTime;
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

    private Page read(long offset) throws PollFailure {
        Optional<Validator> known =
                stored.stream().filter(page -> page.offset() == offset).findFirst();
        BoardRequest request = new BoardRequest(
                BoardRequest.POLLER,
                target(offset),
                known.map(Validator::conditions).orElse(Map.of()),
                null,
                Duration.ZERO);
        Outcome.Answered answer =
                PollFailure.expect(request, fetcher.fetch(request), 200, known.isPresent() ? 304 : 200);
        Validator page = answer.status() == 304
                ? known.orElseThrow()
                : Validator.of(offset, answer, Page.read(answer.body(), offset == 0, comparison));
        unchangedPages += answer.status() == 304 ? 1 : 0;
        pages.add(page);
        boardTime = answer.date();
        return page.page();
    }

    private Coverage coverage() {
        if (unchangedPages == pages.size()) {
            return Coverage.WHOLE_BY_COUNT;
        }
        Long promised = pages.get(0).page().total();
        if (promised == null) {
            // With no total to count by, only a board that stood still can be trusted.
            boolean still =
                    pages.stream().allMatch(page -> page.page().updatedAt().equals(updatedAt()));
            boolean shifted = !still || (pages.size() > 1 && comparison.sawRepeats());
            return unchangedPages > 0 ? Coverage.AMBIGUOUS : shifted ? Coverage.TORN : Coverage.WHOLE;
        }
        if (unchangedPages > 0) {
            boolean addsUp = !totalFell() && comparison.threadCount() + comparison.unseenThreadCount() == promised;
            return addsUp ? Coverage.WHOLE_BY_COUNT : Coverage.AMBIGUOUS;
        }
        return !totalFell() && comparison.threadCount() == promised ? Coverage.WHOLE : Coverage.TORN;
    }

    private boolean totalFell() {
        long before = 0;
        for (Validator page : pages) {
            long total = requireNonNullElse(page.page().total(), 0L);
            if (total < before) {
                return true;
            }
            before = total;
        }
        return false;
    }
}
