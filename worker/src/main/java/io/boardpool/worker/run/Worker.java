package io.boardpool.worker.run;

import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.KeyWatch;
import io.boardpool.worker.api.Health;
import io.boardpool.worker.api.HttpServer;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.loop.RepeatingTask;
import java.net.BindException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker process: its shared resources, its heartbeat, its HTTP server, and the boards that it serves. */
public final class Worker implements Health, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration BEAT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration WHILE_STARTING = Duration.ofMillis(50);
    private static final Duration RELOAD_INTERVAL = Duration.ofMillis(500);
    private static final Duration LONGEST_STEP = Duration.ofMinutes(2);

    private final ProcessResources process;
    private final SettingsSource source;
    private final Runnable restartEmbeddedRedis;
    private final Peers peers;
    private final Boards boards;
    private final KeyWatch watch;
    private final HttpServer http;
    private final RepeatingTask heartbeat;
    private final RepeatingTask watching;
    private final RepeatingTask reloading;
    private final CompletableFuture<String> refusal = new CompletableFuture<>();

    private volatile WorkerSettings settings;
    private volatile String address = "";
    private volatile boolean ready;
    private volatile boolean stopping;
    private boolean announced;

    /**
     * Starts nothing yet. Closing the worker closes {@code process}.
     *
     * @param restartEmbeddedRedis is called while Redis is away, and starts the embedded one again
     */
    public Worker(
            ProcessResources process, WorkerSettings settings, SettingsSource source, Runnable restartEmbeddedRedis) {
        this.process = process;
        this.settings = settings;
        this.source = source;
        this.restartEmbeddedRedis = restartEmbeddedRedis;
        WorkerIdentity identity = settings.board().identity();
        peers = new Peers(process.redis(), identity.id());
        boards = new Boards(process, new Pace(this::isWatching), peers::current, () -> this.settings.fleet());
        boards.prepare(settings.boards());
        watch = new KeyWatch(process.redis(), boards);
        http = new HttpServer(
                settings.http(),
                HttpRoutes.of(
                        () -> this.settings.http(),
                        this,
                        boards,
                        process.scheduler().unqueued(),
                        identity.version()));
        heartbeat = process.scheduler().newTask("heartbeat");
        watching = process.scheduler().newTask("watch");
        reloading = process.scheduler().newTask("reload");
    }

    /** Opens the HTTP port first, so that the probes answer while Redis is still away. */
    public synchronized void start() throws BindException {
        address = http.start();
        watching.start(() -> {
            process.redis().shared().followPrimaries();
            watch.keep();
            if (ready) {
                process.locks().prepare();
            }
            return BEAT_INTERVAL;
        });
        boards.start(this::endsOnRefusal);
        heartbeat.start(this::beatOnce);
        reloading.start(this::reloadOnce);
    }

    /** In the order of the configuration. */
    public List<BoardRuntime> boards() {
        return boards.all();
    }

    /** Completes, with a reason, only if every board refuses this worker before it has ever joined one. */
    public CompletableFuture<String> refusal() {
        return refusal.copy();
    }

    @Override
    public boolean isLive() {
        return stopping
                || (Stream.of(heartbeat, watching, reloading).allMatch(task -> task.progressedWithin(LONGEST_STEP))
                        && boards.all().stream().allMatch(BoardRuntime::isLive));
    }

    @Override
    public boolean isReady() {
        if (!ready && !anyIs(MembershipSteps.State.UNTRIED) && anyIs(MembershipSteps.State.JOINED)) {
            ready = true;
        }
        return ready && !stopping;
    }

    private boolean isWatching() {
        return watch.isWatching();
    }

    private boolean anyIs(MembershipSteps.State state) {
        return boards.all().stream().anyMatch(board -> board.membership.state() == state);
    }

    /** Whether a refusal to join ends the process, which prints the reason itself. */
    private boolean endsOnRefusal() {
        return !ready && boards.all().size() == 1;
    }

    private Duration beatOnce() {
        List<BoardRuntime> all = boards.all();
        if (anyIs(MembershipSteps.State.REDIS_AWAY)) {
            restartEmbeddedRedis.run();
        }

        if (!isReady()) {
            if (all.stream().allMatch(board -> board.refusal().isPresent())) {
                all.get(0).refusal().ifPresent(refusal::complete);
            }
            return anyIs(MembershipSteps.State.UNTRIED) ? WHILE_STARTING : BEAT_INTERVAL;
        }
        if (!announced) {
            announced = true;
            BoardSettings first = all.get(0).settings();
            LOG.info(
                    "{} follows {} and listens on {}.",
                    first.identity().id(),
                    all.size() == 1 ? first.gateway().url() : all.size() + " boards",
                    address);
        }
        peers.beat(all);
        return BEAT_INTERVAL;
    }

    private Duration reloadOnce() {
        try {
            source.changed().ifPresent(changed -> {
                boolean agentsChanged = !Objects.equals(
                                changed.fleet().digest(), settings.fleet().digest())
                        || !changed.http().agents().equals(settings.http().agents());
                settings = changed;
                if (agentsChanged) {
                    LOG.info("The agents' tokens or rules have changed, and the new ones apply.");
                }
                boards.setConfigProblem(null);
                boards.prepare(changed.boards());
                boards.start(() -> false);
            });
        } catch (SettingsSource.MistakeException e) {
            boards.setConfigProblem(settings.board().identity().id() + " keeps its earlier settings: "
                    + String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
        }
        return RELOAD_INTERVAL;
    }

    /** Takes no more permits, hands the locks over, and records what is still in flight. */
    @Override
    public synchronized void close() {
        if (stopping) {
            return;
        }
        stopping = true;
        http.endKeepAlive();
        reloading.stop();
        Shutdown shutdown = new Shutdown(boards.freeze());
        shutdown.stopSending();
        process.waiters().close();
        http.endStreams();
        CompletableFuture<Void> leftRoster = heartbeat.stopAndThen(peers::leave);
        shutdown.resign();
        shutdown.drain();
        boards.awaitRetired();
        http.close();
        shutdown.boards().forEach(board -> board.services().hub().close());
        shutdown.leave();
        RepeatingTask.await(Stream.of(leftRoster, watching.stopAndThen(watch::close)), BoardRedis.TIMEOUT);
        process.close();
    }
}
