package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.coordinator.feed.FailureCount;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.ReadSchedule;
import io.boardpool.coordinator.feed.SavedScans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** Begins scans, stores their steps, and goes on with them after a failure or a change of leader. */
final class Scans implements ReadKind {
    private static final Logger LOG = LoggerFactory.getLogger(Scans.class);
    private static final long LOG_INTERVAL_MS = 10_000;

    /** A page that is refused this often in a row may have a cursor that has expired, so the scan starts again. */
    private static final int MOST_REFUSALS = 3;

    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final Publisher publisher;
    private final SavedScans saved;
    private final ScanResults results;
    private final FailurePolicy failures;
    private final Map<String, Scan> open = new HashMap<>();

    Scans(ReadProfile profile, PollSettings settings, LeaderRequests requests, FeedWriter writer, Publisher publisher) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.publisher = publisher;
        this.saved = new SavedScans(writer.redis());
        this.failures = new FailurePolicy("read", settings);
        this.results = new ScanResults(profile, settings, requests, writer, publisher, failures);
    }

    @Override
    public Optional<Read> open(SectionStep section) {
        return Optional.ofNullable(open.get(section.name())).map(scan -> scan.read);
    }

    @Override
    public Read beforePage(SectionStep section) {
        PollState state = section.state();
        ReadSchedule schedule = state.schedule();
        Scan scan = Optional.ofNullable(open.get(section.name()))
                .or(() -> resume(section))
                .orElse(null);
        if (scan == null) {
            PollUpdate begin = attempt(state, schedule.failures())
                    .add(schedule.begin(state.msAfter(settings.gap(requests.crawlDelay()))))
                    .add(state.scan()
                            .begin((schedule.forced() || state.scan().again())
                                    && !state.copy().shows(schedule.postedMs())));
            long beganMs = writer.updateSection(state, begin).loadedMs();
            scan = begin(
                    section.reads(), new ReadAttempt(state, beganMs, settings.readMax()), schedule.failures(), false);
        } else if (scan.read.isStalled()) {
            PollUpdate retry = attempt(state, scan.read.failures());
            writer.updateSection(
                    state, schedule.forced() ? retry.add(state.scan().postponeForcedRead()) : retry);
        }
        open.put(section.name(), scan);
        return scan.read;
    }

    /** {@code inFull} rules out validators, counters and an early end. */
    private Scan begin(SectionReads section, ReadAttempt attempt, FailureCount before, boolean inFull) {
        return new Scan(newRead(section, attempt, before, inFull, List.of()), publisher.position());
    }

    private Optional<Scan> resume(SectionStep section) {
        PollState state = section.state();
        List<Scan.Step> steps = Scan.Step.parse(saved.load(state));
        if (steps.isEmpty()) {
            return Optional.empty();
        }
        ReadAttempt attempt = new ReadAttempt(state, steps.get(0).beganMs(), settings.readMax());
        try {
            Scan scan =
                    new Scan(newRead(section.reads(), attempt, state.schedule().failures(), true, steps), steps);
            LOG.info(
                    "Going on with the scan of {} after page {}.",
                    section.reads().route(),
                    scan.read.pages());
            return Optional.of(scan);
        } catch (IllegalArgumentException | JacksonException unfit) {
            LOG.info(
                    "The stored scan of {} does not fit the profile, so it starts again.",
                    section.reads().route());
            return Optional.empty();
        }
    }

    private Read newRead(
            SectionReads section, ReadAttempt attempt, FailureCount before, boolean inFull, List<Scan.Step> steps) {
        PollState state = attempt.state();
        BoardDiff diff = publisher.newDiff(state);
        steps.forEach(step -> diff.restore(step.seen()));
        boolean conditional = !inFull && state.isLoaded() && attempt.mayUseValidators();
        Pager.Start start = new Pager.Start(diff, state, requests.gateway().boardUrl(), conditional);
        Optional<Pager> counters = !inFull && attempt.mayCheckCounters(settings.countersSuffice())
                ? section.checkCounters(start)
                : Optional.empty();
        Pager pager = counters.filter(check ->
                        requests.gateway().allows(check.next().orElseThrow().target()))
                .orElseGet(() ->
                        section.scan(start, steps.stream().map(Scan.Step::place).toList()));
        return new Read(section, attempt, diff, pager, before, !inFull && attempt.mayStopEarly());
    }

    @Override
    public void afterPage(Read read, PollState state) {
        Scan scan = requireNonNull(open.get(state.section()));
        if (scan.isTimeToSave(state.isLoaded())) {
            save(scan, state);
        } else {
            writer.updateSection(state, progress(scan, state));
        }
        if (!state.isLoaded() && state.nowMs() - scan.loggedMs >= LOG_INTERVAL_MS) {
            scan.loggedMs = state.nowMs();
            LOG.info("{}, {}.", read.section.route(), scan.progress(false));
        }
    }

    /** Before the news of a section is read, so that the two never hold the same change. */
    void saveIfHolding(SectionStep section) {
        Scan scan = open.get(section.name());
        if (scan != null && scan.hasUnsavedPages()) {
            save(scan, section.state());
        }
    }

    /** The edits go first. If the step is then lost, its pages are read again and show nothing new. */
    private void save(Scan scan, PollState state) {
        results.publishPart(scan, state, publisher.takeEdits(scan.read.diff));
        int step = scan.steps();
        saved.save(state, step, scan.takeStep(), scan.read.isStalled() ? new PollUpdate() : progress(scan, state));
    }

    private PollUpdate progress(Scan scan, PollState state) {
        FailureCount before = scan.read.failures();
        PollUpdate update = before.any()
                ? new PollUpdate()
                : failures.reset(state.schedule().failures());
        return update.add(attempt(state, before))
                .add(ScanResults.takeTrigger(scan))
                .add(state.scan().show(scan.progress(state.isLoaded())));
    }

    private PollUpdate attempt(PollState state, FailureCount before) {
        return state.schedule().attempt(before, state.msAfter(settings.backoff().after(before.count() + 1)));
    }

    @Override
    public void conclude(Read read, PollState state, Pager.Coverage coverage) throws PollFailure {
        Scan scan = requireNonNull(open.remove(state.section()));
        try {
            if (coverage == Pager.Coverage.AMBIGUOUS) {
                Scan again = begin(read.section, read.attempt, read.failures(), true);
                again.tookTrigger = scan.tookTrigger;
                open.put(state.section(), again);
            } else {
                results.conclude(scan, state, coverage);
            }
        } catch (PollFailure failure) {
            dropSteps(scan, state);
            throw failure;
        }
        dropSteps(scan, state);
    }

    @Override
    public void fail(Read read, PollState state, PollFailure failure) {
        PollUpdate update = new PollUpdate();
        long retryMs = failures.add(read.failures(), failure, state.nowMs(), update);
        read.stall();
        Scan scan = open.get(state.section());
        int most = failure.heldThePool() ? 2 * settings.backoff().maxAttempts() : MOST_REFUSALS;
        if (scan != null && (read.pages() == 0 || read.failures().count() % most == 0)) {
            open.remove(state.section());
            results.publishPart(scan, state, publisher.takeEdits(read.diff));
            dropSteps(scan, state);
        } else if (scan != null && scan.hasUnsavedPages()) {
            save(scan, state);
        }
        writer.updateSection(state, update.add(state.schedule().retryAt(retryMs)));
    }

    private void dropSteps(Scan scan, PollState state) {
        if (scan.read.pages() > 1 || scan.steps() > 0) {
            saved.drop(state);
        }
    }

    @Override
    public boolean isIdle() {
        return open.isEmpty();
    }

    @Override
    public void forget() {
        open.clear();
    }
}
