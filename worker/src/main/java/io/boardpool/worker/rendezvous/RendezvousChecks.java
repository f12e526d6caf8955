package io.boardpool.worker.rendezvous;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.poll.Probe;
import io.boardpool.worker.poll.ReadChecks;
import io.boardpool.worker.profile.ProfileSpec;
import io.lettuce.core.resource.Delay;
import java.time.Duration;
import java.util.Optional;

/** The doctor's checks of the Agent Rendezvous Board. */
record RendezvousChecks(ProfileSpec profile) implements ReadChecks {
    private static final Duration TRIAL_WAIT = Duration.ofSeconds(2);

    /** Far beyond the head, so that no event ends the trial's wait early. */
    private static final long TRIAL_SINCE = Integer.MAX_VALUE;

    @Override
    public Sample sample(Outcome.Answered firstPage) throws PollFailure {
        BoardDiff diff = new BoardDiff(new ItemIndex(ListedItem::indexEntry));
        ListingPage page = ListingPage.read(firstPage.body(), 0, new ListingItems(profile, diff));
        long shown = Math.max(1, diff.threadCount());
        long threads = requireNonNullElse(page.total(), (long) diff.threadCount());
        long pages = Math.max(1, (threads + shown - 1) / shown);
        return new Sample(
                threads,
                pages,
                page.total() != null,
                PageValidator.of(0, firstPage, page).conditions());
    }

    @Override
    public BoardRequest trial(Probe probe) {
        return probe instanceof EventsProbe
                ? EventsProbe.request(TRIAL_SINCE, TRIAL_WAIT, 1)
                : BoardRequest.poll(probe.route());
    }

    @Override
    public Optional<String> objection(Probe probe, Outcome.Answered answer, Duration took) {
        Optional<String> wrong = Optional.of("its answer is not what it should be");
        if (probe instanceof CounterProbe counters) {
            return counters.read(answer).isPresent() ? Optional.empty() : wrong;
        }
        Optional<EventsPage> page = EventsPage.read(answer, TRIAL_SINCE);
        if (page.isEmpty()) {
            return wrong;
        }
        boolean atOnce = page.get().seqs().isEmpty() && EventsProbe.returnedEarly(TRIAL_WAIT, took);
        return atOnce ? Optional.of("it returns at once, without waiting") : Optional.empty();
    }

    @Override
    public Delay delay(Probe probe, PollSettings settings, Duration crawlDelay) {
        Duration interval = Durations.max(settings.probeInterval(), crawlDelay);
        String probed = "within " + Durations.format(interval.plus(interval.dividedBy(5)));
        String late = "up to " + Durations.format(settings.readMax());
        if (probe.equals(CounterProbe.METRICS)) {
            return new Delay("New items, status changes and removals arrive " + probed + ".", "--probe-interval");
        }
        if (probe.equals(CounterProbe.HEALTH)) {
            return new Delay("Threads arrive " + probed + ", but replies take " + late + ".", "--read-interval");
        }
        return new Delay(
                "New items arrive " + (crawlDelay.isZero() ? "within a second" : "within the Crawl-delay")
                        + " on a quiet board, and within " + Durations.format(settings.gap(crawlDelay))
                        + " on a busy one. Plain status changes and removals take " + late + ".",
                "--read-interval");
    }
}
