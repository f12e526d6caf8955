package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.FAILED;
import static io.boardpool.common.PostState.SENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostClaims.Claim;
import io.boardpool.coordinator.outbox.PostsInDoubt.Doubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What agents, one worker and its leader do to the outbox of a {@link TestBoard}. */
final class OutboxSteps {
    static final int MAX_ATTEMPTS = 3;
    static final Duration DAY = Duration.ofDays(1);

    /** Both the request timeout and the window. */
    static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final TestBoard pool;
    final Node node;
    final Inbox inbox;
    final Outbox outbox;
    final PostsInDoubt doubts;
    final PostClaims claims;
    Inbox.Bounds bounds = new Inbox.Bounds(100, 10_000, ReplyLimit.NONE);

    OutboxSteps(TestBoard pool) {
        this(pool, 10_000);
    }

    OutboxSteps(TestBoard pool, int postLimit) {
        this.pool = pool;
        node = pool.worker("worker", new RateLimitConfig(4, postLimit, TIMEOUT, TIMEOUT));
        inbox = new Inbox(node.redis, () -> pool.fleet);
        outbox = new Outbox(node.redis);
        doubts = new PostsInDoubt(node.redis, MAX_ATTEMPTS);
        publishRules();
        claims = new PostClaims(
                node.redis, node.budget, new BackoffPolicy(TestBoard.LONG, TestBoard.LONG, MAX_ATTEMPTS), "worker");
    }

    /** Nothing is claimed before the leader has done this. */
    void publishRules() {
        new PublishedRulesStore(node.redis).publish(Map.of(), "for a test");
    }

    static CheckedPost admission(String agent, String text, Duration ttl, Map<Mark, String> marks) {
        return new CheckedPost(
                agent,
                "/thread",
                Post.thread(agent, "Title", text).body(),
                "",
                ttl,
                text,
                Digests.of(text),
                marks,
                WriteCall.NONE,
                handling(OnDoubt.LOOK));
    }

    static CheckedPost admission(String agent, OnDoubt onDoubt) {
        WriteCall call = new WriteCall("note", "{}", "", "");

        return new CheckedPost(agent, "/notes", "{}", "", DAY, "", "digest", Map.of(), call, handling(onDoubt));
    }

    static CheckedPost.Handling handling(OnDoubt onDoubt) {
        return new CheckedPost.Handling(false, onDoubt, "", false, "", Priority.NORMAL, "", false);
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
        return tryClaim().orElseThrow(() -> new AssertionError("No post could be claimed"));
    }

    Optional<SendAttempt> tryClaim() {
        return claims.tryClaim(false) instanceof Claim.Granted granted
                ? Optional.of(granted.attempt())
                : Optional.empty();
    }

    boolean isIdle() {
        return claims.tryClaim(false) instanceof Claim.Idle;
    }

    /** Reports an outcome, after which the post itself need not wait. */
    boolean report(SendAttempt attempt, Kind kind) {
        int status = switch (kind) {
            case SENT -> 200;
            case FAILED -> 403;
            case RETRY -> 429;
            case TURNED_AWAY -> 403;
            case DOUBT -> 503;
        };
        return claims.record(
                attempt,
                new AttemptResult(kind, status, "{}", "HTTP " + status, true),
                true,
                new RawResponse("", "{}"));
    }

    /** Claims the next post, reports that outcome, and returns its id. */
    String attempt(Kind kind) {
        SendAttempt attempt = claim();
        assertThat(report(attempt, kind)).isTrue();
        return attempt.post().id();
    }

    void passDeadline(SendAttempt attempt) {
        pool.clock.advancePast(attempt.permit().grantedMs() + 1 + TIMEOUT.toMillis());
        claims.tryClaim(true);
    }

    /** Lets that much time pass, and ends the posts whose ttl has. */
    void pass(Duration time) {
        pool.clock.advance(time);
        claims.tryClaim(true);
    }

    /** Turns are timed to the millisecond, and those within one go by name. */
    void nextMillisecond() {
        pool.clock.advance(Duration.ofMillis(1));
    }

    void readBegunAt(long ms) {
        pool.set(Key.POLL, Map.of("complete_read_ms", Long.toString(ms)));
    }

    /** Moves the clock until a read can settle every doubt, and has that read made. */
    List<Doubt> awaitRead() {
        pool.commands()
                .zrangeWithScores(pool.key(Key.DOUBTS), -1, -1)
                .forEach(last -> pool.clock.advancePast((long) last.getScore()));
        readBegunAt(pool.nowMs());
        return doubts.ready();
    }

    void readBack(Finding finding) {
        awaitRead().forEach(doubt -> doubts.resolve(doubt, new Evidence(finding, "detail")));
    }

    void beginEpoch() {
        pool.set(Key.META, Map.of("run_id", "another server"));
        node.join(Checkpoint.NONE);
    }

    StoredPost find(String id) {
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

    List<StoredPost> open(String agent) {
        List<StoredPost> open = new ArrayList<>();
        outbox.forEachOpen(agent, open::add);
        return open;
    }

    List<String> attention() {
        return pool.commands().zrange(pool.key(Key.ATTENTION), 0, -1);
    }

    /** Leaves out empty streams, since moving the clock creates some. */
    List<String> keysWithoutTtl() {
        return pool.commands().keys("*" + node.redis.name() + "*").stream()
                .filter(key -> pool.commands().pttl(key) == -1)
                .filter(key -> !pool.commands().type(key).equals("stream")
                        || pool.commands().xlen(key) > 0)
                .toList();
    }
}
