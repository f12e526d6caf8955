package io.boardpool.worker.rendezvous;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * A search for the head of {@code /events}. The board says how many events follow a page, so the search jumps
 * there; where the numbers have gaps and a jump overshoots, it halves the distance.
 *
 * @param since what to ask next
 * @param low a number known to have events after it, or 0
 * @param high a number known to have none after it, or 0
 */
record EventHeadSearch(long since, long low, long high, int steps) {
    static final EventHeadSearch FROM_START = new EventHeadSearch(0, 0, 0, 0);
    static final int MOST_STEPS = 24;

    /** Asks for the last known event again, which is gone if the sequence has started afresh. */
    static EventHeadSearch confirming(long head) {
        return new EventHeadSearch(Math.max(0, head - 1), 0, 0, 0);
    }

    /** After a page that more events follow. */
    EventHeadSearch forward(EventsPage page) {
        int count = page.seqs().size();
        double spacing = count < 2 ? 1 : (page.last() - page.seqs().get(0)) / (count - 1.0);
        // Aim half a page short, so that the next page most likely holds the head.
        long guess = page.last() + (long) Math.min(Math.max(0, page.later() - count / 2 - 1) * spacing, 0x1p53);
        boolean overshoots = high > 0 && guess >= high;
        return new EventHeadSearch(overshoots ? (page.last() + high) / 2 : guess, page.last(), high, steps + 1);
    }

    /** After an empty page. */
    EventHeadSearch back() {
        return low == 0
                ? new EventHeadSearch(0, 0, 0, steps + 1)
                : new EventHeadSearch((low + since) / 2, low, since, steps + 1);
    }

    static Optional<EventHeadSearch> parse(String text) {
        if (!text.matches("([0-9]{1,18} ){3}[0-9]{1,3}")) {
            return Optional.empty();
        }
        long[] parts = Stream.of(text.split(" ", -1)).mapToLong(Long::parseLong).toArray();
        return Optional.of(new EventHeadSearch(parts[0], parts[1], parts[2], (int) parts[3]));
    }

    @Override
    public String toString() {
        return since + " " + low + " " + high + " " + steps;
    }
}
