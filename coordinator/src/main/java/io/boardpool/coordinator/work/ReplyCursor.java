package io.boardpool.coordinator.work;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Which of a thread's replies a caller has been given. It names the latest of them, and is no position in the stream. So
 * it outlives any trimming, and a reply that the board shows late, among older ones, is still given.
 *
 * @param given short digests of their ids, oldest first. If the list is full, all replies before its first were given too
 * @param latest the time of the last of them, for when the board no longer has any
 */
public record ReplyCursor(List<String> given, String latest) {
    private static final int MOST_NAMED = 32;
    private static final int DIGITS = 8;
    private static final Pattern FORM =
            Pattern.compile("r((?:[0-9a-f]{" + DIGITS + "}){0," + MOST_NAMED + "})_([-0-9T:.]{0,40})");

    /**
     * Reads a cursor. The empty text stands for the start.
     *
     * @throws IllegalArgumentException with a message that can follow "cursor is "
     */
    public static ReplyCursor parse(String text) {
        Matcher form = FORM.matcher(text.isEmpty() ? "r_" : text);
        if (!form.matches()) {
            throw new IllegalArgumentException(
                    Text.quoted(text) + ". Use the one that came with this post's replies, or none.");
        }
        String digests = form.group(1);
        return new ReplyCursor(
                IntStream.range(0, digests.length() / DIGITS)
                        .mapToObj(i -> digests.substring(i * DIGITS, (i + 1) * DIGITS))
                        .toList(),
                form.group(2));
    }

    public String text() {
        return "r" + String.join("", given) + "_" + latest;
    }

    /** Offers each reply that was not given yet, in order, until one is refused. Returns the cursor to go on from. */
    public ReplyCursor advance(List<Entry> replies, Predicate<Item> taker) {
        int start = start(replies);
        List<Entry> done = new ArrayList<>(replies.subList(0, start));
        boolean refused = false;
        boolean tookAny = false;
        for (Entry reply : replies.subList(start, replies.size())) {
            if (given.contains(digestOf(reply))) {
                done.add(reply);
            } else if (!refused && taker.test(reply.item())) {
                done.add(reply);
                tookAny = true;
            } else {
                refused = true;
            }
        }
        if (!tookAny) {
            return this;
        }
        List<Entry> named = done.subList(Math.max(done.size() - MOST_NAMED, 0), done.size());
        String time = named.get(named.size() - 1).createdAt();
        return new ReplyCursor(
                named.stream().map(ReplyCursor::digestOf).toList(),
                FORM.matcher("r_" + time).matches() ? time : "");
    }

    /** How many of the first replies were given without being named. */
    private int start(List<Entry> replies) {
        if (given.size() < MOST_NAMED) {
            return 0;
        }
        return IntStream.range(0, replies.size())
                .filter(i -> given.contains(digestOf(replies.get(i)))
                        || replies.get(i).createdAt().compareTo(latest) > 0)
                .findFirst()
                .orElse(latest.isEmpty() ? 0 : replies.size());
    }

    private static String digestOf(Entry reply) {
        return Digests.of(reply.item().id()).substring(0, DIGITS);
    }
}
