package io.boardpool.coordinator;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.budget.RequestRecord;
import io.boardpool.coordinator.election.Election;
import io.boardpool.coordinator.election.LeaderLocks;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.testkit.TestClock;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** A board with a name of its own on a real Redis, and the one place where tests build the coordinator's objects. */
public final class TestBoard implements AutoCloseable {
    /** Long enough that nothing runs out unless a test means it to. */
    public static final Duration LONG = Duration.ofMinutes(10);

    public static final RateLimitConfig RATE_LIMITS = new RateLimitConfig(4, 2, LONG, LONG);
    public static final BackoffPolicy POLICY = new BackoffPolicy(LONG, LONG.multipliedBy(5), 8);

    private static final TestRedis SHARED = TestRedis.start();

    private final TestRedis server;
    private final String name = "pool-" + UUID.randomUUID();
    public final TestClock clock;

    /** Never contacted. Boards that share a Redis and a URL warn of each other, so each has its own. */
    public final String url;

    /** The rules of all its workers. */
    public volatile Fleet fleet = Fleet.NONE;

    private final List<Node> nodes = new ArrayList<>();

    public TestBoard() {
        this(SHARED);
    }

    public TestBoard(TestRedis server) {
        this(server, "http://" + UUID.randomUUID() + ".invalid");
    }

    public TestBoard(TestRedis server, String url) {
        this.server = server;
        this.url = url;
        this.clock = new TestClock(server, name);
    }

    /** A worker that has joined. */
    public Node worker(String id) {
        return worker(id, RATE_LIMITS);
    }

    public Node worker(String id, RateLimitConfig rateLimits) {
        Node node = newcomer(new WorkerIdentity(id, "1.0", url, LONG, false, false), rateLimits);
        node.join(Checkpoint.NONE);
        return node;
    }

    /** A worker that has not joined yet. */
    public Node newcomer(String id) {
        return newcomer(new WorkerIdentity(id, "1.0", url, LONG, false, false), RATE_LIMITS);
    }

    public Node newcomer(WorkerIdentity member, RateLimitConfig rateLimits) {
        Node node = new Node(
                new BoardRedis(new RedisConnections(RedisAddress.parse(server.uri()), clock), name),
                member,
                rateLimits,
                () -> fleet);
        nodes.add(node);
        return node;
    }

    public RedisCommands<String, String> commands() {
        return server.commands();
    }

    public String key(Key key) {
        return key.in(name);
    }

    public Map<String, String> hash(Key key) {
        return commands().hgetall(key(key));
    }

    public void set(Key key, Map<String, String> fields) {
        commands().hset(key(key), fields);
    }

    public void delete(Key key) {
        commands().del(key(key));
    }

    public List<Map<String, String>> entries(Key key) {
        return commands().xrange(key(key), Range.unbounded()).stream()
                .map(StreamMessage::getBody)
                .toList();
    }

    /** The time that the board's scripts see. */
    public long nowMs() {
        return clock.nowMs();
    }

    /** What FLUSHALL does to this board, the lock's counter included. */
    public void loseData() {
        commands().keys("*" + name + "*").forEach(commands()::del);
    }

    @Override
    public void close() {
        for (Node node : nodes) {
            node.election.close();
            node.locks.close();
            node.redis.connections().close();
        }
    }

    /** One worker's objects, on a connection of their own. */
    public static final class Node {
        public final BoardRedis redis;
        public final Budget budget;
        public final Backoff backoff;
        public final Membership membership;
        public final LeaderLocks locks;
        public final Election election;
        public final Feed feed;
        public final FeedWriter writer;
        public final Inspector inspector;

        private Node(BoardRedis redis, WorkerIdentity member, RateLimitConfig rateLimits, Supplier<Fleet> fleet) {
            this.redis = redis;
            budget = new Budget(redis, rateLimits, member.id(), fleet);
            backoff = new Backoff(redis, POLICY);
            membership = new Membership(redis, member, rateLimits);
            locks = new LeaderLocks(redis.connections());
            election = new Election(redis, locks, member.id(), member.lease(), List::of);
            feed = new Feed(redis);
            writer = new FeedWriter(redis, LONG);
            inspector = new Inspector(redis);
            // The first connection of a busy JVM can outlast the timeout.
            eventually()
                    .ignoreException(RedisUnavailableException.class)
                    .until(() -> redis.callQuietly("", (commands, noKey) -> commands.ping())
                            .equals("PONG"));
        }

        public String join(Checkpoint checkpoint) {
            redis.useEpoch(membership.join(checkpoint));
            return redis.epoch();
        }

        public Term lead() {
            eventually().ignoreException(RedisUnavailableException.class).until(() -> {
                election.electOnce(true);
                return election.term().isPresent();
            });
            return election.term().orElseThrow();
        }

        public Permit permit(Method method) {
            Grant grant = budget.tryAcquire(method);
            assertThat(grant).isInstanceOf(Grant.Granted.class);
            return ((Grant.Granted) grant).permit();
        }

        public Grant.Denied denial(Method method) {
            Grant grant = budget.tryAcquire(method);
            assertThat(grant).isInstanceOf(Grant.Denied.class);
            return (Grant.Denied) grant;
        }

        /** Reports a request; status 0 is one that got no response. */
        public void finish(Permit permit, int status) {
            budget.finish(permit, new RequestRecord("test", "/path", status, 12, "", status != 0, status == 200));
        }
    }
}
