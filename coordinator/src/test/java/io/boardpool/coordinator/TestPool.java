package io.boardpool.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.Allowance;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.RequestRecord;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.election.Election;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.membership.Member;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.Memory;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A pool with a name of its own on a real Redis, and the one place where tests build the coordinator's objects. */
public final class TestPool implements AutoCloseable {
    /** Only ever compared, never contacted. */
    public static final String BOARD = "http://board.invalid";

    /** Long enough that nothing runs out unless a test means it to. */
    public static final Duration LONG = Duration.ofMinutes(10);

    public static final Allowance ALLOWANCE = new Allowance(4, 2, LONG, LONG);
    public static final BackoffPolicy POLICY = new BackoffPolicy(LONG, LONG.multipliedBy(5), 8);

    private static final TestRedis SHARED = TestRedis.start();

    private final TestRedis server;
    private final String name = "pool-" + UUID.randomUUID();
    private final List<Node> nodes = new ArrayList<>();

    public TestPool() {
        this(SHARED);
    }

    public TestPool(TestRedis server) {
        this.server = server;
    }

    /** Polls on the caller's thread, which is the one that owns the lock. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30));
    }

    /** A worker that has joined. */
    public Node worker(String id) {
        return worker(id, ALLOWANCE);
    }

    public Node worker(String id, Allowance allowance) {
        Node node = newcomer(new Member(id, "1.0", BOARD, LONG, false), allowance);
        node.join(Memory.NONE);
        return node;
    }

    /** A worker that has not joined yet. */
    public Node newcomer(String id) {
        return newcomer(new Member(id, "1.0", BOARD, LONG, false), ALLOWANCE);
    }

    public Node newcomer(Member member, Allowance allowance) {
        Node node = new Node(new Redis(RedisAddress.parse(server.uri()), name), member, allowance);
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

    /** Redis's clock. */
    public long nowMs() {
        List<String> time = commands().time();
        return Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    }

    /** What FLUSHALL does to this pool, the lock's counter included. */
    public void loseData() {
        commands().keys("*" + name + "*").forEach(commands()::del);
    }

    @Override
    public void close() {
        for (Node node : nodes) {
            node.election.close();
            node.redis.close();
        }
    }

    /** One worker's objects, on a connection of their own. */
    public static final class Node {
        public final Redis redis;
        public final Budget budget;
        public final Backoff backoff;
        public final Membership membership;
        public final Election election;
        public final Feed feed;
        public final FeedWriter writer;
        public final Inspector inspector;

        private Node(Redis redis, Member member, Allowance allowance) {
            this.redis = redis;
            budget = new Budget(redis, allowance, member.id());
            backoff = new Backoff(redis, POLICY);
            membership = new Membership(redis, member, allowance);
            election = new Election(redis, member.id(), member.lease());
            feed = new Feed(redis);
            writer = new FeedWriter(redis, LONG);
            inspector = new Inspector(redis);
            // The first connection of a busy JVM can outlast the timeout.
            eventually()
                    .ignoreException(RedisUnavailableException.class)
                    .until(() -> redis.call(commands -> commands.ping()).equals("PONG"));
        }

        public String join(Memory memory) {
            redis.useEpoch(membership.join(memory));
            return redis.epoch();
        }

        public Term lead() {
            eventually().ignoreException(RedisUnavailableException.class).until(() -> {
                election.electOnce(true);
                return election.term().isPresent();
            });
            return election.term().orElseThrow();
        }

        public Token token(Method method) {
            Grant grant = budget.tryAcquire(method);
            assertThat(grant).isInstanceOf(Grant.Granted.class);
            return ((Grant.Granted) grant).token();
        }

        public Grant.Denied denial(Method method) {
            Grant grant = budget.tryAcquire(method);
            assertThat(grant).isInstanceOf(Grant.Denied.class);
            return (Grant.Denied) grant;
        }

        /** Reports a request; status 0 is one that got no response. */
        public void finish(Token token, int status) {
            budget.finish(token, new RequestRecord("test", "/path", status, 12, "", status != 0, status == 200));
        }
    }
}
