package io.boardpool.worker.rendezvous;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.worker.poll.IdentityHashes;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.MalformedRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the field in the hash of items for each reply of one thread. Not every board gives replies an id, so the field is
 * made of the thread, the time, a number among the replies with that time and author, and the author. A reply whose time
 * or author is lost or altered is matched with a stored one by what is left.
 */
final class ReplyMatcher {
    /** The replies of a larger thread are parsed twice, so that they are never all in memory as trees. */
    private static final int LARGEST_HELD = 1 << 20;

    interface Sink {
        void reply(String field, BoardRecord record, int position);
    }

    private static final class ListedReply {
        final JsonSpan span;
        final @Nullable BoardRecord held;
        final IdentityHashes identity;
        final String time;
        final String author;

        /** Empty while it has none. */
        String field = "";

        ListedReply(JsonSpan span, BoardRecord record, boolean hold) {
            this.span = span;
            this.held = hold ? record : null;
            this.identity = BoardRecord.identity(record.data());
            this.time = Timestamps.plain(BoardRecord.id(record.data(), "created_at"));
            this.author = BoardRecord.id(record.data(), "agent_id");
        }
    }

    private final String thread;
    private final Map<String, ItemIndex.Entry> stored;
    private final MalformedRecords malformed;
    private final List<ListedReply> listed = new ArrayList<>();
    private final Map<String, Integer> countByTimeAndAuthor = new HashMap<>();
    private final Map<String, String> ids = new HashMap<>();

    ReplyMatcher(String thread, ItemIndex index, MalformedRecords malformed) {
        this.thread = thread;
        this.stored = index.repliesOf(thread);
        this.malformed = malformed;
    }

    /** Whether a field has the time and the author that a reply's data has. */
    static boolean fits(String field, String time, String author) {
        return !time.isEmpty() && !author.isEmpty() && field.contains("/" + time + "/") && field.endsWith("/" + author);
    }

    /** Returns false if the value is not a list, and then hands over nothing. */
    boolean read(JsonSpan list, Sink sink) {
        if (!list.forEachElement(span -> add(span, list.size() <= LARGEST_HELD))) {
            return false;
        }
        listed.forEach(reply -> reply.field = nextField(reply));
        long known =
                listed.stream().filter(reply -> stored.containsKey(reply.field)).count();
        boolean oneMayBeAnother = known < listed.size() && known < stored.size();
        if (oneMayBeAnother
                || !listed.stream().allMatch(reply -> reply.identity.hasTimeAndAuthor())
                || !stored.values().stream().allMatch(ItemIndex.Entry::fieldFits)) {
            match();
        }
        Set<Integer> storedIds = new HashSet<>();
        stored.values().forEach(entry -> storedIds.add(entry.identity().replyId()));
        int position = 0;
        for (ListedReply reply : listed) {
            BoardRecord record = reply.held != null
                    ? reply.held
                    : BoardRecord.read(ItemKind.REPLY, reply.span).orElseThrow();
            if (reply.field.isEmpty()) {
                malformed.unidentified(ItemKind.REPLY, thread, reply.span, "", "", "has neither an author nor a time");
            } else if (claimId(reply, record, storedIds)) {
                sink.reply(reply.field, record, position++);
            }
        }
        return true;
    }

    private void add(JsonSpan span, boolean hold) {
        Optional<BoardRecord> record = BoardRecord.read(ItemKind.REPLY, span);
        if (record.isPresent() && !record.get().data().isEmpty()) {
            listed.add(new ListedReply(span, record.get(), hold));
        } else {
            malformed.unidentified(ItemKind.REPLY, thread, span, "", "", "is not a record");
        }
    }

