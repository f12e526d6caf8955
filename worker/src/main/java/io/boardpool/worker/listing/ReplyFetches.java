package io.boardpool.worker.listing;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.MalformedRecords;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.profile.CollectionSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fetches the replies of the threads on one page, one thread after another, where they may have changed. */
final class ReplyFetches {
    private static final Set<Integer> GONE = Set.of(403, 404, 410);

    private record Wanted(ListedRecord thread, boolean old, String target) {}

    private final PassContext pass;
    private final CollectionSpec spec;
    private final RecordReporter reporter;
    private final Deque<Wanted> queue = new ArrayDeque<>();
    private final List<JsonSpan> replies = new ArrayList<>();
    private @Nullable PageWalk walk;
    private int pages;
    private boolean secondRound;
    private boolean failedBefore;
    private boolean gaveUp;

    ReplyFetches(PassContext pass, CollectionSpec spec) {
        this.pass = pass;
        this.spec = spec;
        this.reporter = pass.reporter();
    }

    /** Reports the thread now, or once its replies are there. */
    void add(ListedRecord thread, boolean old) {
        ItemFingerprints fingerprints = reporter.fingerprints;
        ItemIndex.Entry entry = thread.storedIn(reporter.diff.index());
        String when = fingerprints
                .whenPointer()
                .map(at -> Json.text(thread.data().at(at)))
                .orElse("");
        boolean moved = entry == null || entry.detail() != fingerprints.detail(thread.spec(), thread.data(), 0);
        Optional<StoredItem> stored = moved && entry != null ? reporter.diff.load(thread.field()) : Optional.empty();
        int position = stored.map(StoredItem::position).orElse(0);
        boolean fetch;
        if (entry == null) {
            fetch = !when.equals("0");
        } else if (fingerprints
                .whenPointer()
                .filter(at -> !thread.data().at(at).isMissingNode())
                .isEmpty()) {
            fetch = pass.isScan() || entry.detail() != fingerprints.detail(thread.spec(), thread.data(), position);
        } else {
            fetch = (pass.isScan() && position == RecordReporter.UNCONFIRMED)
                    || stored.filter(was ->
                                    fingerprints.when(Json.read(was.item().data())) != fingerprints.when(thread.data()))
                            .isPresent();
        }
        String boardId = pass.reads().section().boardIdOf(thread.id());
        if (!fetch && !pass.namedThreads().contains(boardId)) {
            reporter.diff.keepThread(thread.id());
            reporter.report(thread, position, old);
            return;
        }
        try {
            queue.add(new Wanted(thread, old, pass.reads().route(spec, boardId)));
        } catch (IllegalArgumentException unfitForARoute) {
            reporter.reportWithReplies(thread, old, spec, Optional.empty(), false);
        }
    }

    boolean isIdle() {
        return queue.isEmpty();
    }

    /** Whether the replies of some thread could not be read. */
    boolean gaveUp() {
        return gaveUp;
    }

    String target() {
        return walk().target();
    }

    void accept(Outcome.Answered answer) throws PollFailure {
        PageWalk.Page page;
        try {
            page = walk().read(answer);
        } catch (PollFailure unusable) {
            // One thread must not stop the others. A scan asks twice, since what a first one misses later looks new.
            if (pass.isScan() && !failedBefore) {
                failedBefore = true;
                throw unusable;
            }
            finish(false);
            return;
        }
        replies.addAll(page.records());
        pages++;
        walk().moveTo(page.next(), page.fingerprint());
        if (!page.next().isEmpty()) {
            return;
        }
        if (!secondRound && pages > 1 && PageWalk.canSkip(spec.paging()) && lacksAStoredReply()) {
            secondRound = true;
            walk = null;
        } else {
            finish(true);
        }
    }

    /** True for a status that says that the thread has gone since it was listed. */
    boolean skip(int status) {
        if (GONE.contains(status)) {
            finish(false);
        }
        return GONE.contains(status);
    }

    private boolean lacksAStoredReply() {
        String thread = queue.element().thread().id();
        ItemIndex index = reporter.diff.index();
        Set<String> missing = new HashSet<>(index.repliesOf(thread).keySet());
        RecordParser unreported = new RecordParser(pass.reads().section(), MalformedRecords.unreported());
        replies.forEach(span ->
                unreported.parse(spec, span, thread, Optional.empty()).forEach(reply -> missing.remove(reply.field())));
        return !missing.isEmpty();
    }

    private void finish(boolean complete) {
        Wanted wanted = queue.remove();
        gaveUp |= !complete;
        // Left as it is stored, the thread still looks changed to the next read of the news.
        if (complete || pass.isScan() || !reporter.isStored(wanted.thread())) {
            Optional<List<JsonSpan>> all = complete ? Optional.of(List.copyOf(replies)) : Optional.empty();
            reporter.reportWithReplies(wanted.thread(), wanted.old(), spec, all, !pass.isScan());
        }
        replies.clear();
        walk = null;
        pages = 0;
        secondRound = false;
        failedBefore = false;
    }

    private PageWalk walk() {
        if (walk == null) {
            walk = new PageWalk(spec, pass.start().url(), queue.element().target());
        }
        return walk;
    }
}
