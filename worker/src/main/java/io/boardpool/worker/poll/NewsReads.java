package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Begins and ends the reads that fetch only what has changed. What one finds is published together, in order. */
final class NewsReads implements ReadKind {
    /** A backlog of more pages is published in parts, which bounds the memory that it takes. */
    private static final int MOST_PAGES_HELD = 50;

    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final Publisher publisher;
    private final Scans scans;
    private final FailurePolicy failures;
    private final Map<String, Read> open = new HashMap<>();

    NewsReads(PollSettings settings, LeaderRequests requests, FeedWriter writer, Publisher publisher, Scans scans) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.publisher = publisher;
        this.scans = scans;
        this.failures = new FailurePolicy("read of the news", settings);
    }

    /** Stores what the section's scan holds. Returns false, and asks for a scan, if the news cannot give what is wanted. */
    boolean prepare(SectionStep section) {
        scans.saveIfHolding(section);
        PollState state = section.state();
        if (open.containsKey(section.name()) || newRead(section).isPresent()) {
            return true;
        }
        writer.updateSection(state, state.news().drop().add(state.schedule().force()));
        return false;
    }

    @Override
    public Optional<Read> open(SectionStep section) {
        return Optional.ofNullable(open.get(section.name()));
    }

    @Override
    public Read beforePage(SectionStep section) {
        PollState state = section.state();
        Read read = open.get(section.name());
        if (read != null) {
            return read;
        }
        Duration interval = BackoffPolicy.jittered(Durations.max(settings.probeInterval(), requests.crawlDelay()));
        writer.updateSection(
                state, state.news().begin(state.msAfter(interval), state.msAfter(settings.gap(requests.crawlDelay()))));
        read = newRead(section).orElseThrow();
        open.put(section.name(), read);
        return read;
    }

    private Optional<Read> newRead(SectionStep section) {
        PollState state = section.state();
        ReadAttempt attempt = new ReadAttempt(state, state.loadedMs(), settings.readMax());
        BoardDiff diff = publisher.newDiff(state);
        return section.reads()
                .readNews(new Pager.Start(diff, state, requests.gateway().boardUrl(), attempt.mayUseValidators()))
                .map(pager -> new Read(
                        section.reads(), attempt, diff, pager, state.news().failures(), false));
    }

    @Override
    public void afterPage(Read read, PollState state) {
        if (read.pages() % MOST_PAGES_HELD == 0) {
            publish(read, state, items -> new PollUpdate());
        }
    }

    @Override
    public void conclude(Read read, PollState state, Pager.Coverage coverage) throws PollFailure {
        open.remove(state.section());
        PollState before = read.attempt.state();
        boolean wanted = !before.news().pending().isEmpty();
        if (coverage == Pager.Coverage.STALE_COPY) {
            if (wanted || before.firstDoubtMs() <= read.attempt.beganMs()) {
                throw new PollFailure("a cache serves an old copy of " + read.section.route());
            }
            return;
        }
        Pager.Summary summary = read.pager.summary();
        PollUpdate update = state.news()
                .succeed()
                .add(failures.reset(state.news().failures()))
                .add(state.copy().succeedAt(state.nowMs()))
                .add(state.copy().setFreshness(read.freshness.toJson()))
                .add(summary.learned());
        if (!summary.updatedAt().isEmpty()) {
            update.add(state.copy().setUpdatedAt(summary.updatedAt()));
        }
        update.add(
                coverage == Pager.Coverage.WHOLE
                        ? whatItShows(read, state)
                        : state.schedule().force());
        publish(read, state, items -> update.add(read.section.afterNews(before, state, items)));
    }

    /** Which of the pool's posts the items now show, and which posts in doubt they can settle. */
    private static PollUpdate whatItShows(Read read, PollState state) {
        PollState before = read.attempt.state();
        SectionReads.News news = read.section.news(before);
        PollUpdate update = new PollUpdate();
        long postedMs = before.schedule().postedMs();
        boolean scanIsToShowOne = before.schedule().forced()
                || before.scan().again()
                || before.scan().forPost();
        if (news.showsWrites() && !scanIsToShowOne && read.copyMs() >= postedMs) {
            update.add(state.copy().showPostsThrough(postedMs));
        }
        if (news.settlesDoubts() && before.firstDoubtMs() <= read.attempt.beganMs()) {
            // Only a scan stores the malformed records, any of which may be the post.
            boolean sawAll = read.diff.malformed().count() == 0;
            update.add(sawAll ? state.copy().completeAt(read.copyMs()) : scanUnlessUnderWay(state));
        }
        return update;
    }

    private static PollUpdate scanUnlessUnderWay(PollState state) {
        return state.schedule().retryMs().isPresent()
                ? new PollUpdate()
                : state.schedule().force();
    }

    @Override
    public void fail(Read read, PollState state, PollFailure failure) {
        PollUpdate update = new PollUpdate();
        long retryMs = failures.add(read.failures(), failure, state.nowMs(), update);
        read.stall();
        // While the whole board is failing, no scan loses anything by waiting for this read.
        boolean goesOn = read.pages() > 0
                && failure.heldThePool()
                && read.failures().count() < settings.backoff().maxAttempts();
        if (!goesOn) {
            open.remove(state.section());
        }
        writer.updateSection(
                state,
                update.add(state.news().notBefore(Math.max(retryMs, state.news().nextMs()), retryMs)));
    }

    private void publish(Read read, PollState state, Function<ItemIndex, PollUpdate> last) {
        List<ItemEdit> edits = publisher.takeEdits(read.diff);
        PollUpdate first = state.copy()
                .setFreshness(read.freshness.toJson())
                .add(state.news().changeAt(state.nowMs()));
        publisher.publish(state, edits, first, last, false);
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
