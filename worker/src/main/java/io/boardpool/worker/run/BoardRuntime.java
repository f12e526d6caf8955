package io.boardpool.worker.run;

import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.election.Election;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.outbox.PostsInDoubt;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.coordinator.status.StatusDisplay;
import io.boardpool.worker.api.ServedBoard;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.loop.BoardLog;
import io.boardpool.worker.loop.OutageLog;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.loop.RepeatingTask;
import io.boardpool.worker.poll.LeaderRequests;
import io.boardpool.worker.poll.LongPollSlot;
import io.boardpool.worker.poll.Poller;
import io.boardpool.worker.poll.Publisher;
import io.boardpool.worker.post.Dispatcher;
import io.boardpool.worker.post.ReadBack;
import io.boardpool.worker.post.Sender;
import io.boardpool.worker.proxy.Proxy;
import io.boardpool.worker.service.ChangeHub;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.state.SecretMirror;
import io.boardpool.worker.state.SessionKeeper;
import io.boardpool.worker.state.StateDirectory;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker has for one board, wired in this one place. It owns no thread: {@link #start} hands its steps to
 * the process's scheduler, and without that a caller can run them one at a time.
 */
public final class BoardRuntime implements ServedBoard {
    private static final Duration STATUS_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_STATUS_INTERVAL = Duration.ofSeconds(20);

    final BoardTasks tasks;
    final MembershipSteps membership;
    final LongPollSlot longPollSlot;

    private final BoardSettings settings;
    private final WorkerState worker;
    private final OutageLog outages;
    private final BoardRedis redis;
    private final Election election;
    private final Gateway gateway;
    private final Poller poller;
    private final Dispatcher dispatcher;
    private final Services services;
    private final Proxy proxy;
    private final StatusDisplay display;

    /** For a board whose steps are run by hand. */
    public BoardRuntime(ProcessResources process, String name, BoardSettings settings) {
        this(process, WorkerState.alone(), name, settings, null);
    }

    /** Callers and subscribers of {@code replaced}, which has the same name and URL, go on without a gap. */
    BoardRuntime(
            ProcessResources process,
            WorkerState worker,
            String name,
            BoardSettings settings,
            @Nullable BoardRuntime replaced) {
        this.settings = settings;
        this.worker = worker;
        outages = process.scheduler().outages();
        tasks = BoardTasks.of(process.scheduler(), name);
        longPollSlot = new LongPollSlot(process.longPollSlots());
        RepeatingTask polling = tasks.polling();
        RepeatingTask posting = tasks.posting();

        WorkerIdentity identity = settings.identity();
        BackoffPolicy backoff = settings.poll().backoff();
        Profile profile = settings.profile();
        redis = replaced == null ? new BoardRedis(process.redis(), name) : replaced.redis;
        display = new StatusDisplay(redis);
        Budget budget = replaced == null
                ? new Budget(redis, settings.rateLimits(), identity.id(), worker.fleet())
                : replaced.gateway.budget();
        // Callers that still wait in the replaced proxy obey the new limits too.
        budget.useLimits(settings.rateLimits());
        Membership registration =
                new Membership(redis, identity, settings.rateLimits(), process.otherBoards(), worker.warning());
        election = new Election(redis, process.locks(), identity.id(), identity.lease(), worker.peers());
        StateDirectory directory = new StateDirectory(settings.stateDirectory(), name, identity.board());
        SecretMirror secrets = new SecretMirror(new Secrets(redis), directory, settings.mountedSecrets());
        SessionKeeper session = new SessionKeeper(redis, registration, new Backoff(redis, backoff), directory, secrets);
        membership = new MembershipSteps(
                session,
                registration,
                election,
                tasks,
                worker,
                replaced == null ? MembershipSteps.State.UNTRIED : replaced.membership.state());
        gateway = new Gateway(
                process.httpClient().trusting(settings.trust()),
                settings.gateway(),
                budget,
                signal -> BoardLog.naming(name, () -> session.record(signal)).run(),
                session::beforeSending);

        Feed feed = new Feed(redis);
        FeedWriter writer = new FeedWriter(redis, settings.changesRetention());
        LeaderRequests requests = new LeaderRequests(budget, gateway, polling, tasks.longPolls(), redis.ticker());
        ReadBack readBack =
                new ReadBack(profile.writes(), new PostsInDoubt(redis, backoff.maxAttempts()), feed, polling);
        poller = new Poller(
                profile.reads(),
                settings.poll(),
                membership::termOrWake,
                requests,
                writer,
                new Publisher(feed, writer, polling),
                new PublishedRulesStore(redis),
                readBack::settleSome,
                longPollSlot,
                worker.pace());

        PostClaims claims = new PostClaims(redis, budget, backoff, identity.id());
        Sender sender = new Sender(profile.writes(), gateway, claims, secrets);
        dispatcher = new Dispatcher(
                new Inbox(redis, worker.fleet()), settings.bounds(), sender, posting, tasks.senders(), worker.pace());

        ChangeHub hub = replaced == null
                ? new ChangeHub(feed, process.scheduler().newTask("changes", name), worker.pace())
                : replaced.services.hub();
        services = Services.over(
                budget,
                profile.writes(),
                profile.display(),
                hub,
                process.waiters(),
                process.reads(),
                process.searchMemory(),
                posting::wake);
        proxy = new Proxy(
                profile.proxy(),
                process.proxyMemory(),
                services,
                gateway,
                settings.maxWait(),
                settings.bounds().replies());
    }

    /** Nothing is sent before the first heartbeat has worked. While {@code quiet}, a refusal to join is not logged. */
    void start(BooleanSupplier quiet) {
        tasks.electing()
                .start(whileJoined(() -> membership.electOnce(tasks.polling().progressedWithin(longestStep()))));
        tasks.polling().start(whileJoined(this::pollOnce));
        tasks.posting().start(whileJoined(this::dispatchOnce));
        tasks.showing().start(whileJoined(this::showStatus));
        services.hub().start();
        tasks.beating().start(() -> {
            Duration wait = membership.beatOnce(quiet.getAsBoolean());
            outages.worked();
            return wait;
        });
    }

    /** A failure may mean that Redis has lost data, and only a heartbeat joins again. */
    private Supplier<Duration> whileJoined(Supplier<Duration> step) {
        return () -> {
            try {
                if (redis.epoch().isEmpty()) {
                    tasks.beatSoon();
                }
                return membership.mayWork() ? step.get() : Pace.LONGEST;
            } catch (RedisUnavailableException e) {
                tasks.beatSoon();
                throw e;
            }
        };
    }

    /** {@code suffix} is what follows the board's prefix in a key that was written. It does not block. */
    void wakeFor(String suffix) {
        tasks.wakeFor(suffix, leads());
        if (BoardTasks.concernsSubscribers(suffix)) {
            services.hub().wake();
        }
    }

    /** For when any key may have been written. */
    void wakeAll() {
        tasks.repeating().forEach(RepeatingTask::wake);
        services.hub().wake();
    }

    /**
     * Joins the board's pool if need be, and shows this worker as alive.
     *
     * @throws JoinRefusedException if this worker does not belong on this Redis
     */
    public void beat() {
        membership.beat();
    }

    void leave() {
        if (membership.leave()) {
            display.stopped();
        }
    }

    private Duration showStatus() {
        if (membership.termOrWake().isEmpty()) {
            return Pace.LONGEST;
        }
        display.show();
        return worker.pace().scaledByBoards(STATUS_INTERVAL, LONGEST_STATUS_INTERVAL);
    }

    /** Does the leader's next piece of work, if one is due. Returns when to call again. */
    public Duration pollOnce() {
        return poller.pollOnce();
    }

    /** Starts at most one post. Returns when to call again. */
    public Duration dispatchOnce() {
        return dispatcher.dispatchOnce();
    }

    public BoardSettings settings() {
        return settings;
    }

    public BoardRedis redis() {
        return redis;
    }

    public Election election() {
        return election;
    }

    @Override
    public Gateway gateway() {
        return gateway;
    }

    @Override
    public Services services() {
        return services;
    }

    @Override
    public Proxy proxy() {
        return proxy;
    }

    @Override
    public boolean leads() {
        return election.term().isPresent();
    }

    @Override
    public Optional<String> refusal() {
        return membership.refusal();
    }

    @Override
    public boolean lastHeartbeatWorked() {
        return membership.state() == MembershipSteps.State.JOINED;
    }

    /** False if one of the board's tasks hangs, or has ended. */
    boolean isLive() {
        Duration limit = longestStep().plusMinutes(1);
        return services.hub().progressedWithin(limit)
                && tasks.repeating().allMatch(task -> task.progressedWithin(limit));
    }

    /** A request, a few slow calls to Redis, and some slack. A step that takes longer is hanging. */
    private Duration longestStep() {
        return settings.rateLimits()
                .requestTimeout()
                .plus(BoardRedis.TIMEOUT.multipliedBy(3))
                .plus(settings.identity().lease());
    }
}
