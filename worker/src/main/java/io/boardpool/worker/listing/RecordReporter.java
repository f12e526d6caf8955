package io.boardpool.worker.listing;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.ObservedItem;
import io.boardpool.worker.profile.CollectionSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reports the records of one pass to its diff. */
final class RecordReporter {
    /** The position of a stored thread whose replies the next scan fetches even if nothing has moved. */
    static final int UNCONFIRMED = 1;

    private final class Observed implements ObservedItem {
        private final ListedRecord record;
        private final int position;
        private final boolean old;
        private final long arrival = ++arrivals;

        Observed(ListedRecord record, int position, boolean old) {
            this.record = record;
            this.position = position;
            this.old = old;
        }

        @Override
        public String field() {
            return record.field();
        }

        @Override
        public long content() {
            return fingerprints.content(record.spec(), record.data());
        }

        @Override
        public long detail() {
            return fingerprints.detail(record.spec(), record.data(), position);
        }

        @Override
        public String createdAt() {
            return record.sortKey(arrival);
        }

        @Override
        public boolean showsDetail() {
            return false;
        }

        @Override
        public boolean mayBeForgotten() {
            return old;
        }

        @Override
        public StoredItem toStored() {
            String threadAgent = switch (record.kind()) {
                case INTRODUCTION -> "";
                case THREAD -> record.author();
                case REPLY -> authorOf(record.parent());
            };
            return new StoredItem(field(), record.toItem(threadAgent), position);
        }
    }

    final BoardDiff diff;
    final RecordParser parser;
    final ItemFingerprints fingerprints;

    /** On the board's clock. The pool has had every reply from before this, in the threads that it stored then. */
    private final long knownUntilMs;

    private final Map<String, String> authorsByThread = new HashMap<>();
    private long arrivals;
    private long differences;

    RecordReporter(BoardDiff diff, RecordParser parser, ItemFingerprints fingerprints, long knownUntilMs) {
        this.diff = diff;
        this.parser = parser;
        this.fingerprints = fingerprints;
        this.knownUntilMs = knownUntilMs;
    }

    /** How many records differed from what is stored. */
    long differences() {
        return differences;
    }

    long reported() {
        return arrivals;
    }

    boolean isStored(ListedRecord record) {
        return record.storedIn(diff.index()) != null;
    }

    boolean hasSeen(ListedRecord record) {
        return diff.hasSeen(record.field()) || (record.kind() == ItemKind.THREAD && diff.hasSeenThread(record.id()));
    }

    boolean knowsThread(String id) {
        return authorsByThread.containsKey(id) || diff.index().get(ItemKind.THREAD, id) != null;
    }

    /** {@code old} says that the pool may have had it, and forgotten it. */
    void report(ListedRecord record, int position, boolean old) {
        if (record.kind() == ItemKind.THREAD) {
            authorsByThread.put(record.id(), record.author());
        }
        ItemIndex.Entry stored = record.storedIn(diff.index());
        Observed item = new Observed(record, position, old);
        if (stored != null && (record.lacksText() || item.matches(stored)) && !diff.hasSeen(record.field())) {
            diff.keep(record.field());
        } else if (stored == null || !record.lacksText()) {
            differences++;
            diff.compare(item, stored, "");
        }
    }

    /**
     * Reports a thread with all of its replies.
     *
     * @param replies empty if they could not be read
     * @param expectsNew whether a new reply should be among them, so that without one the next scan looks again
     */
    void reportWithReplies(
            ListedRecord thread,
            boolean old,
            CollectionSpec spec,
            Optional<List<JsonSpan>> replies,
            boolean expectsNew) {
        boolean fetched = spec.get().isPresent();
        boolean cameBack = old && !isStored(thread);
        diff.thread(thread.id(), fetched ? BoardDiff.NO_BYTES : thread.span().fingerprint(), false, () -> {
            long malformedBefore = diff.malformed().count();
            Map<String, ListedRecord> byField = new LinkedHashMap<>();
            replies.orElse(List.of()).stream()
                    .flatMap(span -> parser.parse(spec, span, thread.id(), Optional.empty()).stream())
                    .forEach(reply -> byField.putIfAbsent(reply.field(), reply));
            boolean confirmed = replies.isPresent()
                    && diff.malformed().count() == malformedBefore
                    && !(expectsNew && byField.values().stream().allMatch(this::isStored));
            report(thread, fetched && !confirmed ? UNCONFIRMED : 0, old);
            byField.values().forEach(reply -> report(reply, 0, cameBack && reply.createdMs() < knownUntilMs));
            return replies.isPresent();
        });
    }

    private String authorOf(String thread) {
        return !knowsThread(thread)
                ? ""
                : authorsByThread.computeIfAbsent(
                        thread,
                        id -> diff.load(ItemIndex.field(ItemKind.THREAD, id))
                                .map(stored -> stored.item().agent())
                                .orElse(""));
    }
}
