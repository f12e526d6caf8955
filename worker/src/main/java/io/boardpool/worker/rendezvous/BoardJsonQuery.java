package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.worker.proxy.ProxyRequest;
import io.boardpool.worker.service.ApiException;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The query of {@code /board.json}, read as a board that pages reads it.
 *
 * @param since in the form of {@link Entry#createdAt}; empty for all threads
 */
record BoardJsonQuery(int limit, int offset, String since) {
    static final int LARGEST_PAGE = 500;

    /** A plus sign that was not encoded arrives as a space. */
    private static final Pattern TIME =
            Pattern.compile("([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[Tt ]([0-9:.]+)([Zz]|[+ -][0-9]{2}(?::?[0-9]{2})?)?)?");

    static BoardJsonQuery of(ProxyRequest request) {
        return new BoardJsonQuery(
                clamped(request, "limit", 100, 1, LARGEST_PAGE),
                clamped(request, "offset", 0, 0, Integer.MAX_VALUE - LARGEST_PAGE),
                since(request.parameter("since").strip()));
    }

    /** {@code threads} are newest first. */
    List<Entry> matching(List<Entry> threads) {
        return since.isEmpty()
                ? threads
                : threads.subList(0, (int) threads.stream()
                        .takeWhile(thread -> thread.createdAt().compareTo(since) > 0)
                        .count());
    }

    List<Entry> pageOf(List<Entry> matching) {
        return matching.subList(Math.min(offset, matching.size()), Math.min(offset + limit, matching.size()));
    }

    private static int clamped(ProxyRequest request, String name, int otherwise, int least, int most) {
        String text = request.parameter(name).strip();
        if (text.isEmpty()) {
            return otherwise;
        }
        if (!text.matches("[+-]?[0-9]+")) {
            throw new ApiException(422, name + " is " + Text.quoted(text) + ". Use a whole number.");
        }
        return new BigInteger(text)
                .max(BigInteger.valueOf(least))
                .min(BigInteger.valueOf(most))
                .intValueExact();
    }

    /** A date stands for its first moment, and a time without an offset is in UTC. */
    private static String since(String text) {
        if (text.isEmpty()) {
            return "";
        }
        Matcher parts = TIME.matcher(text);
        String full = "";
        if (parts.matches()) {
            String offset = parts.group(3) == null ? "Z" : parts.group(3).replace(' ', '+');
            full = parts.group(1) + "T" + (parts.group(2) == null ? "00:00" : parts.group(2))
                    + offset.replaceFirst("^(.[0-9]{2})([0-9]{2})$", "$1:$2");
        }
        return Timestamps.parse(full)
                .map(time -> Timestamps.plain(time.toString()))
                .orElseThrow(() ->
                        new ApiException(400, "since is " + Text.quoted(text) + ". Use an ISO 8601 time or date."));
    }
}
