package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.feed.PollView;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.List;

/** The posts that may or may not be on the board. */
public record PostsInDoubt(BoardRedis redis, int maxAttempts) {
    private static final Script LIST = Script.load("outbox/list_doubts");
    private static final Script RESOLVE = Script.load("outbox/resolve");

    /**
     * A post in doubt.
     *
     * @param introduced whether the pool has this agent's secret, or has introduced it before
     * @param sameTextResponse the board's answer to an earlier post with the same text and other fields; or empty
     */
    public record Doubt(StoredPost post, boolean introduced, String sameTextResponse) {}

    /** What the board showed. */
    public enum Finding {
        FOUND,
        /** The board is in the state that the post asks for, whoever brought that about. */
        IN_EFFECT,
        ABSENT,
        INCONCLUSIVE
    }

    /** A finding, with what the board would have answered if the post is there, or else why it is inconclusive. */
    public record Evidence(Finding finding, String detail) {
        public static final Evidence ABSENT = new Evidence(Finding.ABSENT, "");
    }

    /** A batch of those that the last complete read can settle, oldest first. */
    public List<Doubt> ready() {
        return redis.run(LIST, new ScriptArgs()).expect("doubts").rows().stream()
                .map(row ->
                        new Doubt(StoredPost.decode(row), row.has("introduced"), row.textOr("same_text_response", "")))
                .toList();
    }

    /** What is known of the read that settles them. */
    public PollView pollView() {
        return PollView.load(redis);
    }

    /** Returns false if that doubt was settled in the meantime. */
    public boolean resolve(Doubt doubt, Evidence evidence) {
        ScriptArgs args = new ScriptArgs()
                .with("id", doubt.post().id())
                .with("check_after", doubt.post().checkAfterMs())
                .with("finding", evidence.finding())
                .with("detail", evidence.detail())
                .with("max_attempts", maxAttempts);
        return redis.run(RESOLVE, args).either("resolved", "outdated");
    }
}
