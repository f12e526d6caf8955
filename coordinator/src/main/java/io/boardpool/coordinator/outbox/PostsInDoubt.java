package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.Comparator;
import java.util.List;

/** The posts that may or may not be on the board. */
public final class PostsInDoubt {
    private static final Script DOUBTS = Script.load("outbox/doubts");
    private static final Script RESOLVE = Script.load("outbox/resolve");

    /**
     * A post in doubt.
     *
     * @param introduced whether the pool has this agent's secret, or has introduced it before
     * @param twinResponse the board's answer to an earlier post with the same text and other fields; or empty
     */
    public record Doubt(
            String id,
            String agent,
            String path,
            String body,
            long submittedMs,
            long checkAfterMs,
            boolean introduced,
            String twinResponse) {}

    /** What the board showed. */
    public enum Finding {
        FOUND,
        /** The board is in the state that the post asks for, whoever brought that about. */
        IN_EFFECT,
        ABSENT,
        UNTELLABLE
    }

    /** A finding, with what the board would have answered if the post is there, or else why nobody can tell. */
    public record Evidence(Finding finding, String detail) {
        public static final Evidence ABSENT = new Evidence(Finding.ABSENT, "");
    }

    private final BoardRedis redis;
    private final int maxAttempts;

    public PostsInDoubt(BoardRedis redis, int maxAttempts) {
        this.redis = redis;
        this.maxAttempts = maxAttempts;
    }

    /** Some of those that the stored items can settle, oldest first. */
    public List<Doubt> ready() {
        return redis.run(DOUBTS, new ScriptArgs()).rows().stream()
                .map(post -> new Doubt(
                        post.text("id"),
                        post.text("agent"),
                        post.text("path"),
                        post.text("body"),
                        post.number("submitted_ms"),
                        post.number("check_after_ms"),
                        post.has("introduced"),
                        post.text("twin_response")))
                .sorted(Comparator.comparing(Doubt::id, Inbox.BY_AGE))
                .toList();
    }

    public void resolve(Doubt doubt, Evidence evidence) {
        redis.run(
                RESOLVE,
                new ScriptArgs()
                        .with("id", doubt.id())
                        .with("check_after", doubt.checkAfterMs())
                        .with("finding", evidence.finding())
                        .with(evidence.finding() == Finding.UNTELLABLE ? "reason" : "response", evidence.detail())
                        .with("max_attempts", maxAttempts));
    }
}
