package io.boardpool.worker.listing;

import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.TimeForm;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Which of a listing's records the pool keeps, by {@code since} or {@code newest}, and how far one pass has come in them. */
final class ListingBounds {
    /** An edge writes the {@code Date} by its own clock, and the board's may be this much behind. */
    private static final long CLOCK_SLACK_MS = 60_000;

    private final DeclaredListing listing;
    private final CollectionSpec spec;
    private final PassContext pass;
    private final ListingMemory memory;
    private NewestWindow window = NewestWindow.START;
    private Optional<TimeForm> form;
    private long latestMs = ListedRecord.NO_TIME;

    /** When the newest of the records that this scan forgets was created. */
    private long forgottenMs = ListedRecord.NO_TIME;

    ListingBounds(DeclaredListing listing, PassContext pass, ListingMemory memory) {
        this.listing = listing;
        this.spec = listing.first();
        this.pass = pass;
        this.memory = memory;
        this.form = spec.since().flatMap(CollectionSpec.Since::form).or(memory::form);
    }

    NewestWindow window() {
        return window;
    }

    Optional<TimeForm> form() {
        return form;
    }

    void restore(NewestWindow stored, Optional<TimeForm> learned) {
        window = stored;
        form = learned;
    }

    /** Until a record has shown how the server writes its times, the list is asked for without {@code since}. */
    String firstTarget() {
        String route = pass.reads().route(spec, "");
        long fromMs = pass.isScan() ? pass.horizonMs() : newsFromMs();
        return spec.since()
                .flatMap(since -> form.map(
                        known -> PageWalk.withSince(route, since, known, Instant.ofEpochMilli(Math.max(0, fromMs)))))
                .orElse(route);
    }

    /** A post whose request hung can show long after the time that it carries, when the mark has passed it. */
    private long newsFromMs() {
        long markMs = memory.mark().map(SinceMark::ms).orElse(pass.horizonMs());
        long offsetMs = pass.state().copy().clockOffsetMs().orElse(0L);
        return pass.state()
                .earliestInDoubtMs()
                .map(sentMs -> Math.min(markMs, Math.max(pass.horizonMs(), sentMs + offsetMs - CLOCK_SLACK_MS)))
                .orElse(markMs);
    }

    /** True if these records have just shown the form of the times, so that the list can be asked for with a filter. */
    boolean learnsForm(List<JsonSpan> records) {
        if (form.isPresent() || spec.since().isEmpty()) {
            return false;
        }
        form = records.stream()
                .flatMap(record -> record.at(spec.since().get().at()).map(JsonSpan::scalar).stream())
                .filter(time -> TimeForm.parse(time).isPresent())
                .map(TimeForm::of)
                .findFirst();
        return form.isPresent();
    }

    /** Counts one entry of a page, with its first usable record. False if the window has ended before it. */
    boolean admit(Optional<ListedRecord> first) {
        if (spec.newest().isEmpty()) {
            return true;
        }
        boolean stored = first.filter(pass.reporter()::isStored).isPresent();
        boolean isNew = first.filter(record -> !stored && !isOld(record)).isPresent();
        if (isFull() || (window.count() >= spec.newest().get() && first.isPresent() && !isNew)) {
            window = new NewestWindow(window.count(), window.lastMs(), window.ordered(), window.sawStored(), false);
            return false;
        }
        window = first.isEmpty()
                ? window.afterUnusable()
                : window.after(first.get().createdMs(), stored, isNew);
        return true;
    }

    /** Whether the page that was just read is the last that the pass needs. */
    boolean endsHere() {
        return isFull() || (endsAtStored() && !window.lastWasNew());
    }

    /** The news of a window lies at its top, unless it may be a reply under any of its threads. */
    boolean endsAtStored() {
        return spec.newest().isPresent() && !pass.isScan() && listing.replies().isEmpty();
    }

    private boolean isFull() {
        return spec.newest()
                .filter(size -> window.isFull(size, pass.state().isLoaded()))
                .isPresent();
    }

    /** False for a record from before the history, which a server that ignores the filter sends too. */
    boolean keeps(ListedRecord record) {
        long changedMs = record.changedMs();
        latestMs = Math.max(latestMs, changedOrCreatedMs(record.spec(), record.data()));
        return changedMs == ListedRecord.NO_TIME || changedMs >= pass.horizonMs() - 1000;
    }

    /** Whether the pool may have had a record that it does not store. */
    boolean isOld(ListedRecord record) {
        long createdMs = record.createdMs();
        return memory.floorMs()
                .filter(floorMs -> spec.newest().isPresent()
                        ? window.isOld(createdMs, floorMs)
                        : spec.since().isPresent() && createdMs != ListedRecord.NO_TIME && createdMs < floorMs)
                .isPresent();
    }

    /** Whether a stored record that a scan did not meet has only left the history or the window. */
    boolean hasLeft(CollectionSpec of, JsonNode data) {
        long changedMs = changedOrCreatedMs(of, data);
        return (changedMs != ListedRecord.NO_TIME && changedMs <= pass.horizonMs())
                || spec.newest()
                        .filter(size -> window.mayHaveLeft(size, ListedRecord.createdMsIn(of, data)))
                        .isPresent();
    }

    /** As {@link #hasLeft}, and sees to it that such a record is not taken for new if it comes back. */
    boolean forgets(CollectionSpec of, JsonNode data) {
        boolean left = hasLeft(of, data);
        if (left) {
            forgottenMs = Math.max(forgottenMs, ListedRecord.createdMsIn(of, data));
        }
        return left;
    }

    /** Some services give a time of change only to a record that was edited. */
    private static long changedOrCreatedMs(CollectionSpec of, JsonNode data) {
        long changedMs = ListedRecord.changedMsIn(of, data);
        return changedMs == ListedRecord.NO_TIME && of.since().isPresent()
                ? ListedRecord.createdMsIn(of, data)
                : changedMs;
    }

    /** What is stored after a scan. The mark is the news's to move. */
    PollUpdate afterScan(long dateMs) {
        PollUpdate update = learnedForm();
        if (spec.since().isPresent()) {
            update.add(memory.raiseFloor(listing, pass.horizonMs()));
            return memory.mark().isPresent()
                    ? update
                    : update.add(ListingMemory.setMark(listing, SinceMark.from(dateMs)));
        }
        boolean full =
                spec.newest().filter(size -> window.count() >= size).isPresent() && window.lastMs() != Long.MAX_VALUE;
        // Where records are bumped, one that was pushed out can be newer than the window's last.
        long floorMs = forgottenMs > window.lastMs()
                ? Math.max(window.lastMs(), Math.min(forgottenMs + 1, dateMs))
                : window.lastMs();
        return full ? memory.raiseFloor(listing, floorMs) : update;
    }

    PollUpdate afterNews(long dateMs, boolean changed, int pagesWithRecords, int pages) {
        SinceMark mark = memory.mark().orElse(new SinceMark(pass.horizonMs(), 0));
        SinceMark.Found found = new SinceMark.Found(dateMs, latestMs, changed, pagesWithRecords, pages);
        return spec.since().isEmpty()
                ? new PollUpdate()
                : learnedForm().add(ListingMemory.setMark(listing, mark.after(found)));
    }

    private PollUpdate learnedForm() {
        return form.map(known -> ListingMemory.setForm(listing, known)).orElseGet(PollUpdate::new);
    }
}
