package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.feed.PollView;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.List;

/** The posts that may or may not be on the board. */
public record PostsInDoubt(BoardRedis redis, int maxAttempts) {
    private static final Script LIST = Script.load("outbox/list_doubts");
    private static final Script EQUAL = Script.load("outbox/list_equal");
    private static final Script RESOLVE = Script.load("outbox/resolve");

    /**
     * A post in doubt.
     *
     * @param account who signed its last attempt; empty if Redis knows of none
     * @param hasSecret whether the pool has this agent's own secret
     * @param introduced whether it has, or has introduced the agent before
     * @param sameTextResponse the board's answer to an earlier post with the same text and other fields; or empty
     * @param content as in {@link CheckedPost.Handling}
     */
    public record Doubt(
            StoredPost post,
            String account,
            boolean hasSecret,
            boolean introduced,
            String sameTextResponse,
            String content) {}

    /**
     * A post that is or may be on the board, and has the same content as one in doubt. Times are on Redis's clock.
     *
     * @param item the item that it made; empty if that is not known
     * @param found whether a read has shown it
     * @param endedMs when it got its result; now, if it is still being sent
     */
    public record EqualPost(String account, String item, boolean sent, boolean found, long claimedMs, long endedMs) {}

    /** What the board showed. */
    public enum Finding {
        FOUND,
        /** The board is in the state that the post asks for, whoever brought that about. */
        IN_EFFECT,
        ABSENT,
        INCONCLUSIVE
    }

    /**
     * A finding, with what the board would have answered if the post is there, or else why it is inconclusive.
     *
     * @param item the id of the item that the post made, or empty
     */
    public record Evidence(Finding finding, String detail, String item) {
        public static final Evidence ABSENT = new Evidence(Finding.ABSENT, "");

        public Evidence(Finding finding, String detail) {
            this(finding, detail, "");
        }

        public static Evidence inconclusive(String why) {
            return new Evidence(Finding.INCONCLUSIVE, why);
        }
    }

    /** A batch of those that the last complete read can settle, oldest first. */
    public List<Doubt> ready() {
        return redis.run(LIST, new ScriptArgs()).expect("doubts").rows().stream()
                .map(row -> new Doubt(
                        StoredPost.decode(row),
                        row.textOr("account", ""),
                        row.has("has_secret"),
                        row.has("introduced"),
                        row.textOr("same_text_response", ""),
                        row.textOr("content", "")))
                .toList();
    }

    /** The latest of them, as they are now: one that was just {@linkplain #resolve found} is among them. */
    public List<EqualPost> equalPosts(Doubt doubt) {
        return redis.run(EQUAL, new ScriptArgs().with("content", doubt.content())).expect("posts").rows().stream()
                .map(row -> new EqualPost(
                        row.textOr("account", ""),
                        row.textOr("item", ""),
                        row.has("sent"),
                        row.has("found"),
                        row.numberOr("claimed_ms", 0),
                        row.requiredNumber("ended_ms")))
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
                .with("item", evidence.item())
                .with("max_attempts", maxAttempts);
        return redis.run(RESOLVE, args).either("resolved", "outdated");
    }
}
