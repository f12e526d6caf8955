package io.boardpool.worker.run;

import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.membership.Roster;
import io.boardpool.coordinator.redis.KeyWatch;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.api.ServedBoards;
import io.boardpool.worker.loop.BoardLog;
import io.boardpool.worker.loop.Pace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The boards that a worker serves. New settings replace only the runtimes that they concern. */
final class Boards implements ServedBoards, KeyWatch.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Boards.class);

    private final ProcessResources process;
    private final WorkerState worker;

    private final List<BoardRuntime> unstarted = new ArrayList<>();

    /** The last name of each URL that this worker has served. */
    private final Map<String, String> namesByUrl = new HashMap<>();

    private volatile Map<String, BoardRuntime> byName = Map.of();
    private volatile CompletableFuture<Void> retired = CompletableFuture.completedFuture(null);
    private volatile @Nullable String configProblem;
    private boolean frozen;

    Boards(ProcessResources process, Pace pace, Supplier<List<Roster.Peer>> peers, Supplier<Fleet> fleet) {
        this.process = process;
        this.worker = new WorkerState(pace, peers, () -> configProblem().orElse(""), fleet);
    }

    /** Stops the runtimes that are no longer wanted, and makes those that {@link #start} then starts. */
    synchronized void prepare(Map<String, BoardSettings> wanted) {
        if (frozen) {
            return;
        }
        Map<String, BoardRuntime> before = byName;
        Map<String, BoardRuntime> next = new LinkedHashMap<>();
        wanted.forEach((name, settings) -> next.put(name, runtimeFor(name, settings, before.get(name))));
        List<BoardRuntime> replaced = new ArrayList<>();
        List<BoardRuntime> removed = new ArrayList<>();
        before.forEach((name, old) -> {
            BoardRuntime now = next.get(name);
            if (now != old) {
                (now != null && now.settings().url().equals(old.settings().url()) ? replaced : removed).add(old);
                old.tasks.beating().stop();
            }
        });

        Shutdown ofReplaced = new Shutdown(replaced);
        Shutdown ofRemoved = new Shutdown(removed);
        ofReplaced.stopSending();
        ofRemoved.stopSending();
        worker.pace().setBoards(next.size());
        byName = next;
        removed.forEach(old -> old.services().hub().close());
        retire(ofReplaced, ofRemoved);

        if (!before.isEmpty() && !(unstarted.isEmpty() && removed.isEmpty())) {
            LOG.info(
                    "Took up the changed settings: {} boards started, {} changed, {} stopped.",
                    unstarted.size() - replaced.size(),
                    replaced.size(),
                    removed.size());
        }
    }

    /** The present runtime if its settings are the same, and otherwise a new one that has yet to be started. */
    private BoardRuntime runtimeFor(String name, BoardSettings settings, @Nullable BoardRuntime present) {
        if (present != null && present.settings().digest().equals(settings.digest())) {
            return present;
        }
        boolean sameUrl = present != null && present.settings().url().equals(settings.url());
        BoardRuntime board = new BoardRuntime(process, worker, name, settings, sameUrl ? present : null);
        String formerName = namesByUrl.put(settings.url(), name);
        if (formerName != null && !formerName.equals(name)) {
            board.membership.noteRenaming();
        }
        unstarted.add(board);
        return board;
    }

    /** While {@code quiet}, a board's refusal to join is not logged. */
    synchronized void start(BooleanSupplier quiet) {
        for (BoardRuntime board : unstarted) {
            BoardLog.naming(
                            board.redis().name(),
                            () -> board.settings().warning().ifPresent(LOG::warn))
                    .run();
            board.start(quiet);
        }
        unstarted.clear();
    }

    /** Returns the boards. From now on none is added, replaced or started. */
    synchronized List<BoardRuntime> freeze() {
        frozen = true;
        unstarted.clear();
        return all();
    }

    /** Waits for the last requests of the runtimes that were stopped earlier. Their own timeouts bound the wait. */
    void awaitRetired() {
        retired.join();
    }

    private void retire(Shutdown replaced, Shutdown removed) {
        Executor threads = process.scheduler().unqueued();
        retired = CompletableFuture.allOf(
                        retired,
                        CompletableFuture.runAsync(
                                () -> {
                                    replaced.endElections(Boards::keepLead);
                                    replaced.drain();
                                },
                                threads),
                        CompletableFuture.runAsync(
                                () -> {
                                    removed.resign();
                                    removed.drain();
                                    removed.leave();
                                },
                                threads))
                .exceptionally(bug -> {
                    LOG.error("Stopping a board failed.", bug);
                    return null;
                });
    }

    /** The lead passes to this worker's new runtime, so that new settings move no board to another worker. */
    private static void keepLead(BoardRuntime old) {
        try {
            old.membership.handOverNow(old.settings().identity().id());
        } catch (RedisUnavailableException e) {
            LOG.debug("The lock frees itself when its lease ends.", e);
        }
    }

    /** Null once the files are sound again. */
    void setConfigProblem(@Nullable String problem) {
        if (!Optional.ofNullable(problem).equals(configProblem())) {
            configProblem = problem;
            if (problem != null) {
                LOG.warn("Check the setup: {}.", problem);
            }
            all().forEach(board -> board.tasks.beatSoon());
        }
    }

    @Override
    public List<BoardRuntime> all() {
        return List.copyOf(byName.values());
    }

    @Override
    public Optional<BoardRuntime> named(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    @Override
    public Optional<String> configProblem() {
        return Optional.ofNullable(configProblem);
    }

    @Override
    public void changed(String board, String suffix) {
        named(board).ifPresent(runtime -> runtime.wakeFor(suffix));
    }

    @Override
    public void missed() {
        all().forEach(BoardRuntime::wakeAll);
    }
}
