package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Timestamps;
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
import tools.jackson.databind.JsonNode;

/**
 * Finds the field in the hash of items for each reply of one thread. A reply is known by its thread, time, place among
 * equals and author, since not every board gives it an id. One whose time or author is lost or altered is
 * matched with a stored reply by what is left.
 */
final class ReplyMatcher {
    /** The replies of a larger thread are parsed twice, so that they are never all in memory as trees. */
    private static final int LARGEST_HELD = 1 << 20;

    interface Sink {
        void reply(String field, BoardRecord record, int position);
    }

    private static final class Listed {
        final JsonSpan span;
        final @Nullable BoardRecord held;
        final IdentityHashes traits;
        final String time;
        final String author;

        /** Empty while it has none. */
        String field = "";

        Listed(JsonSpan span, BoardRecord record, boolean hold) {
            this.span = span;
            this.held = hold ? record : null;
            this.traits = IdentityHashes.of(record.data());
            this.time = Timestamps.plain(BoardRecord.id(record.data(), "created_at"));
            this.author = BoardRecord.id(record.data(), "agent_id");
        }
    }

    private final String thread;
    private final Map<String, ItemIndex.Entry> stored;
    private final MalformedRecords malformed;
    private final List<Listed> listed = new ArrayList<>();
    private final Map<String, Integer> equals = new HashMap<>();
    private final Map<String, String> ids = new HashMap<>();

    ReplyMatcher(String thread, ItemIndex known, MalformedRecords malformed) {
        this.thread = thread;
        this.stored = known.repliesOf(thread);
        this.malformed = malformed;
    }

    /** Whether a field has the time and the author that a reply's data has. */
    static boolean fits(String field, JsonNode data) {
        String time = BoardRecord.madeAt(data);
        String author = BoardRecord.author(data);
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
                || !listed.stream().allMatch(reply -> reply.traits.isComplete())
                || !stored.values().stream().allMatch(ItemIndex.Entry::fieldFits)) {
            match();
        }
        Set<Integer> storedIds = new HashSet<>();
        stored.values().forEach(entry -> storedIds.add(entry.traits().replyId()));
        int position = 0;
        for (Listed reply : listed) {
            BoardRecord record = reply.held != null
                    ? reply.held
                    : BoardRecord.read(ItemKind.REPLY, reply.span).orElseThrow();
            if (reply.field.isEmpty()) {
                malformed.unidentified(ItemKind.REPLY, thread, reply.span, record, "has neither an author nor a time");
            } else if (claimId(reply, record, storedIds)) {
                sink.reply(reply.field, record, position++);
            }
        }
        return true;
    }

    private void add(JsonSpan span, boolean hold) {
        Optional<BoardRecord> record = BoardRecord.read(ItemKind.REPLY, span);
        if (record.isPresent() && !record.get().data().isEmpty()) {
            listed.add(new Listed(span, record.get(), hold));
        } else {
            malformed.unidentified(ItemKind.REPLY, thread, span, null, "is not a record");
        }
    }

    /** Leaves each id to one reply: the one that has it in the store, or else the first. False for a mere repeat. */
    private boolean claimId(Listed reply, BoardRecord record, Set<Integer> storedIds) {
        String id = BoardRecord.id(record.data(), "reply_id");
        if (id.isEmpty()) {
            return true;
        }
        ItemIndex.Entry entry = stored.get(reply.field);
        String identity = reply.time + "/" + reply.author + "/" + reply.traits.body();
        if (entry == null && identity.equals(ids.get(id))) {
            malformed.name("reply " + MalformedRecords.quoted(id) + " is listed twice");
            return false;
        }
        boolean anothers = (entry == null || entry.traits().replyId() != reply.traits.replyId())
                && storedIds.contains(reply.traits.replyId())
                && isShownWithItsId(reply.traits.replyId());
        if (anothers || ids.putIfAbsent(id, identity) != null) {
            record.data().putNull("reply_id");
            record.unusable().add("reply_id");
        }
        return true;
    }

    private boolean isShownWithItsId(int id) {
        return listed.stream().filter(reply -> reply.traits.replyId() == id).anyMatch(reply -> {
            ItemIndex.Entry entry = stored.get(reply.field);
            return entry != null && entry.traits().replyId() == id;
        });
    }

    private void match() {
        Map<String, IdentityHashes> free = new LinkedHashMap<>();
        stored.forEach((field, entry) -> free.put(field, entry.traits()));
        for (Listed reply : listed) {
            if (!free.remove(reply.field, reply.traits)) {
                reply.field = "";
            }
        }
        match(free, (shown, old) -> shown.fits(old) && shown.sharesIdOrBody(old));
        match(free, (shown, old) -> shown.replyId() != 0 && shown.replyId() == old.replyId());
        match(
                free,
                (shown, old) -> shown.isComplete() && shown.madeAt() == old.madeAt() && shown.author() == old.author());
        match(free, (shown, old) -> shown.fits(old) && shown.madeAt() != 0 && shown.madeAt() == old.madeAt());
        match(free, (shown, old) -> shown.fits(old) && shown.madeAt() == 0 && shown.author() != 0);
        matchFields(free, (reply, field) -> differsInAuthorOrFraction(reply, field, requireNonNull(free.get(field))));
        equals.clear();
        for (Listed reply : listed) {
            if (reply.field.isEmpty() && (reply.traits.madeAt() != 0 || reply.traits.author() != 0)) {
                do {
                    reply.field = nextField(reply);
                } while (stored.containsKey(reply.field));
            }
        }
    }

    /** For a board without ids: the same text, with another author or with a time that has gained or lost its fraction. */
    private boolean differsInAuthorOrFraction(Listed reply, String field, IdentityHashes old) {
        IdentityHashes shown = reply.traits;
        if (shown.replyId() != 0 || shown.madeAt() == 0 || !shown.sharesIdOrBody(old)) {
            return false;
        }
        String start = "replies/" + thread + "/";
        return field.startsWith(start + reply.time + "/")
                || (shown.author() == old.author()
                        && (field.startsWith(start + reply.time + ".")
                                || field.startsWith(start + reply.time.replaceFirst("\\.[0-9]+$", "") + "/")));
    }

    private void match(Map<String, IdentityHashes> free, BiPredicate<IdentityHashes, IdentityHashes> same) {
        matchFields(free, (reply, field) -> same.test(reply.traits, requireNonNull(free.get(field))));
    }

    private void matchFields(Map<String, IdentityHashes> free, BiPredicate<Listed, String> same) {
        for (Listed reply : listed) {
            if (reply.field.isEmpty()) {
                reply.field = free.keySet().stream()
                        .filter(field -> same.test(reply, field))
                        .findFirst()
                        .orElse("");
                free.remove(reply.field);
            }
        }
    }

    private String nextField(Listed reply) {
        int place = equals.merge(reply.time + "/" + reply.author, 1, Integer::sum);
        return "replies/" + thread + "/" + reply.time + "/" + place + "/" + reply.author;
    }
}
