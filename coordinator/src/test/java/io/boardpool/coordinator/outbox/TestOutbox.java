package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.FAILED;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.common.PostState.WAITING;
import static io.boardpool.coordinator.TestBoard.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One worker's view of the outbox, with no board. Time passes by moving deadlines, never by waiting. */
final class TestOutbox implements AutoCloseable {
    static final int MAX_ATTEMPTS = 3;
    static final Duration DAY = Duration.ofDays(1);

    final TestBoard pool;
    final Node node;
    final Inbox inbox;
    final Outbox outbox;
    final PostsInDoubt doubts;
    final PostClaims dispatch;
    Inbox.Bounds bounds = new Inbox.Bounds(100, 10_000);

    TestOutbox() {
        this(10_000);
    }

    TestOutbox(int postLimit) {
        this(new TestBoard(), postLimit);
    }

    /** On a server that the test may fill, restrict or count the commands of. */
    TestOutbox(TestRedis server) {
        this(new TestBoard(server), 10_000);
    }

    private TestOutbox(TestBoard pool, int postLimit) {
        this.pool = pool;
        node = pool.worker("worker", new RateLimitConfig(4, postLimit, TestBoard.LONG, TestBoard.LONG));
        inbox = new Inbox(node.redis);
        outbox = new Outbox(node.redis);
        doubts = new PostsInDoubt(node.redis, MAX_ATTEMPTS);
        new PublishedRulesStore(node.redis).publish(Map.of(), "as the leader would, before any post");
        dispatch = new PostClaims(
                node.redis, node.budget, new BackoffPolicy(TestBoard.LONG, TestBoard.LONG, MAX_ATTEMPTS), "worker");
    }

    static CheckedPost admission(String agent, String text, Duration ttl, Map<Mark, String> marks) {
        return new CheckedPost(
                agent, "/thread", Post.thread(agent, "Title", text).body(), "", ttl, text, Digests.of(text), marks);
    }

    /** Appends to the inbox, and admits nothing. */
    String submit(String agent) {
        return outbox.submit(Post.thread(agent, "Title", "text"));
    }

    String post(String agent) {
        return post(agent, "text", Map.of());
    }

    String post(String agent, String text, Map<Mark, String> marks) {
        return admit(submit(agent), admission(agent, text, DAY, marks));
    }

    String admit(String id, CheckedPost admission) {
        assertThat(inbox.admit(id, admission, bounds)).isTrue();
        return id;
    }

    SendAttempt claim() {
        SendAttempt attempt = dispatch.tryClaim(false).attempt();
        assertThat(attempt).as("a claimed post").isNotNull();
        return attempt;
    }

    boolean isIdle() {
        PostClaims.Claim claim = dispatch.tryClaim(false);
        return claim.attempt() == null && claim.denial() == null;
    }

    /** Reports an outcome, after which the post itself need not wait. */
    boolean report(SendAttempt attempt, AttemptResult.Kind kind) {
        int status = switch (kind) {
            case SENT -> 200;
            case FAILED -> 403;
            case AGAIN -> 429;
            case TURNED_AWAY -> 403;
            case DOUBT -> 503;
        };
        return dispatch.record(
                attempt,
                new AttemptResult(kind, status, "{}", "HTTP " + status, true),
                true,
                new RawResponse("", "{}"));
    }

    /** Claims the next post, reports that outcome, and returns its id. */
    String attempt(AttemptResult.Kind kind) {
        SendAttempt attempt = claim();
        assertThat(report(attempt, kind)).isTrue();
        return attempt.id();
    }

    void passDeadline(SendAttempt attempt) {
        pool.commands().zadd(pool.key(Key.SENDING), 1, attempt.id());
        dispatch.tryClaim(true);
    }

    void passTtl(String id) {
        pool.commands().hset(pool.key(Key.POST) + id, "expires_ms", "1");
        if (state(id) == WAITING) {
            pool.commands().zadd(pool.key(Key.UNFINISHED), 1, id);
        }
        dispatch.tryClaim(true);
    }

    /** Turns are timed to the millisecond, and those within one go by name. */
    void nextMillisecond() {
        long now = pool.nowMs();
        eventually().until(() -> pool.nowMs() > now);
    }

    void readBegunAt(long ms) {
        pool.set(Key.POLL, Map.of("complete_read_ms", Long.toString(ms)));
    }

    /** Settles every doubt as a read in the far future would. */
    void readBack(Finding finding) {
        readBegunAt(pool.nowMs() + DAY.toMillis());
        doubts.ready().forEach(doubt -> doubts.resolve(doubt, new Evidence(finding, "detail")));
    }

    void beginEpoch() {
        pool.set(Key.META, Map.of("run_id", "another server"));
        node.join(Checkpoint.NONE);
    }

    PostReport find(String id) {
        return outbox.find(id).orElseThrow();
    }

    PostState state(String id) {
        return find(id).result().state();
    }

    /** The states that {@code results} gives for a post. */
    List<String> results(String id) {
        return pool.entries(Key.RESULTS).stream()
                .filter(entry -> entry.get("id").equals(id))
                .map(entry -> entry.get("state"))
                .toList();
    }

    List<PostReport> open(String agent) {
        List<PostReport> open = new ArrayList<>();
        outbox.forEachOpen(agent, open::add);
        return open;
    }

    List<String> attention() {
        return pool.commands().zrange(pool.key(Key.ATTENTION), 0, -1);
    }

    List<String> keysWithoutTtl() {
        return pool.commands().keys("*" + node.redis.name() + "*").stream()
                .filter(key -> pool.commands().pttl(key) == -1)
                .toList();
    }

    @Override
    public void close() {
        pool.close();
    }
}
