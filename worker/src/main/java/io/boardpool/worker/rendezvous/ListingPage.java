package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.MalformedRecords;
import io.boardpool.worker.poll.PollFailure;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a page of {@code /board.json} says about itself.
 *
 * @param total the number of threads on the whole board, if the board pages and gives a usable one
 * @param nextOffset null on the last page
 * @param fields its other short fields, such as {@code version}, as JSON
 */
record ListingPage(
        String updatedAt, @Nullable Long total, @Nullable Long nextOffset, String fields) {
    static final int SIZE = 500;

    private static final int LONGEST_FIELDS = 4096;
    private static final Pattern COUNT = Pattern.compile("([0-9]{1,9})(\\.0+)?");
    private static final Set<String> NOT_PASSED_ON =
            Set.of("threads", "introductions", "updated_at", "count", "total", "next_offset", "offset", "limit");

    /**
     * Reads a body one record at a time, so that a large board is never in memory as a tree.
     *
     * @param offset the one that was asked for; pages after the first repeat its introductions
     */
    static ListingPage read(byte[] body, long offset, ListingItems items) throws PollFailure {
        return read(body, offset, offset == 0, items);
    }

    static ListingPage read(byte[] body, long offset, boolean withIntroductions, ListingItems items)
            throws PollFailure {
        Map<String, JsonSpan> page =
                JsonSpan.of(body).members().orElseThrow(() -> notABoard("it is not a JSON object, or is cut short"));
        JsonSpan threads = page.get("threads");
        if (threads == null) {
            throw notABoard("it has no threads");
        }
        int listed = items.threads(threads).orElseThrow(() -> notABoard("its threads are not a list"));
        JsonSpan introductions = page.get("introductions");
        if (withIntroductions && introductions != null) {
            items.introductions(introductions);
        }
        MalformedRecords malformed = items.malformed();
        Long total = count(page, "total", malformed);
        Long count = count(page, "count", malformed);
        if (count != null && count != listed) {
            items.countMismatch(count, listed);
        }
        Long next = nextOffset(page, offset, listed, total, malformed);
        if (offset == 0 && listed == 0 && total == null && next != null) {
            throw notABoard("an empty page names a next one");
        }

        return new ListingPage(
                Text.printable(JsonSpan.scalar(page, "updated_at"), 64),
                total,
                next,
                offset == 0 ? otherFields(page) : "");
    }

    ListingPage asLast() {
        return new ListingPage(updatedAt, total, null, fields);
    }

    /** What the board says if that makes sense, and otherwise what follows from the number of threads. */
    private static @Nullable Long nextOffset(
            Map<String, JsonSpan> page, long offset, int listed, @Nullable Long total, MalformedRecords malformed) {
        long after = offset + listed;
        Long named = count(page, "next_offset", malformed);
        if (named != null && named > offset && named <= offset + Math.max(listed, SIZE)) {
            // A page can be empty because all of its threads are hidden.
            return listed > 0 || (total == null ? offset == 0 : named < total) ? named : null;
        }
        if (named != null) {
            malformed.warn("the next_offset of the page at " + offset + " is " + named);
        }
        JsonSpan given = page.get("next_offset");
        boolean paged = given != null || page.containsKey("total") || page.containsKey("count");
        boolean fullAndNotLast = paged && listed == SIZE && (total == null || total != after);
        boolean saysLast = given != null && given.isNull();
        boolean more = !saysLast && (total == null ? given != null : after < total);
        return fullAndNotLast || (more && listed > 0) ? after : null;
    }

    private static @Nullable Long count(Map<String, JsonSpan> page, String name, MalformedRecords malformed) {
        JsonSpan value = page.get(name);
        if (value == null || value.isNull()) {
            return null;
        }
        Matcher count = COUNT.matcher(value.scalar());
        if (count.matches()) {
            return Long.valueOf(count.group(1));
        }
        malformed.warn("a page's " + name + " is not a count");
        return null;
    }

    private static String otherFields(Map<String, JsonSpan> page) {
        ObjectNode fields = Json.object();
        page.forEach((name, value) -> {
            if (!NOT_PASSED_ON.contains(name) && value.size() < LONGEST_FIELDS) {
                value.parse().ifPresent(parsed -> fields.set(name, parsed));
            }
        });
        String json = Json.write(fields);
        return json.length() <= LONGEST_FIELDS ? json : "";
    }

    private static PollFailure notABoard(String why) {
        return new PollFailure("/board.json is not a board: " + why);
    }
}
