package io.boardpool.coordinator.feed;

import static java.util.Objects.requireNonNull;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.List;

/**
 * What any worker can know of the leader's reads, at one moment. The copy's validators are left out.
 *
 * @param nowMs Redis's clock
 * @param readsHeld whether a pause, a quarantine or a backoff keeps a read from starting
 * @param proxyPostedMs the time of the latest post that a proxy has answered, or 0
 */
public record PollView(
        long nowMs, boolean readsHeld, long proxyPostedMs, ReadSchedule schedule, StoredCopy copy, Fields hash) {
    private static final Script VIEW = Script.load("feed/view");

    public static PollView load(BoardRedis redis) {
        Fields poll = redis.run(VIEW, new ScriptArgs()).expect("view").fields();
        return new PollView(
                poll.requiredNumber("now"),
                poll.has("held"),
                poll.numberOr("proxy_posted_ms", 0),
                new ReadSchedule(poll),
                new StoredCopy(poll),
                poll);
    }

    /** Whether the read that is to show the pool's latest post has begun, or can begin within that time. */
    public boolean readsWithin(Duration time) {
        NewsState news = new NewsState(hash);
        long earliestMs = schedule.forced() || news.wanted().isEmpty() ? schedule.earliestMs() : news.earliestMs();
        return schedule.readInProgress() || (!readsHeld && earliestMs - nowMs < time.toMillis());
    }

    /** With the schedule and the copy of one section. */
    public PollView section(String name) {
        Fields own = requireNonNull(SectionFields.split(hash, List.of(name)).get(name));
        return new PollView(nowMs, readsHeld, proxyPostedMs, new ReadSchedule(own), new StoredCopy(own), own);
    }
}
