package io.boardpool.worker;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;

import io.boardpool.common.Change;
import io.boardpool.common.Item;
import io.boardpool.common.Post;
import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.election.Election;
import io.boardpool.coordinator.election.LeaderLocks;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.outbox.PostsInDoubt;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.StatusSummary;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.board.BoardHttpClient;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.GatewaySettings;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Proxies;
import io.boardpool.worker.loop.RepeatingTask;
import io.boardpool.worker.loop.Scheduler;
import io.boardpool.worker.loop.TaskGroup;
import io.boardpool.worker.poll.LeaderRequests;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.poll.Poller;
import io.boardpool.worker.poll.ProbeMode;
import io.boardpool.worker.poll.Publisher;
import io.boardpool.worker.post.MalformedPostException;
import io.boardpool.worker.post.PostCheck;
import io.boardpool.worker.post.ReadBack;
import io.boardpool.worker.rendezvous.Rendezvous;
import io.boardpool.worker.state.SecretMirror;
import io.boardpool.worker.state.SessionKeeper;
import io.boardpool.worker.state.StateDirectory;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.net.ssl.X509TrustManager;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A worker without its threads, on a real Redis. The one place where tests build the worker's objects. */
public final class TestWorker implements AutoCloseable {
    public static final String USER_AGENT = "boardpool/test (+nobody)";

    /** Long enough that nothing runs out or falls due unless a test means it to. */
    private static final Duration LONG = Duration.ofHours(1);

    private static final TestRedis SHARED = TestRedis.start();

    /** What a test may set before its worker is built. */
    public static final class Setup {
        public TestRedis server = SHARED;
        public String pool = "pool-" + UUID.randomUUID();
        public Duration requestTimeout = Duration.ofSeconds(30);
        public int limit = 10_000;
        public Duration window = Duration.ofMinutes(1);
        public boolean durable;
        public Map<String, String> environment = Map.of();
        public X509TrustManager trust;
        public int maxBodyBytes = 1 << 24;
        public ProbeMode probe = ProbeMode.OFF;
        public Duration probeInterval = LONG;
        public Duration readGap = Duration.ZERO;
        public Duration readMin = LONG;
        public BackoffPolicy backoff = new BackoffPolicy(LONG, LONG.multipliedBy(100), 3);
    }

    public final BoardRedis redis;
    public final SessionKeeper session;
    public final Gateway gateway;
    public final Poller poller;

    /** All that the gateway reported, in order. */
    public final List<BackoffSignal> signals = new CopyOnWriteArrayList<>();

    private final TestRedis server;
    public final Budget budget;
    private final Election election;
    private final LeaderLocks locks;
    public final Scheduler scheduler = new Scheduler(Ticker.SYSTEM);
    public final TaskGroup group = scheduler.newGroup();

    private TestWorker(String board, Path stateDirectory, Setup setup) {
        server = setup.server;
        redis = BoardRedis.connect(RedisAddress.parse(server.uri()), setup.pool);
        WorkerIdentity member =
                new WorkerIdentity("worker-" + UUID.randomUUID(), "test", board, LONG, false, setup.durable);
        RateLimitConfig rateLimits = new RateLimitConfig(setup.limit, setup.limit, setup.window, setup.requestTimeout);
        budget = new Budget(redis, rateLimits, member.id());
        locks = new LeaderLocks(redis.connections());
        election = new Election(redis, locks, member.id(), member.lease());
        StateDirectory directory = new StateDirectory(stateDirectory, setup.pool, board);
        SecretMirror secretMirror = new SecretMirror(new Secrets(redis), directory, List.of());
        session = new SessionKeeper(
                redis,
                new Membership(redis, member, rateLimits),
                new Backoff(redis, setup.backoff),
                directory,
                secretMirror);
        BoardUrl url = BoardUrl.parse(board);
        gateway = new Gateway(
                new BoardHttpClient(Proxies.of(setup.environment, url), setup.trust),
                new GatewaySettings(url, USER_AGENT, setup.maxBodyBytes),
                budget,
                signal -> {
                    signals.add(signal);
                    session.record(signal);
                },
                session::beforeSending);
        RepeatingTask pace = scheduler.newTask("poll");
        FeedWriter writer = new FeedWriter(redis, LONG);
        LeaderRequests requests = new LeaderRequests(budget, gateway, pace, group, Ticker.SYSTEM);
        poller = new Poller(
                Rendezvous.PROFILE.reads(),
                new PollSettings(
                        setup.probe,
                        setup.probeInterval,
                        setup.readGap,
                        setup.readMin,
                        setup.readMin.multipliedBy(3),
                        setup.backoff),
                election::term,
                requests,
                writer,
                new Publisher(new Feed(redis), writer, pace),
                new PublishedRulesStore(redis),
                new ReadBack(
                        Rendezvous.PROFILE.writes(),
                        new PostsInDoubt(redis, setup.backoff.maxAttempts()),
                        new Feed(redis),
                        pace)::settleSome);
    }

