package io.boardpool.worker.run;

import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Rulebook;
import io.boardpool.coordinator.election.Election;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.membership.Member;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.outbox.Dispatch;
import io.boardpool.coordinator.outbox.Doubts;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.worker.api.Health;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.loop.Loop;
import io.boardpool.worker.loop.Outage;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.poll.LeaderRequests;
import io.boardpool.worker.poll.Poller;
import io.boardpool.worker.poll.Publisher;
import io.boardpool.worker.post.Dispatcher;
import io.boardpool.worker.post.ReadBack;
import io.boardpool.worker.post.Sender;
import io.boardpool.worker.state.Presence;
import io.boardpool.worker.state.StateDirectory;
import io.boardpool.worker.state.Vault;
import java.net.BindException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker process. */
public final class Worker implements Health, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration BEAT = Duration.ofSeconds(1);

    private final WorkerSettings settings;
    private final Runnable reviveRedis;
    private final Outage outage = new Outage();
    private final Pace pollPace = new Pace();
    private final Membership membership;
    private final Presence presence;
    private final Inspector inspector;
    private final Election election;
    private final Gateway gateway;
    private final LeaderRequests leaderRequests;
    private final List<Loop> loops = new ArrayList<>();
    private final Loop heartbeat;
    private final Loop electing;
    private final Loop polling;
    private final Dispatcher dispatcher;
    private final Loop posting;
    private final CompletableFuture<String> refusal = new CompletableFuture<>();
    private final FrontDoor frontDoor;
    private volatile String address = "";
    private volatile boolean ready;
    private volatile boolean inTouch;
    private volatile boolean stopping;

    /** {@code reviveRedis} is called while Redis is away, and starts the embedded one again. */
    public Worker(WorkerSettings settings, Redis redis, Runnable reviveRedis) {
        this.settings = settings;
        this.reviveRedis = reviveRedis;
        Member member = settings.member();
        StateDirectory directory = new StateDirectory(settings.stateDirectory(), redis.pool(), member.board());
        Budget budget = new Budget(redis, settings.allowance(), member.id());
        membership = new Membership(redis, member, settings.allowance());
        BackoffPolicy policy = settings.poll().backoff();
        Vault vault = new Vault(new Secrets(redis), directory, settings.mountedSecrets());
        presence = new Presence(redis, membership, new Backoff(redis, policy), directory, vault);
        inspector = new Inspector(redis);
        election = new Election(redis, member.id(), member.lease());
        gateway = new Gateway(settings.board(), budget, presence::record, presence::beforeSending);

        Feed feed = new Feed(redis);
        FeedWriter writer = new FeedWriter(redis, settings.changesRetention());
        leaderRequests = new LeaderRequests(budget, gateway, pollPace);
        Poller poller = new Poller(
                settings.poll(),
                election::term,
                leaderRequests,
                writer,
                new Publisher(feed, writer, pollPace),
                new Rulebook(redis),
                new ReadBack(new Doubts(redis, policy.maxAttempts()), feed, pollPace)::settleSome);

        Pace postPace = new Pace();
        Dispatch dispatch = new Dispatch(redis, budget, policy, member.id());
        Sender sender = new Sender(gateway, dispatch, vault);
        dispatcher = new Dispatcher(new Inbox(redis), settings.bounds(), dispatch, sender, postPace);

        frontDoor = new FrontDoor(settings, redis, budget, gateway, this, outage, postPace::wake);

        polling = new Loop("poll", pollPace, outage, poller::pollOnce);
        posting = new Loop("post", postPace, outage, () -> ready ? dispatcher.dispatchOnce() : Duration.ofMillis(100));
        electing = new Loop("election", new Pace(), outage, this::electOnce, election::close);
        heartbeat = new Loop("heartbeat", new Pace(), outage, this::beatOnce);
        loops.addAll(List.of(heartbeat, electing, polling, posting, frontDoor.loop()));
        if (redis.address().usesSentinel()) {
            loops.add(new Loop("sentinel", new Pace(), outage, () -> {
                redis.followSentinels();
                return BEAT;
            }));
        }
    }

    /** Opens the probes first, since Redis may take its time. */
    public synchronized void start() throws BindException {
        address = frontDoor.open();

        loops.forEach(Loop::start);
    }

    /** Waits for as long as the worker runs. Returns only if the pool would not have it, with the reason. */
    public String awaitRefusal() {
        return refusal.join();
    }

    @Override
    public boolean isLive() {
        return stopping
                || loops.stream()
                        .allMatch(loop -> loop.turnedWithin(longestStep().plusMinutes(1)));
    }

    @Override
    public boolean isReady() {
        return ready && !stopping;
    }

    @Override
    public boolean isInTouch() {
        return inTouch;
    }

    @Override
    public boolean leads() {
        return election.term().isPresent();
    }

    /** A request, a few slow calls to Redis, and some slack. A loop that takes longer is hanging. */
    private Duration longestStep() {
        return settings.allowance()
                .requestTimeout()
                .plus(Redis.TIMEOUT.multipliedBy(3))
                .plus(settings.member().lease());
    }

    private Duration beatOnce() {
        try {
            presence.beat();
            inTouch = true;
        } catch (JoinRefusedException e) {
            inTouch = false;
            if (!ready) {
                refusal.complete(String.valueOf(e.getMessage()));
                return BEAT;
            }
            throw new RedisUnavailableException(String.valueOf(e.getMessage()).replaceFirst("\\.$", ""), e);
        } catch (RedisUnavailableException e) {
            inTouch = false;
            reviveRedis.run();
            throw e;
        }
        if (!ready) {
            LOG.info(
                    "{} follows {} and listens on {}.",
                    settings.member().id(),
                    settings.board().url(),
                    address);
            ready = true;
        }
        outage.worked();
        if (leads()) {
            inspector.status().ifPresent(inspector::show);
        }
        return BEAT;
    }

    private Duration electOnce() {
        boolean led = leads();
        Duration next = election.electOnce(polling.turnedWithin(longestStep()));
        if (!led && leads()) {
            pollPace.wake();
        }
        return next;
    }

    /** Takes no more tokens, hands the lock over, and records what is still in flight. */
    @Override
    public synchronized void close() {
        stopping = true;
        polling.stop();
        posting.stop();
        frontDoor.sendCallersAway();
        gateway.stopLongPolls();
        // A read that is nearly done is worth a moment. A slow one must not hold up the next leader.
        polling.stopAndWait(Duration.ofMillis(250));
        electing.stopAndWait(Redis.TIMEOUT.multipliedBy(2));
        posting.stopAndWait(Redis.TIMEOUT);
        long end = System.nanoTime()
                + settings.allowance().requestTimeout().plus(Redis.TIMEOUT).toNanos();
        dispatcher.drain(Duration.ofNanos(end - System.nanoTime()));
        polling.stopAndWait(Duration.ofNanos(end - System.nanoTime()));
        leaderRequests.drain(Duration.ofNanos(end - System.nanoTime()));
        heartbeat.stopAndWait(Redis.TIMEOUT);
        loops.forEach(Loop::stop);
        frontDoor.close();
        try {
            if (ready) {
                if (inTouch) {
                    // So that the state directory knows of the last writes too.
                    presence.beat();
                }
                membership.leave();
            }
        } catch (RedisUnavailableException | JoinRefusedException e) {
            LOG.debug("Could not sign off; the others will notice the silence.", e);
        }
    }
}
