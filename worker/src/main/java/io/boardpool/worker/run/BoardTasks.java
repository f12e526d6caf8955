package io.boardpool.worker.run;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.loop.RepeatingTask;
import io.boardpool.worker.loop.Scheduler;
import io.boardpool.worker.loop.TaskGroup;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One board's tasks, and which of them a write to each key wakes. */
record BoardTasks(
        RepeatingTask beating,
        RepeatingTask electing,
        RepeatingTask showing,
        RepeatingTask polling,
        RepeatingTask posting,
        TaskGroup longPolls,
        TaskGroup senders) {
    /** A request or a post is several writes, and one heartbeat and one status serve them all. */
    private static final Duration BEAT_DELAY = Duration.ofMillis(500);

    private static final Duration STATUS_DELAY = Duration.ofMillis(800);

    /** Each read through the proxy writes the budget twice, and a busy proxy must not keep the poller busy too. */
    private static final Duration BUDGET_DELAY = Duration.ofMillis(50);

    /** A worker of release 0.1.0 writes no successor, but leaves {@code versions} when it stops. */
    private static final Set<String> ELECTING = suffixes(Key.SUCCESSOR, Key.VERSIONS);

    private static final Set<String> POLLING = suffixes(
            Key.POLL,
            Key.DOUBTS,
            Key.PAUSED,
            Key.QUARANTINE,
            Key.QUARANTINE_KINDS,
            Key.BACKOFF_GET,
            Key.HOLD,
            Key.SECRETS);

    private static final Set<String> POSTING = suffixes(
            Key.INBOX,
            Key.TURNS,
            Key.TURNS_URGENT,
            Key.TURNS_BULK,
            Key.UNFINISHED,
            Key.PAUSED,
            Key.MUTED,
            Key.QUARANTINE,
            Key.QUARANTINE_KINDS,
            Key.BACKOFF_POST,
            Key.HOLD,
            Key.BUDGET_POST);

    /** What the state directory mirrors. A heartbeat writes {@code limits} itself, so {@code requests} stands for that key. */
    private static final Set<String> BEATING = suffixes(
            Key.PAUSED,
            Key.MUTED,
            Key.BACKOFF_GET,
            Key.BACKOFF_POST,
            Key.HOLD,
            Key.SECRETS,
            Key.SECRETS_REVISION,
            Key.BUDGET_GET,
            Key.BUDGET_POST,
            Key.REQUESTS,
            Key.FEED,
            Key.INBOX,
            Key.RESULTS,
            Key.UNFINISHED,
            Key.VERSIONS,
            Key.WORKER_LIMITS);

    private static final Set<String> FOLLOWING = suffixes(Key.CHANGES, Key.FEED);

    /** What is written again and again on an idle board. Any other key may change the status. */
    private static final Set<String> ROUTINE =
            suffixes(Key.LOCK, Key.LEADER, Key.WORKERS, Key.META, Key.STATUS, Key.USAGE);

    static BoardTasks of(Scheduler scheduler, String board) {
        return new BoardTasks(
                scheduler.newTask("heartbeat", board),
                scheduler.newElectionTask(board),
                scheduler.newTask("status", board),
                scheduler.newPollingTask(board),
                scheduler.newTask("post", board),
                scheduler.newGroup(board),
                scheduler.newGroup(board));
    }

    static boolean concernsSubscribers(String suffix) {
        return FOLLOWING.contains(suffix);
    }

    /** {@code suffix} is what follows the board's prefix in the key that was written. */
    void wakeFor(String suffix, boolean leads) {
        String key = suffix.startsWith(Key.HOLD.suffix()) ? Key.HOLD.suffix() : suffix;
        if (ELECTING.contains(key)) {
            electing.wake();
        }
        if (POSTING.contains(key)) {
            posting.wake();
        }
        if (BEATING.contains(key)) {
            beatSoon();
        }
        if (leads && POLLING.contains(key)) {
            polling.wake();
        }
        if (leads && key.equals(Key.BUDGET_GET.suffix())) {
            polling.wakeWithin(BUDGET_DELAY);
        }
        if (leads && !ROUTINE.contains(key)) {
            showing.wakeWithin(STATUS_DELAY);
        }
    }

    void beatSoon() {
        beating.wakeWithin(BEAT_DELAY);
    }

    Stream<RepeatingTask> repeating() {
        return Stream.of(beating, electing, showing, polling, posting);
    }

    private static Set<String> suffixes(Key... keys) {
        return Stream.of(keys).map(Key::suffix).collect(Collectors.toUnmodifiableSet());
    }
}