    /** Only one reply keeps an id: the one that is stored with it, or else the first. False for an exact repeat. */
    private boolean claimId(ListedReply reply, BoardRecord record, Set<Integer> storedIds) {
        String id = BoardRecord.id(record.data(), "reply_id");
        if (id.isEmpty()) {
            return true;
        }
        ItemIndex.Entry entry = stored.get(reply.field);
        String signature = reply.time + "/" + reply.author + "/" + reply.identity.text();
        if (entry == null && signature.equals(ids.get(id))) {
            malformed.warn("reply " + MalformedRecords.quoted(id) + " is listed twice");
            return false;
        }
        boolean takenByAnother = (entry == null || entry.identity().replyId() != reply.identity.replyId())
                && storedIds.contains(reply.identity.replyId())
                && isShownWithItsId(reply.identity.replyId());
        if (takenByAnother || ids.putIfAbsent(id, signature) != null) {
            record.data().putNull("reply_id");
            record.unusable().add("reply_id");
        }
        return true;
    }

    private boolean isShownWithItsId(int id) {
        return listed.stream().filter(reply -> reply.identity.replyId() == id).anyMatch(reply -> {
            ItemIndex.Entry entry = stored.get(reply.field);
            return entry != null && entry.identity().replyId() == id;
        });
    }

    /** Pairs the replies with stored ones by ever weaker evidence, and gives the rest new fields. */
    private void match() {
        Map<String, IdentityHashes> unmatched = new LinkedHashMap<>();
        stored.forEach((field, entry) -> unmatched.put(field, entry.identity()));
        for (ListedReply reply : listed) {
            if (!unmatched.remove(reply.field, reply.identity)) {
                reply.field = "";
            }
        }
        match(unmatched, (shown, old) -> shown.fits(old) && shown.sharesIdOrText(old));
        match(unmatched, (shown, old) -> shown.replyId() != 0 && shown.replyId() == old.replyId());
        match(
                unmatched,
                (shown, old) -> shown.hasTimeAndAuthor()
                        && shown.createdAt() == old.createdAt()
                        && shown.author() == old.author());
        match(
                unmatched,
                (shown, old) -> shown.fits(old) && shown.createdAt() != 0 && shown.createdAt() == old.createdAt());
        match(unmatched, (shown, old) -> shown.fits(old) && shown.createdAt() == 0 && shown.author() != 0);
        matchFields(
                unmatched,
                (reply, field) -> differsInAuthorOrFraction(reply, field, requireNonNull(unmatched.get(field))));
        countByTimeAndAuthor.clear();
        for (ListedReply reply : listed) {
            if (reply.field.isEmpty() && (reply.identity.createdAt() != 0 || reply.identity.author() != 0)) {
                do {
                    reply.field = nextField(reply);
                } while (stored.containsKey(reply.field));
            }
        }
    }

    /** For a board without ids: the same text, with another author or with a time that has gained or lost its fraction. */
    private boolean differsInAuthorOrFraction(ListedReply reply, String field, IdentityHashes old) {
        IdentityHashes shown = reply.identity;
        if (shown.replyId() != 0 || shown.createdAt() == 0 || !shown.sharesIdOrText(old)) {
            return false;
        }
        String start = "replies/" + thread + "/";
        return field.startsWith(start + reply.time + "/")
                || (shown.author() == old.author()
                        && (field.startsWith(start + reply.time + ".")
                                || field.startsWith(start + reply.time.replaceFirst("\\.[0-9]+$", "") + "/")));
    }

    private void match(Map<String, IdentityHashes> unmatched, BiPredicate<IdentityHashes, IdentityHashes> same) {
        matchFields(unmatched, (reply, field) -> same.test(reply.identity, requireNonNull(unmatched.get(field))));
    }

    private void matchFields(Map<String, IdentityHashes> unmatched, BiPredicate<ListedReply, String> same) {
        for (ListedReply reply : listed) {
            if (reply.field.isEmpty()) {
                reply.field = unmatched.keySet().stream()
                        .filter(field -> same.test(reply, field))
                        .findFirst()
                        .orElse("");
                unmatched.remove(reply.field);
            }
        }
    }

    private String nextField(ListedReply reply) {
        int place = countByTimeAndAuthor.merge(reply.time + "/" + reply.author, 1, Integer::sum);
        return "replies/" + thread + "/" + reply.time + "/" + place + "/" + reply.author;
    }
}
