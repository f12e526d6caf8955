package io.boardpool.worker.demo;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.internal.Durations;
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

/** The demo's eyes on the pool. Each wait fails as soon as a worker dies unasked. */
final class Watcher {
    private static final Duration PATIENCE = Duration.ofSeconds(45);
    private static final long GLANCE_MILLIS = 50;
    private static final int MOST_NEW_CHANGES = 1000;

    private final Stage stage;
    private final Consumer<Change> show;
    private final Feed feed;
    private final Inspector inspector;
    private long shownSeq;
    private int ownPostsShown;

    Watcher(Stage stage, Consumer<Change> show) {
        this.stage = stage;
        this.show = show;
        this.feed = new Feed(stage.redis());
        this.inspector = new Inspector(stage.redis());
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

    private <T> T until(String what, Supplier<Optional<T>> look) throws InterruptedException {
        long endNanos = System.nanoTime() + PATIENCE.toNanos();
        while (System.nanoTime() - endNanos < 0) {
            Optional<T> found = look.get();
            if (found.isPresent()) {
                return found.get();
            }
            pause();
        }
        throw new DemoFailure("The demo waited " + Durations.format(PATIENCE) + " for " + what + ".\n"
                + stage.workers().map(DemoWorker::endOfLog).collect(Collectors.joining("\n")));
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

    private void pause() throws InterruptedException {
        Thread.sleep(GLANCE_MILLIS);
        stage.workers().forEach(DemoWorker::requireAlive);
    }
}
