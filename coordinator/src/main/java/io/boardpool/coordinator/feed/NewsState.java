package io.boardpool.coordinator.feed;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Fields;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The short reads that fetch only what has changed. Times are on Redis's clock.
 *
 * @param wanted the board's ids of the threads that a write or a probe has named, with {@link #TOP} and {@link #ANY}
 * @param fetching those that a read has taken on, and has not published yet
 * @param nextMs when the board is next asked, if it is asked at intervals
 * @param earliestMs no read for a wanted thread begins before this
 * @param changedMs when such a read last changed the items, or 0
 */
public record NewsState(
        Set<String> wanted, Set<String> fetching, long nextMs, long earliestMs, long changedMs, FailureCount failures) {
    /** Stands for what is new at the top of the board. */
    public static final String TOP = "";

    /** Stands for a change that could be anywhere. */
    public static final String ANY = "*";

    private static final int MOST_THREADS = 200;

    public NewsState(Fields poll) {
        this(
                threads(poll, "news_wanted"),
                threads(poll, "news_fetching"),
                poll.numberOr("next_news_ms", 0),
                poll.numberOr("earliest_news_ms", 0),
                poll.numberOr("news_changed_ms", 0),
                new FailureCount("news", poll));
    }

    /** All that the next read has to fetch. */
    public Set<String> pending() {
        return union(fetching, wanted);
    }

    public PollUpdate want(Collection<String> threads) {
        return new PollUpdate().set("news_wanted", toJson(union(wanted, threads)));
    }

    public boolean isWantedBy(PollUpdate update) {
        return update.fields().containsKey("news_wanted");
    }

    public PollUpdate begin(long atNextMs, long atEarliestMs) {
        return notBefore(atNextMs, atEarliestMs).clear("news_wanted").set("news_fetching", toJson(pending()));
    }

    public PollUpdate notBefore(long atNextMs, long atEarliestMs) {
        return new PollUpdate().set("next_news_ms", atNextMs).set("earliest_news_ms", atEarliestMs);
    }

    public PollUpdate changeAt(long ms) {
        return new PollUpdate().set("news_changed_ms", ms);
    }

    public PollUpdate succeed() {
        return new PollUpdate().clear("news_fetching");
    }

    /** For when a complete read takes the place of the news. */
    public PollUpdate drop() {
        return succeed().clear("news_wanted").add(failures.reset());
    }

    private static Set<String> union(Set<String> some, Collection<String> more) {
        Set<String> all = new LinkedHashSet<>(some);
        all.addAll(more);
        return all.size() > MOST_THREADS ? Set.of(ANY) : all;
    }

    private static Set<String> threads(Fields poll, String field) {
        return poll.has(field)
                ? new LinkedHashSet<>(Json.readList(poll.required(field), String.class, any -> true))
                : Set.of();
    }

    private static String toJson(Set<String> threads) {
        return threads.isEmpty() ? "" : Json.write(threads);
    }
}
