package io.boardpool.lab.bench;

import io.boardpool.common.Post;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Limit;
import io.boardpool.coordinator.agents.AgentRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.budget.RequestRecord;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.outbox.AttemptResult;
import io.boardpool.coordinator.outbox.CheckedPost;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.OnDoubt;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.outbox.RawResponse;
import io.boardpool.coordinator.outbox.ReplyLimit;
import io.boardpool.coordinator.outbox.SendAttempt;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The time to choose the next post, with a small backlog and a large one, in rounds that take the two in turn. */
final class QueueBench {
    private static final int POSTS_PER_AGENT = 10;
    private static final int WARM_UPS = 2;
    private static final int ROUNDS = 7;
    private static final int CLAIMS_PER_ROUND = 300;
    private static final Duration HOUR = Duration.ofHours(1);
    private static final String FREE_AGENT = "free";
    private static final List<Priority> PRIORITIES = List.of(Priority.values());

    private enum Case {
        NO_RULES("none", AgentRules.NONE, false),
        SHARES_LEFT("three priorities, and each agent has a share left", shareOf(100_000), false),
        SHARES_USED("the same, and all agents but one have used their share", shareOf(1), true),
        IN_REVIEW("the posts of all agents but one wait for review", new AgentRules(List.of(), true, false), true);

        private final String label;

        @SuppressWarnings("ImmutableEnumChecker") // Its list is immutable.
        private final AgentRules rules;

        private final boolean blocksBacklog;

        Case(String label, AgentRules rules, boolean blocksBacklog) {
            this.label = label;
            this.rules = rules;
            this.blocksBacklog = blocksBacklog;
        }
    }

    private QueueBench() {}

    static void run() {
        Bench.row("Agents' rules | 100 posts of 10 agents, µs | 10,000 posts of 1,000 agents, µs");
        for (Case kind : Case.values()) {
            try (TestRedis server = TestRedis.start();
                    Queue small = new Queue(server, kind, 10);
                    Queue large = new Queue(server, kind, 1000)) {
                for (int round = -WARM_UPS; round < ROUNDS; round++) {
                    for (Queue queue : List.of(small, large)) {
                        double micros = queue.round();
                        if (round >= 0) {
                            queue.rounds.add(micros);
                        }
                    }
                }
                Bench.row(kind.label, small.rounds.spread(0), large.rounds.spread(0));
            }
        }
    }

    private static AgentRules shareOf(int posts) {
        return new AgentRules(List.of(new AgentRules.Share(List.of("write"), new Limit(posts, HOUR))), false, false);
    }

    /** An outbox whose backlog stays the same: each post that is sent is replaced. */
    private static final class Queue implements AutoCloseable {
        final Samples rounds = new Samples();
        private final Case kind;
        private final BoardRedis redis;
        private final Budget budget;
        private final Inbox inbox;
        private final PostClaims claims;
        private int submitted;

        Queue(TestRedis server, Case kind, int agents) {
            this.kind = kind;
            redis = BoardRedis.connect(RedisAddress.parse(server.uri()), "of-" + agents);
            Duration timeout = Duration.ofSeconds(30);
            RateLimitConfig limits = new RateLimitConfig(1, 100_000, Duration.ofMillis(10), timeout);
            redis.useEpoch(
                    new Membership(redis, new WorkerIdentity("bench", "bench", "none", HOUR, false, false), limits)
                            .join(Checkpoint.NONE));
            new PublishedRulesStore(redis).publish(Map.of(), "for a benchmark");
            Fleet fleet =
                    kind == Case.NO_RULES ? Fleet.NONE : new Fleet(Map.of(FREE_AGENT, AgentRules.NONE), kind.rules);
            budget = new Budget(redis, limits, "bench", () -> fleet);
            inbox = new Inbox(redis, () -> fleet);
            claims = new PostClaims(redis, budget, new BackoffPolicy(timeout, timeout, 3), "bench");
            for (int agent = 0; kind == Case.SHARES_USED && agent < agents; agent++) {
                submit("agent-" + agent);
                sendOne();
            }
            for (int n = 0; n < agents * POSTS_PER_AGENT; n++) {
                submit("agent-" + n / POSTS_PER_AGENT);
            }
        }

        /** The mean, so that a rare slow claim shows. */
        double round() {
            long nanos = 0;
            for (int n = 0; n < CLAIMS_PER_ROUND; n++) {
                if (kind.blocksBacklog) {
                    submit(FREE_AGENT);
                }
                Sent sent = sendOne();
                nanos += sent.nanos();
                if (sent.agent().equals(FREE_AGENT) != kind.blocksBacklog) {
                    throw new IllegalStateException(
                            "A post of " + sent.agent() + " went, so this would time the wrong path.");
                }
                if (!kind.blocksBacklog) {
                    submit(sent.agent());
                }
            }
            return nanos / 1e3 / CLAIMS_PER_ROUND;
        }

        private record Sent(String agent, long nanos) {}

        private Sent sendOne() {
            long began = System.nanoTime();
            SendAttempt attempt = Stream.generate(() -> claims.tryClaim(false))
                    .limit(1000)
                    .filter(PostClaims.Claim.Granted.class::isInstance)
                    .map(claim -> ((PostClaims.Claim.Granted) claim).attempt())
                    .findFirst()
                    .orElseThrow();
            long nanos = System.nanoTime() - began;
            budget.finish(attempt.permit(), new RequestRecord("bench", "/", 200, 0, "", true, true));
            claims.record(
                    attempt,
                    new AttemptResult(AttemptResult.Kind.SENT, 200, "{}", "", true),
                    false,
                    new RawResponse("", ""));
            return new Sent(attempt.post().agent(), nanos);
        }

        private void submit(String agent) {
            String title = "Post " + submitted++;
            Post post = Post.thread(agent, title, "A text that is long enough.");
            Priority priority = kind == Case.NO_RULES ? Priority.NORMAL : PRIORITIES.get(submitted % PRIORITIES.size());
            CheckedPost checked = new CheckedPost(
                    agent,
                    post.path(),
                    post.body(),
                    title,
                    HOUR,
                    "",
                    title,
                    Map.of(),
                    new WriteCall("thread", "", "", ""),
                    new CheckedPost.Handling(false, OnDoubt.LOOK, "", false, "", priority, "", false));
            inbox.admit(new Outbox(redis).submit(post), checked, new Inbox.Bounds(1000, 100_000, ReplyLimit.NONE));
        }

        @Override
        public void close() {
            redis.close();
        }
    }
}
