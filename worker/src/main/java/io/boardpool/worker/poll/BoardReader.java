package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.NextStep.Kind;
import io.boardpool.worker.poll.Pager.Coverage;
import io.boardpool.worker.poll.ReadTurns.Turn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one reader: takes the scans and the news of all sections forward, by one page in each step. */
final class BoardReader {
    private static final Logger LOG = LoggerFactory.getLogger(BoardReader.class);

    private final ReadProfile profile;
    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final Publisher publisher;
    private final Scans scans;
    private final NewsReads news;
    private final SectionPlanner planner;
    private final ReadTurns turns = new ReadTurns();
    private final ReadShare share = new ReadShare();

    /** The term in which the open reads began. */
    private @Nullable Term term;

    BoardReader(
            ReadProfile profile,
            PollSettings settings,
            LeaderRequests requests,
            FeedWriter writer,
            Publisher publisher) {
        this.profile = profile;
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.publisher = publisher;
        this.planner = new SectionPlanner(profile, writer, publisher, this::catchUp);
        this.scans = new Scans(profile, settings, requests, writer, publisher);
        this.news = new NewsReads(settings, requests, writer, publisher, scans);
    }

    /** Empty unless a read is under way. */
    Optional<Term> termOfOpenReads() {
        return scans.isIdle() && news.isIdle() ? Optional.empty() : Optional.ofNullable(term);
    }

    void forget() {
        scans.forget();
        news.forget();
        publisher.forget();
    }

    /** Brings the stored plans up to date with what others have asked for, and returns the state after that. */
    PollState plan(PollState loaded) {
        if (termOfOpenReads().filter(began -> !began.equals(loaded.term())).isPresent()) {
            forget();
        }
        term = loaded.term();
        return planner.plan(loaded);
    }

    /** Stores for which sections robots.txt forbids reading. True if that has changed. */
    boolean updateBlocked(PollState board) {
        PollUpdate update = new PollUpdate();
        for (SectionStep section : profile.sectionsIn(board)) {
            boolean allowed = requests.gateway().allows(section.reads().firstTarget());
            String blocked =
                    allowed ? "" : "robots.txt disallows " + section.reads().route() + ", so the board is not read";
            if (!blocked.equals(section.state().schedule().blocked())) {
                update.add(section.state().schedule().block(blocked).in(section.name()));
                if (!allowed) {
                    LOG.warn("Polling: {}.", blocked);
                }
            }
        }
        if (update.fields().isEmpty()) {
            return false;
        }
        writer.update(board.term(), update);
        return true;
    }

    /** The page to read now, or else the earliest that is planned. */
    Optional<Turn> nextTurn(PollState board, long nowMs) {
        List<Turn> wanted = new ArrayList<>();
        for (SectionStep section : profile.sectionsIn(board)) {
            Optional<Read> openNews = news.open(section);
            long newsMs = openNews.isEmpty()
                    ? section.newsAtMs(settings.probe() != ProbeMode.OFF)
                    : openNews.get().isStalled() ? section.state().news().earliestMs() : 0;
            wanted.add(new Turn(section, new NextStep(Kind.NEWS, newsMs)));
            // Two reads of one section would each hold the same change, and both publish it.
            if (openNews.isEmpty()) {
                Optional<Read> scan = scans.open(section);
                boolean goesOn = scan.isPresent() || section.state().scan().steps() > 0;
                long scanMs = scan.filter(read -> !read.isStalled()).isPresent() ? 0 : section.scanAtMs();
                wanted.add(new Turn(section, new NextStep(goesOn ? Kind.MORE : Kind.READ, scanMs)));
            }
        }
        return turns.next(wanted, nowMs);
    }

    /** Reads that page if there is a permit for it. Returns when to take the next step. */
    Duration tryRead(Turn turn) {
        PollState state = turn.section().state();
        Kind kind = turn.step().kind();
        catchUp();
        Consumer<Permit> work = permit -> {
            share.take(permit.grantedMs(), permit.spacing());
            turns.serve(turn);
            readPage(kind == Kind.NEWS ? news : scans, turn.section(), permit);
        };
        if (kind == Kind.NEWS && !news.prepare(turn.section())) {
            return Duration.ZERO;
        }
        boolean urgent = kind != Kind.MORE || turns.scanIsOverdue();
        Duration untilAhead = share.untilAhead(urgent, state.nowMs());
        if (!untilAhead.isZero()) {
            return Durations.min(untilAhead, requests.withSparePermit(state.term(), work));
        }
        return urgent
                ? requests.withPermit(state.term(), Duration.ZERO, work)
                : requests.withScanPermit(state.term(), work);
    }

    private void readPage(ReadKind kind, SectionStep section, Permit permit) {
        PollState state = section.state();
        Read read = kind.beforePage(section);
        try {
            BoardRequest request = read.nextRequest(requests.headers(section.reads()));
            if (!requests.gateway().allows(request.target())) {
                throw new PollFailure(request, new Outcome.NotSent("robots.txt disallows one of its pages"));
            }
            requests.send(state.term(), permit, request, response -> takePage(kind, read, state, response));
        } catch (PollFailure unsent) {
            kind.fail(read, state, unsent);
        }
    }

    private static void takePage(ReadKind kind, Read read, PollState state, PollResponse response) {
        try {
            Optional<Coverage> end = read.accept(response, state.news().changedMs());
            if (end.isPresent()) {
                kind.conclude(read, state, end.get());
            } else {
                kind.afterPage(read, state);
            }
        } catch (PollFailure failure) {
            kind.fail(read, state, failure);
        }
    }

    /** Open reads compare with the index that they began with, and nobody else publishes during their term. */
    private void catchUp() {
        if (termOfOpenReads().isEmpty()) {
            publisher.catchUp(profile);
        }
    }
}
