package io.boardpool.worker.demo;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.PoolStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Waits for conditions in the pool. Each wait fails as soon as a worker exits that the demo did not kill. */
final class PoolMonitor {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(45);
    private static final long POLL_MILLIS = 50;
    private static final int MOST_NEW_CHANGES = 1000;

    private final DemoPool pool;
    private final Consumer<Change> show;
    private final Feed feed;
    private final Inspector inspector;
    private long shownSeq;
    private int ownPostsShown;

    PoolMonitor(DemoPool pool, Consumer<Change> show) {
        this.pool = pool;
        this.show = show;
        this.feed = new Feed(pool.redis());
        this.inspector = new Inspector(pool.redis());
    }

    /**
     * Waits until {@code find} finds something in the pool's status, and shows nothing meanwhile.
     *
     * @param what follows "waited for" in the error
     */
    <T> T await(String what, Function<PoolStatus, Optional<T>> find) throws InterruptedException {
        return until(what, () -> inspector.status().flatMap(find));
    }

    /** Shows the changes not shown yet, and then new ones, until {@code done}. */
    void showChangesUntil(String what, BooleanSupplier done) throws InterruptedException {
        until(what, () -> {
            if (feed.head().position().seq() > shownSeq) {
                feed.latest(MOST_NEW_CHANGES).forEach(this::showIfNew);
            }
            return done.getAsBoolean() ? Optional.of(shownSeq) : Optional.empty();
        });
    }

    /** How many of the changes shown were posts of the pool's own agents. */
    int ownPostsShown() {
        return ownPostsShown;
    }

    private <T> T until(String what, Supplier<Optional<T>> attempt) throws InterruptedException {
        Ticker.Deadline deadline = Ticker.SYSTEM.after(LONGEST_WAIT);
        while (!deadline.hasPassed()) {
            Optional<T> found = attempt.get();
            if (found.isPresent()) {
                return found.get();
            }
            Thread.sleep(POLL_MILLIS);
            pool.workers().forEach(DemoWorker::requireAlive);
        }
        throw new DemoException("The demo waited " + Durations.format(LONGEST_WAIT) + " for " + what + ".\n"
                + pool.workers().stream().map(DemoWorker::endOfLog).collect(Collectors.joining("\n")));
    }

    private void showIfNew(Change change) {
        if (change.position().seq() > shownSeq) {
            shownSeq = change.position().seq();
            if (change.own() && change.type() == ChangeType.ADDED) {
                ownPostsShown++;
            }
            show.accept(change);
        }
    }
}