    /** A worker that has joined a new pool. */
    public static TestWorker start(Object board, Path stateDirectory) {
        return start(board, stateDirectory, setup -> {});
    }

    public static TestWorker start(Object board, Path stateDirectory, Consumer<Setup> changes) {
        Setup setup = new Setup();
        changes.accept(setup);
        TestWorker worker = new TestWorker(board.toString(), stateDirectory, setup);
        worker.beat();
        return worker;
    }

    /** The Redis that workers use unless their setup names another. */
    public static TestRedis sharedRedis() {
        return SHARED;
    }

    /** Polls on the caller's thread, which is the one that owns the lock. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(30));
    }

    /** Beats until it works, as the heartbeat does. */
    public void beat() {
        eventually().ignoreException(RedisUnavailableException.class).until(() -> {
            session.beat();
            return true;
        });
    }

    public TestWorker lead() {
        eventually().ignoreException(RedisUnavailableException.class).until(() -> {
            election.electOnce(true);
            return election.term().isPresent();
        });
        return this;
    }

    public Grant ask(Method method) {
        return budget.tryAcquire(method);
    }

    public Permit permit(Method method) {
        return ((Grant.Granted) ask(method)).permit();
    }

    /** Sends a GET as an agent would, and buys a permit for each redirect. */
    public Outcome get(String target) {
        return get(permit(GET), target);
    }

    public Outcome get(Permit permit, String target) {
        return gateway.send(
                permit,
                new BoardRequest("test", target, Map.of(), null, Duration.ZERO),
                () -> Optional.of(permit(GET)));
    }

    public Outcome post(String target, String json) {
        return gateway.send(
                permit(POST),
                new BoardRequest("test", target, Map.of(), json, Duration.ZERO),
                () -> Optional.of(permit(POST)));
    }

    public void pollUntil(BooleanSupplier done) {
        eventually().until(() -> {
            poller.pollOnce();
            return done.getAsBoolean();
        });
    }

    /** Enough passes to do all that is due. */
    public void pollAWhile() {
        for (int pass = 0; pass < 8; pass++) {
            poller.pollOnce();
        }
    }

    /** Lets the time pass until the next scheduled read or retry, and polls through it. Returns its error, if any. */
    public String scheduledRead() {
        commands().del(redis.key(Key.BACKOFF_GET));
        fallDue("next_read_ms");
        if (hash(Key.POLL).containsKey("retry_read_ms")) {
            fallDue("retry_read_ms");
        }
        return awaitRead();
    }

    /** Polls until the next read has ended. Returns its error, or the empty string. */
    public String awaitRead() {
        commands().hdel(redis.key(Key.POLL), "last_success_ms", "last_error");
        pollUntil(() -> commands().hmget(redis.key(Key.POLL), "last_success_ms", "last_error").stream()
                .anyMatch(field -> field.hasValue()));
        return hash(Key.POLL).getOrDefault("last_error", "");
    }

    /** Moves a time in the schedule into the past. */
    public void fallDue(String field) {
        commands().hset(redis.key(Key.POLL), field, "1");
    }

    public List<Change> changes() {
        return new Feed(redis).latest(100_000);
    }

    public List<Item> items() {
        List<Item> items = new ArrayList<>();
        new Feed(redis).forEachItem("", stored -> items.add(stored.item()));
        return items;
    }

    public RedisCommands<String, String> commands() {
        return server.commands();
    }

    public Map<String, String> hash(Key key) {
        return commands().hgetall(redis.key(key));
    }

    /** A field of the {@code poll} hash, or the empty string. */
    public String note(String field) {
        return hash(Key.POLL).getOrDefault(field, "");
    }

    /** The status, as people see it. */
    public Map<String, String> summary() {
        return StatusSummary.of(new Inspector(redis).status().orElseThrow());
    }

    /** Ends the hold on GETs, as an operator would. */
    public void clearHold() {
        commands().del(redis.key(Key.BACKOFF_GET));
    }

    /** Submits a post and asks for its permit, as the dispatcher would. */
    public PostClaims.Claim claim(Post post) throws MalformedPostException {
        new Inbox(redis)
                .admit(
                        new Outbox(redis).submit(post),
                        PostCheck.check(Rendezvous.PROFILE.writes(), post),
                        new Inbox.Bounds(100, 100));
        return new PostClaims(redis, budget, new BackoffPolicy(LONG, LONG, 3), "test").tryClaim(false);
    }

    public long permitsInUse() {
        return commands().zcard(redis.key(Key.BUDGET_GET)) + commands().zcard(redis.key(Key.BUDGET_POST));
    }

    /** What FLUSHALL does to this pool. */
    public void loseData() {
        commands().keys("*" + redis.name() + "*").forEach(commands()::del);
    }

    @Override
    public void close() {
        gateway.stopLongPolls();
        group.drain(Ticker.SYSTEM.after(Duration.ofSeconds(10)));
        election.close();
        locks.close();
        scheduler.close();
        redis.close();
    }
}
