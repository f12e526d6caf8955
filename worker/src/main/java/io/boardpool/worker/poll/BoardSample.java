package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.util.Map;

/**
 * What the first page of {@code /board.json} shows about how the board can be read.
 *
 * @param paged whether the board answers with pages
 * @param conditions the headers that would make a second request conditional
 */
public record BoardSample(long threads, long pages, boolean paged, Map<String, String> conditions) {
    public static final String TARGET = Scan.target(0);

    public static BoardSample of(Outcome outcome) throws PollFailure {
        Outcome.Answered answer = PollFailure.expect(BoardRequest.poll(TARGET), outcome, 200);
        BoardDiff onPage = new BoardDiff(new ItemIndex());
        ScanPage page = ScanPage.read(answer.body(), 0, onPage);
        long shown = Math.max(1, onPage.threadCount());
        long threads = requireNonNullElse(page.total(), (long) onPage.threadCount());
        long pages = Math.max(1, (threads + shown - 1) / shown);
        return new BoardSample(
                threads,
                pages,
                page.total() != null,
                Validator.of(0, answer, page).conditions());
    }
}
