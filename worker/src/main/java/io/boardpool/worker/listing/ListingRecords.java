package io.boardpool.worker.listing;

import io.boardpool.common.ItemKind;
import io.boardpool.worker.board.BoardClock;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.profile.CollectionSpec;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Takes the records on the pages of one listing, and decides when each is reported. */
final class ListingRecords {
    private record Held(ListedRecord reply, boolean old) {}

    private final DeclaredListing listing;
    private final PassContext pass;
    private final RecordReporter reporter;
    private final ListingBounds bounds;
    private final Optional<ReplyFetches> fetches;

    /** Replies whose thread may still come on a later page. */
    private final List<Held> held = new ArrayList<>();

    private boolean unsettled;

    ListingRecords(DeclaredListing listing, PassContext pass, ListingBounds bounds) {
        this.listing = listing;
        this.pass = pass;
        this.reporter = pass.reporter();
        this.bounds = bounds;
        this.fetches = listing.fetchedReplies().map(spec -> new ReplyFetches(pass, spec));
    }

    /** Present while threads wait for their replies. */
    Optional<ReplyFetches> fetching() {
        return fetches.filter(fetch -> !fetch.isIdle());
    }

    boolean holdsAny() {
        return !held.isEmpty();
    }

    /** False if a record was malformed, repeated or put off, so that its page has to be read again. */
    boolean isSettled() {
        return !unsettled
                && reporter.diff.malformed().count() == 0
                && fetches.filter(ReplyFetches::gaveUp).isEmpty();
    }

    /**
     * Returns the fields of the page's items.
     *
     * @param beganMs when the first answer of the section's pass was made, and {@code dateMs} when this one was
     */
    List<String> take(List<JsonSpan> page, long beganMs, long dateMs) {
        Set<String> fields = new LinkedHashSet<>();
        for (JsonSpan span : page) {
            List<ListedRecord> records = listing.collections().stream()
                    .flatMap(spec -> reporter.parser.parse(spec, span, "", listing.nestedIn(spec)).stream())
                    .toList();
            if (!bounds.admit(records.stream().findFirst())) {
                break;
            }
            for (ListedRecord record : records) {
                if (!bounds.keeps(record) || !fields.add(record.field())) {
                    continue;
                }
                if ((pass.isScan() && reporter.hasSeen(record)) || isAheadOfItsThread(record, beganMs, dateMs)) {
                    unsettled = true;
                } else {
                    take(record, bounds.isOld(record));
                }
            }
        }
        return List.copyOf(fields);
    }

    /** Its thread may have been opened after the threads were listed. The next read finds both, in their order. */
    private boolean isAheadOfItsThread(ListedRecord record, long beganMs, long dateMs) {
        return lacksThread(record)
                && !listing.kinds().contains(ItemKind.THREAD)
                && pass.reads().board().spec().collections().containsKey(ItemKind.THREAD)
                && record.createdMs() >= beganMs
                && record.createdMs() - BoardClock.DATE_LAG_MS <= dateMs;
    }

    private boolean lacksThread(ListedRecord record) {
        return record.kind() == ItemKind.REPLY && !reporter.isStored(record) && !reporter.knowsThread(record.parent());
    }

    private void take(ListedRecord record, boolean old) {
        Optional<CollectionSpec> under = listing.replies().filter(any -> record.kind() == ItemKind.THREAD);
        if (under.isPresent() && fetches.isPresent()) {
            fetches.get().add(record, old);
        } else if (under.isPresent()) {
            reporter.reportWithReplies(record, old, under.get(), nestedReplies(record, under.get()), false);
        } else if (listing.kinds().contains(ItemKind.THREAD) && lacksThread(record)) {
            held.add(new Held(record, old));
        } else {
            reporter.report(record, 0, old);
        }
    }

    /** A thread may leave its list out while it has no replies. */
    private Optional<List<JsonSpan>> nestedReplies(ListedRecord thread, CollectionSpec spec) {
        Optional<JsonSpan> list = thread.span().at(spec.records()).filter(found -> !found.isNull());
        return list.isEmpty() && reporter.diff.index().repliesOf(thread.id()).isEmpty()
                ? Optional.of(List.of())
                : list.flatMap(JsonSpan::elements);
    }

    /** Counts a stored item as seen, and with a thread the replies under it. */
    void keep(String field) {
        String threads = ItemIndex.field(ItemKind.THREAD, "");
        if (listing.replies().isPresent() && field.startsWith(threads)) {
            reporter.diff.keepThread(field.substring(threads.length()));
        } else {
            reporter.diff.keep(field);
        }
    }

    /** Call after the last page. */
    void finish() {
        for (Held waiting : held) {
            if (pass.isScan() && reporter.isStored(waiting.reply())) {
                // The news has stored it meanwhile, from a later copy.
                reporter.diff.keep(waiting.reply().field());
            } else {
                reporter.report(waiting.reply(), 0, waiting.old());
            }
        }
        held.clear();
    }
}
