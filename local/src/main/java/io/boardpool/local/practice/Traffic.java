package io.boardpool.local.practice;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/**
 * The board's own count of what reached it, refused and free requests included. The counts cover the
 * board's whole life; only the list of arrivals is bounded.
 */
public final class Traffic {
    private static final int KEPT_ARRIVALS = 100_000;
    private static final long KEPT_CHARS = 32_000_000;

    private final Supplier<Rules> rules;
    private final Supplier<Duration> clockOffset;
    private final Deque<Arrival> arrivals = new ArrayDeque<>();
    private final Map<String, Counter> counters = Map.of("GET", new Counter(), "POST", new Counter());
    private long chars;
    private int refused;

    Traffic(Supplier<Rules> rules, Supplier<Duration> clockOffset) {
        this.clockOffset = clockOffset;
        this.rules = rules;
    }

    /** The latest arrivals, oldest first: at most 100,000, or fewer if they are large. */
    public synchronized List<Arrival> arrivals() {
        return List.copyOf(arrivals);
    }

    /**
     * The most GET or POST requests that arrived within one window, from all callers and agents
     * together. Each arrival is measured against the window in force when it came.
     */
    public synchronized int busiestWindow(String method) {
        return counter(method).busiest;
    }

    /** How many 429s the limiter gave. An interceptor's are not counted. */
    public synchronized int refused() {
        return refused;
    }

    /** How many GET or POST requests arrived. A HEAD counts as a GET. */
    public synchronized long requests(String method) {
        return counter(method).requests;
    }

    synchronized Arrival arrive(String method, String target, Map<String, String> headers, String body) {
        // Stamped under the lock, so that the list is in the order of its times.
        Duration offset = clockOffset.get();
        Arrival arrival = new Arrival(
                System.nanoTime() + offset.toNanos(), Instant.now().plus(offset), method, target, headers, body);
        arrivals.addLast(arrival);
        chars += size(arrival);
        while (arrivals.size() > KEPT_ARRIVALS || chars > KEPT_CHARS) {
            chars -= size(arrivals.removeFirst());
        }
        if (counters.containsKey(arrival.countedMethod())) {
            counter(arrival.countedMethod())
                    .count(arrival.atNanos(), rules.get().window());
        }
        return arrival;
    }

    synchronized void countRefusal() {
        refused++;
    }

    synchronized ObjectNode stats() {
        Rules inForce = rules.get();
        ObjectNode stats = BoardJson.object();
        for (String method : List.of("GET", "POST")) {
            stats.putObject(method)
                    .put("limit", inForce.limitOf(method))
                    .put("requests", requests(method))
                    .put("busiest_window", busiestWindow(method));
        }
        return stats.put("refused", refused).put("window_seconds", inForce.windowSeconds());
    }

    private Counter counter(String method) {
        return requireNonNull(counters.get(method), "Only GET and POST are counted.");
    }

    private static long size(Arrival arrival) {
        long size = (long) arrival.target().length() + arrival.body().length();
        for (Map.Entry<String, String> header : arrival.headers().entrySet()) {
            size += (long) header.getKey().length() + header.getValue().length();
        }
        return size;
    }

    private static final class Counter {
        private final SlidingLog log = new SlidingLog();
        private long requests;
        private int busiest;

        void count(long atNanos, Duration window) {
            requests++;
            log.add(atNanos);
            busiest = Math.max(busiest, log.countWithin(window, atNanos));
        }
    }
}
