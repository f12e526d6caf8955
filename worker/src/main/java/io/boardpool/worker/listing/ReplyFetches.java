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
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fetches the replies of the threads on one page, one thread after another, where they may have changed. */
final class ReplyFetches {
    private static final Set<Integer> GONE = Set.of(403, 404, 410);

    /** {@code entry} is what was stored of the thread when it was listed. */
    private record Wanted(ListedRecord thread, boolean old, String target, ItemIndex.@Nullable Entry entry) {}

    private final PassContext pass;
    private final CollectionSpec spec;
    private final RecordReporter reporter;
    private final Deque<Wanted> queue = new ArrayDeque<>();
    private final List<JsonSpan> replies = new ArrayList<>();
    private @Nullable PageWalk walk;

    /** What was stored of the present thread's replies when their first page came. */
    private Map<String, ItemIndex.Entry> storedAtFirstPage = Map.of();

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
        boolean moved = entry == null || entry.detail() != fingerprints.detail(thread.spec(), thread.data(), 0);
        Optional<StoredItem> stored = moved && entry != null ? reporter.diff.load(thread.field()) : Optional.empty();
        int position = stored.map(StoredItem::position).orElse(0);
        boolean fetch;
        if (entry == null) {
            fetch = !countsNone(thread);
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
            queue.add(new Wanted(thread, old, pass.reads().route(spec, boardId), entry));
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
            if (page.isNull()
                    && pages == 0
                    && !storedReplies().isEmpty()
                    && !countsNone(queue.element().thread())) {
                // An error can look like that too, and must not remove the replies.
                throw walk().noList();
            }
        } catch (PollFailure unusable) {
            if (skip(answer.status())) {
                return;
            }
            throw unusable;
        }
        if (pages == 0) {
            storedAtFirstPage = Map.copyOf(storedReplies());
        }
        replies.addAll(page.records());
        pages++;
        walk().moveTo(page.next(), page.fingerprint());
        if (!page.next().isEmpty()) {
            return;
        }
        if (!secondRound && pages > 1 && (lacksAStoredReply() || mayLackAPostInDoubt())) {
            secondRound = true;
            walk = null;
        } else {
            finish(true, false);
        }
    }

    /** One thread must not stop the others. False if a scan asks again, since what it misses now looks new later. */
    boolean skip(int status) {
        if (pass.isScan() && !failedBefore && !GONE.contains(status)) {
            failedBefore = true;
            return false;
        }
        // Each server error holds the whole pool, so the news does not come back for more.
        finish(false, status >= 500);
        return true;
    }

    private boolean countsNone(ListedRecord thread) {
        return reporter.fingerprints
                .whenPointer()
                .filter(at -> Json.text(thread.data().at(at)).equals("0"))
                .isPresent();
    }

    private Map<String, ItemIndex.Entry> storedReplies() {
        return reporter.diff.index().repliesOf(queue.element().thread().id());
    }

    private boolean mayLackAPostInDoubt() {
        String boardId =
                pass.reads().section().boardIdOf(queue.element().thread().id());
        return pass.isScan()
                && PageWalk.canSkip(spec.paging())
                && pass.state().threadsInDoubt().contains(boardId);
    }

    private boolean lacksAStoredReply() {
        String thread = queue.element().thread().id();
        Set<String> missing = new HashSet<>(storedReplies().keySet());
        RecordParser unreported = new RecordParser(pass.reads().section(), MalformedRecords.unreported());
        replies.forEach(span ->
                unreported.parse(spec, span, thread, Optional.empty()).forEach(reply -> missing.remove(reply.field())));
        return !missing.isEmpty();
    }

    /** Unless it is {@code leftToAScan}, a stored thread without its replies still looks changed to the next news. */
    private void finish(boolean complete, boolean leftToAScan) {
        boolean overtaken = pass.isScan() && pages > 0 && !storedAtFirstPage.equals(storedReplies());
        Wanted wanted = queue.remove();
        gaveUp |= !complete;
        if (overtaken) {
            // The news has fetched all of them meanwhile, and older pages must not undo that.
            reporter.diff.keepThread(wanted.thread().id());
        } else if (complete || leftToAScan || pass.isScan() || !reporter.isStored(wanted.thread())) {
            Optional<List<JsonSpan>> all = complete ? Optional.of(List.copyOf(replies)) : Optional.empty();
            reporter.reportWithReplies(latest(wanted), wanted.old(), spec, all, !pass.isScan());
        }
        replies.clear();
        walk = null;
        pages = 0;
        secondRound = false;
        failedBefore = false;
    }

    /** The news may have stored a later record of the thread while it waited for its replies. */
    private ListedRecord latest(Wanted wanted) {
        ListedRecord listed = wanted.thread();
        if (!pass.isScan() || Objects.equals(wanted.entry(), listed.storedIn(reporter.diff.index()))) {
            return listed;
        }
        return reporter.diff
                .load(listed.field())
                .map(stored -> listed.withData(Json.read(stored.item().data())))
                .orElse(listed);
    }

    private PageWalk walk() {
        if (walk == null) {
            walk = new PageWalk(spec, pass.start().url(), queue.element().target());
        }
        return walk;
    }
}
