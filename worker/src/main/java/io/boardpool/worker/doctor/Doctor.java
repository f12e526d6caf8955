package io.boardpool.worker.doctor;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.membership.RedisServerInfo;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import io.boardpool.worker.poll.BoardSample;
import io.boardpool.worker.poll.CounterProbe;
import io.boardpool.worker.poll.EventsPage;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.poll.ProbeMode;
import io.boardpool.worker.poll.PublishedLimits;
import io.boardpool.worker.poll.ReadProfile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the checks, and reports each finding as it is made. */
public final class Doctor {
    private static final Duration TRIAL_WAIT = Duration.ofSeconds(2);

    private final PollSettings poll;
    private final Budget budget;
    private final Gateway gateway;
    private final PublishedRulesStore publishedRules;
    private final DoctorRequests board;
    private final Consumer<Finding> report;

    public Doctor(
            ReadProfile profile,
            PollSettings poll,
            Budget budget,
            Gateway gateway,
            PublishedRulesStore publishedRules,
            Consumer<Finding> report,
            Consumer<String> progress) {
        this.poll = poll;
        this.budget = budget;
        this.gateway = gateway;
        this.publishedRules = publishedRules;
        this.board = new DoctorRequests(gateway, budget, progress);
        this.report = report;
    }

    /** Returns false if a pool cannot run on this server. */
    public boolean examineRedis(RedisServerInfo redis) {
        if (redis.objection().isPresent()) {
            report.accept(Finding.problem("Redis", redis.objection().get()));
            return false;
        }
        report.accept(Finding.ok(
                "Redis",
                "Version " + redis.version() + ", persistence (AOF) " + (redis.appendOnly() ? "on" : "off")
                        + ", eviction policy " + redis.evictionPolicy() + "."));
        redis.warnings().forEach(warning -> report.accept(Finding.note("Redis", warning)));
        return true;
    }

    public void examineBoard() {
        try {
            if (robots()) {
                limits();
                List<ProbeMode> working = Stream.of(
                                events(), counters(CounterProbe.METRICS), counters(CounterProbe.HEALTH))
                        .flatMap(Optional::stream)
                        .toList();
                reads().ifPresent(cost -> new Forecast(poll, gateway.robots().crawlDelay(), working, cost)
                        .findings()
                        .forEach(report));
            }
        } catch (DoctorRequests.HeldException held) {
            report.accept(Finding.problem("budget", held.getMessage() + " The rest was not checked."));
        }
    }

    private boolean robots() {
        Outcome outcome = board.get("/robots.txt");
        Optional<String> text = Robots.textOf(outcome);
        if (text.isEmpty()) {
            report.accept(Finding.problem(
                    "robots.txt",
                    "Unreachable (" + outcome.describe()
                            + "), and until it answers nothing else may be fetched. Check --board and the network."));
            return false;
        }
        gateway.obey(new Robots(text.get()));
        Duration delay = gateway.robots().crawlDelay();
        if (!gateway.allows(BoardSample.TARGET)) {
            report.accept(Finding.problem(
                    "robots.txt",
                    "It disallows /board.json. Ask the board's owner to allow the user agent boardpool."));
        } else if (!delay.isZero()) {
            report.accept(Finding.note(
                    "robots.txt",
                    "Its Crawl-delay is " + Durations.format(delay)
                            + ". A shorter --probe-interval or --read-gap has no effect."));
        } else {
            report.accept(
                    Finding.ok("robots.txt", text.get().isEmpty() ? "There is none." : "It allows reading the board."));
        }
        return true;
    }

