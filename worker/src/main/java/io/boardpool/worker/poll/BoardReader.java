package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.Edit;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when the board is read, reads it, and publishes the difference. */
final class BoardReader {
    private static final Logger LOG = LoggerFactory.getLogger(BoardReader.class);

    /** Without a Date header, the board's clock is taken to be at most a minute behind. */
    private static final long UNKNOWN_OFFSET = -60_000;

    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final Publisher publisher;
    private final Failures failures;

    BoardReader(PollSettings settings, LeaderRequests requests, FeedWriter writer, Publisher publisher) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.publisher = publisher;
        this.failures = new Failures("read", Note.READ_FAILURES, Note.READ_FAILING, settings);
    }

    /** Notes whether robots.txt keeps us from reading. True if the notes changed. */
    boolean tidy(Term term, PollState state) {
        String blocked =
                requests.allows(Scan.target(0)) ? "" : "robots.txt disallows /board.json, so the board is not read";
        if (blocked.equals(Note.BLOCKED.text(state))) {
            return false;
        }
        if (!blocked.isEmpty()) {
            LOG.warn("Polling: {}.", blocked);
        }
        writer.note(term, new Notes().set(Note.BLOCKED, blocked).fields());
        return true;
    }

    long dueAtMs(PollState state) {
        if (Note.BLOCKED.isIn(state)) {
            return Long.MAX_VALUE;
        }
        long wanted;
        if (Note.FORCE_READ.isIn(state)) {
            wanted = 0;
        } else if (Note.RETRY_READ_MS.isIn(state)) {
            wanted = Note.RETRY_READ_MS.number(state);
        } else {
            wanted = isTriggered(state) ? 0 : completeReadAtMs(state);
        }
        return Math.max(wanted, Note.EARLIEST_READ_MS.number(state));
    }

    private static long completeReadAtMs(PollState state) {
        return Math.min(Note.NEXT_READ_MS.number(state), state.readBackAtMs());
    }

    static boolean isTriggered(PollState state) {
        return !Note.PROBE_SEEN.text(state).equals(Note.PROBE_VALUE.text(state));
    }

    Duration tryRead(Term term, PollState state) {
        publisher.catchUp();
        return requests.withToken(term, Duration.ZERO, token -> {
            // Counted as failed beforehand, in case this process does not live to say otherwise.
            long failed = Note.READ_FAILURES.number(state) + 1;
            Notes ahead = new Notes()
                    .clear(Note.FORCE_READ)
                    .set(Note.READ_FAILURES, failed)
                    .set(Note.EARLIEST_READ_MS, token.grantedMs() + gap().toMillis())
                    .set(
                            Note.RETRY_READ_MS,
                            token.grantedMs() + settings.backoff().after(failed).toMillis());
            writer.note(term, ahead.fields());
            try {
                read(term, state, token);
            } catch (PollFailure failure) {
                Notes notes = new Notes();
                Duration wait = failures.add(state, failure, notes);
                writer.note(
                        term,
                        notes.set(Note.RETRY_READ_MS, state.nowMs() + wait.toMillis())
                                .fields());
            }
        });
    }

    private void read(Term term, PollState state, Token token) throws PollFailure {
        Deque<Token> bought = new ArrayDeque<>(List.of(token));
        Scan.Fetcher fetcher = request -> requests.allows(request.target())
                ? requests.send(
                        term, bought.isEmpty() ? requests.awaitToken(term, Duration.ZERO) : bought.pop(), request)
                : new Outcome.NotSent("robots.txt disallows one of its pages");
        List<Validator> validators = state.hasBaseline() ? Validator.fromJson(Note.VALIDATORS.text(state)) : List.of();
        String stopAt = mayStopEarly(state) ? Note.UPDATED_AT.text(state) : "";
        if (!scan(term, state, token, fetcher, validators, stopAt)) {
            scan(term, state, token, fetcher, List.of(), "");
        }
    }

    /** Returns false if only a scan without validators can tell what is gone. */
    private boolean scan(
            Term term, PollState state, Token token, Scan.Fetcher fetcher, List<Validator> validators, String stopAt)
            throws PollFailure {
        Comparison comparison = publisher.compare();
        Scan scan = new Scan(fetcher, comparison, validators);
        // A baseline has no order to keep, so each page is stored as it comes and the board is never held whole.
        Runnable afterPage = state.hasBaseline()
                ? () -> {}
                : () -> publisher.publish(term, comparison.takeEdits(), new Notes(), false);
        Scan.Coverage coverage = scan.run(stopAt, afterPage);
        if (coverage == Scan.Coverage.AMBIGUOUS) {
            return false;
        }
        List<Edit> edits = new ArrayList<>(comparison.takeEdits());
        if (coverage == Scan.Coverage.TORN) {
            publisher.publish(term, edits, new Notes(), false);
            throw new PollFailure("the pages of /board.json did not add up, so no removal was published");
        }
        Notes notes = new Notes()
                .clear(Note.RETRY_READ_MS, Note.PROBE_DEEP)
                .set(Note.PROBE_VALUE, Note.PROBE_SEEN.text(state))
                .set(Note.LAST_SUCCESS_MS, state.nowMs());
        failures.reset(state, notes);
        boolean whole = coverage != Scan.Coverage.FIRST_PAGE;
        if (whole) {
            edits.addAll(publisher.removals(comparison.removed(coverage == Scan.Coverage.WHOLE)));
            notes.set(Note.VALIDATORS, Validator.toJson(scan.validators()))
                    .set(Note.UPDATED_AT, scan.updatedAt())
                    .set(Note.BOARD_FIELDS, scan.firstPage().fields())
                    .set(Note.PAGED, scan.firstPage().total() == null ? "" : "true")
                    .set(Note.COMPLETE_READ_MS, token.grantedMs())
                    .set(
                            Note.CLOCK_OFFSET,
                            scan.boardTime()
                                    .map(time -> time.toEpochMilli() - state.nowMs())
                                    .orElse(UNKNOWN_OFFSET))
                    .set(
                            Note.NEXT_READ_MS,
                            state.nowMs() + settings.nextScheduledRead().toMillis());
        }
        if (isOnlyScheduled(state)) {
            Misses.suspect(
                    state,
                    edits.stream().filter(Edit::announced).count(),
                    requests.robots().crawlDelay(),
                    notes);
        }
        if (token.crowded()) {
            // With the budget half gone, a read of many pages earns a gap for each, and leaves agents their share.
            notes.set(Note.EARLIEST_READ_MS, token.grantedMs() + gap().toMillis() * scan.pageCount());
        }
        publisher.publish(term, edits, notes, whole);
        if (!state.hasBaseline()) {
            LOG.info("Loaded the board ({} threads) and published the baseline.", comparison.threadCount());
        }
        return true;
    }

    private Duration gap() {
        return Durations.max(settings.readGap(), requests.robots().crawlDelay());
    }

    private static boolean isOnlyScheduled(PollState state) {
        return state.hasBaseline()
                && !isTriggered(state)
                && Stream.of(Note.FORCE_READ, Note.RETRY_READ_MS).noneMatch(note -> note.isIn(state))
                && state.readBackAtMs() > state.nowMs();
    }

    /** Only a read that the probe alone asked for may trust {@code updated_at}. */
    private static boolean mayStopEarly(PollState state) {
        return state.hasBaseline()
                && Stream.of(Note.FORCE_READ, Note.RETRY_READ_MS, Note.PROBE_DEEP)
                        .noneMatch(note -> note.isIn(state))
                && completeReadAtMs(state) > state.nowMs();
    }
}
