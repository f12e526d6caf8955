package io.boardpool.lab.chaos.check;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What a run recorded of one board.
 *
 * @param polled false for a board that is only proxied, which has no items and no outbox
 * @param threads the board's final content, with {@code introductions}
 * @param requests the pool's stream of that name; like the other two, with each entry's id as {@code entry}
 */
public record BoardHistory(
        String name,
        boolean polled,
        List<Hit> hits,
        List<JsonNode> threads,
        List<JsonNode> introductions,
        List<Submission> submissions,
        List<Verdict> verdicts,
        List<Reservation> reservations,
        List<Break> breaks,
        List<Hold> holds,
        List<Listing> listings,
        List<Map<String, String>> requests,
        List<Map<String, String>> changes,
        List<Map<String, String>> results) {

    /** A line of the board's own log. Windows are measured in {@code atNanos}, which is monotonic. */
    public record Hit(
            long atNanos, long atMs, String worker, String account, String method, String target, String body) {
        Stream<String> kinds() {
            if (method.equals("GET")) {
                return Stream.of("read");
            }
            if (target.endsWith("/reply")) {
                return Stream.of("write", "reply");
            }
            return target.endsWith("/thread") ? Stream.of("write", "thread") : Stream.of("write");
        }

        Label label() {
            return Label.in(target + " " + body);
        }
    }

    /** Each read and write of an agent carries one of its own. The pool's own requests have {@link #NONE}. */
    public record Label(String agent, String board, int number) {
        static final Label NONE = new Label("", "", 0);
        private static final Pattern FORM = Pattern.compile("from_([a-z0-9-]+)_to_([a-z]+)_([0-9]+)");

        public static Label in(String text) {
            Matcher found = FORM.matcher(text);
            return found.find() ? new Label(found.group(1), found.group(2), Integer.parseInt(found.group(3))) : NONE;
        }

        public String text() {
            return "from_%s_to_%s_%s".formatted(agent, board, number);
        }
    }

    /**
     * A post whose text and key are its label.
     *
     * @param id empty if the worker that it was handed to gave no answer
     * @param author the account that is to sign it
     * @param parent empty for a thread
     */
    public record Submission(String id, Label label, String author, String parent, String priority, String once) {}

    /** An operator's order on a post in review. {@code atMs} is from before it was first given. */
    public record Verdict(Label label, boolean approved, long atMs) {}

    /** A thread that an agent asked for at {@code askedMs}, and certainly held from {@code fromMs} to {@code untilMs}. */
    public record Reservation(String thread, String agent, long askedMs, long fromMs, long untilMs) {}

    /**
     * A restart or a failover after which the pool may not trust Redis. A durable restart and a moved slot are none.
     *
     * @param forgot whether the server that came next may have lacked any write
     * @param lost by stream, the entries that the server had and the next one lacked
     */
    public record Break(long atMs, boolean forgot, Map<String, Entries> lost) {}

    /** The ids of a stream after {@code after}, up to and with {@code last}. */
    public record Entries(String after, String last) {
        boolean contains(String id) {
            return Arrays.compare(parts(after), parts(id)) < 0 && Arrays.compare(parts(id), parts(last)) <= 0;
        }

        private static long[] parts(String id) {
            return Stream.of(id.split("-", -1)).mapToLong(Long::parseLong).toArray();
        }
    }

    /** A backoff or a quarantine, which Redis held at {@code seenMs} at the latest. */
    public record Hold(String key, String method, long seenMs, long untilMs) {}

    /** The values of {@code items}, read in one step with the feed's position. */
    public record Listing(String epoch, long seq, List<String> items) {}

    boolean lost(String stream, String id) {
        return breaks.stream()
                .map(it -> it.lost().get(stream))
                .anyMatch(entries -> entries != null && entries.contains(id));
    }

    List<Break> breaksBetween(long fromMs, long untilMs) {
        return breaks.stream()
                .filter(it -> fromMs <= it.atMs() && it.atMs() <= untilMs)
                .toList();
    }
}