    private void limits() {
        PublishedLimits published = PublishedLimits.of(board.get("/instructions"));
        String note = published.comparedWith(budget.rateLimits());
        String sentence = Character.toUpperCase(note.charAt(0)) + note.substring(1) + ".";
        if (published.limits().isEmpty()) {
            report.accept(Finding.note(
                    "limits",
                    sentence + " Check by hand that the board allows "
                            + budget.rateLimits().gets() + " GET and "
                            + budget.rateLimits().limit(Method.POST).toString().replaceFirst(" ", " POST ") + "."));
            return;
        }
        // They bind the doctor's own further requests too.
        publishedRules.publish(published.limits(), note);
        boolean same = published.limits().entrySet().stream()
                .allMatch(limit -> limit.getValue().equals(budget.rateLimits().limit(limit.getKey())));
        report.accept(same ? Finding.ok("limits", sentence) : Finding.note("limits", sentence));
    }

    private Optional<ProbeMode> events() {
        // Far beyond the head, so that no event ends the wait early.
        long since = Integer.MAX_VALUE;
        Outcome outcome = board.get(
                "/events?since=" + since + "&wait=" + TRIAL_WAIT.toSeconds() + "&limit=1", Map.of(), TRIAL_WAIT);
        Optional<EventsPage> page = answered(outcome).flatMap(answer -> EventsPage.read(answer, since));
        if (page.isPresent()
                && page.get().seqs().isEmpty()
                && board.lastTook().compareTo(TRIAL_WAIT.dividedBy(2)) < 0) {
            return probe(ProbeMode.EVENTS, false, "it returns at once, without waiting");
        }
        return probe(ProbeMode.EVENTS, page.isPresent(), why(outcome));
    }

    private Optional<ProbeMode> counters(CounterProbe probe) {
        Outcome outcome = board.get(probe.mode().path());
        return probe(probe.mode(), answered(outcome).flatMap(probe::read).isPresent(), why(outcome));
    }

    private Optional<ProbeMode> probe(ProbeMode mode, boolean works, String why) {
        if (works) {
            report.accept(Finding.ok(mode.path(), "Works as a probe."));
        } else if (poll.probe() == mode) {
            report.accept(Finding.problem(
                    mode.path(), "Does not work (" + why + "), but --probe names it. Use --probe auto."));
        } else {
            report.accept(Finding.note(
                    mode.path(), "Does not work (" + why + "). Nothing to do: --probe auto passes it over."));
        }
        return works ? Optional.of(mode) : Optional.empty();
    }

    private Optional<Forecast.ReadCost> reads() {
        if (!gateway.allows(BoardSample.TARGET)) {
            return Optional.empty();
        }
        Outcome first = board.get(BoardSample.TARGET);
        BoardSample sample;
        try {
            sample = BoardSample.of(first);
        } catch (PollFailure failure) {
            report.accept(Finding.problem(
                    "/board.json", failure.getMessage() + ". Check that --board is the board's base URL."));
            return Optional.empty();
        }
        String paging = sample.paged()
                ? "in pages; a read takes " + sample.pages() + " GET"
                : "all in one answer, with no paging";
        report.accept(Finding.ok("/board.json", sample.threads() + " threads, " + paging + "."));

        boolean conditional = !sample.conditions().isEmpty()
                && board.get(BoardSample.TARGET, sample.conditions(), Duration.ZERO) instanceof Outcome.Answered second
                && second.status() == 304;
        String none = sample.conditions().isEmpty()
                ? "There is no ETag or Last-Modified"
                : "A conditional request got no 304";
        report.accept(
                conditional
                        ? Finding.ok("validators", "An unchanged page costs a 304 and no body.")
                        : Finding.note(
                                "validators",
                                none
                                        + ", so each read fetches the whole board. A shorter --read-interval costs that more often."));
        long bytes = answered(first).map(Outcome.Answered::wireBytes).orElse(0L);
        return Optional.of(new Forecast.ReadCost(sample.pages(), bytes * sample.pages()));
    }

    private static Optional<Outcome.Answered> answered(Outcome outcome) {
        return outcome instanceof Outcome.Answered answer && answer.status() == 200
                ? Optional.of(answer)
                : Optional.empty();
    }

    private static String why(Outcome outcome) {
        return answered(outcome).isPresent() ? "its answer is not what it should be" : outcome.describe();
    }
}
