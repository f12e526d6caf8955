package io.boardpool.coordinator.outbox;

import io.boardpool.common.Post;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The outbox as agents and operators use it. None of this needs a worker to be up. */
public final class Outbox {
    private static final Script SUBMIT = Script.load("outbox/submit");
    private static final Script FIND = Script.load("outbox/find");
    private static final Script OPEN = Script.load("outbox/open");
    private static final Script RETRY = Script.load("outbox/retry");
    private static final Script CANCEL = Script.load("outbox/cancel");
    private static final Pattern ID = Pattern.compile("[0-9]{1,18}-[0-9]{1,18}");
    private static final int WHOLE_RESPONSES_BYTES = 256 * 1024;
    private static final int STEP = 100;

    /** What an operator's request did. */
    public enum Effect {
        DONE,
        /** The post may be on the board already. If it is not, it will be cancelled instead of sent again. */
        DEFERRED,
        /** The post is in a state that the request does not apply to. */
        UNCHANGED,
        MISSING
    }

    /**
     * The start of a listing.
     *
     * @param total how many posts the whole listing has
     */
    public record Page(List<PostReport> posts, long total) {}

    private final BoardRedis redis;

    public Outbox(BoardRedis redis) {
        this.redis = redis;
    }

    /** Appends a post to the inbox, and returns its id. */
    public String submit(Post post) {
        return submit(post, new ScriptArgs());
    }

    /** As {@link #submit(Post)}, for a caller that waits. */
    public String submit(Post post, WaitingCaller handoff) {
        return submit(
                post,
                new ScriptArgs()
                        .with("secret", handoff.secret().isEmpty() ? null : handoff.secret())
                        .with("within", handoff.sendWithin()));
    }

    /** Cancels a post if it is certain not to be on the board. One that is in doubt is left to the pool. */
    public void withdraw(String id) {
        act(
                CANCEL,
                id,
                new ScriptArgs()
                        .with("reason", "withdrawn, because its caller no longer waits")
                        .with("withdraw", true));
    }

    /** The board's whole answer to a post with a handoff, secret and all. It can be taken once. */
    public Optional<RawResponse> takeAnswer(String id) {
        String key = redis.key(Key.HANDOFF) + id;
        Fields handoff = new Fields(redis.call(commands -> commands.hgetall(key)));
        // The rest of the handoff stays: a post in doubt needs its caller's secret for the next attempt.
        redis.call(commands -> commands.hdel(key, "answer", "headers"));
        return Optional.ofNullable(handoff.all().get("answer"))
                .map(body -> new RawResponse(handoff.text("headers"), body));
    }

    /** If the agent's first post is in doubt, the time by Redis's clock before which none of its others goes out. */
    public Optional<Instant> inDoubtUntil(String agent) {
        String first = redis.call(commands -> commands.lindex(redis.key(Key.QUEUE) + agent, 0));
        return Optional.ofNullable(first)
                .map(id -> redis.call(commands -> commands.zscore(redis.key(Key.DOUBTS), id)))
                .map(checkAfterMs -> Instant.ofEpochMilli(checkAfterMs.longValue()));
    }

    private String submit(Post post, ScriptArgs args) {
        args.with("nonce", UUID.randomUUID());
        JsonCodec.fields(post).forEach((name, value) -> args.add(name, value));
        return redis.run(SUBMIT, args).fields().text("id");
    }

    /** Empty if there is no such post, or it has aged out. */
    public Optional<PostReport> find(String id) {
        return find(id, new ScriptArgs());
    }

    /** As {@link #find}, and counts the posts that go first. */
    public Optional<PostReport> findWithPlace(String id) {
        return find(id, new ScriptArgs().with("place", true));
    }

    /**
     * The oldest of the posts that are unfinished or kept for a person, at a cost that follows {@code most}. An agent's
     * posts are looked for only in the first hundred entries of the inbox. Once the responses
     * add up to 256 KiB, the rest are cut short.
     *
     * @param agent empty for all agents
     */
    public Page open(String agent, int most) {
        ScriptReply reply = list(agent, most, new ScriptArgs().with("bytes", WHOLE_RESPONSES_BYTES));
        return new Page(
                reply.rows().stream().map(PostReport::of).toList(),
                reply.fields().number("total"));
    }

    /** Shows all posts that are unfinished or kept for a person, oldest first, in short steps. */
    public void forEachOpen(String agent, Consumer<PostReport> action) {
        String after = null;
        do {
            ScriptReply reply = list(agent, STEP, new ScriptArgs().with("after", after));
            reply.rows().forEach(row -> action.accept(PostReport.of(row)));
            after = reply.fields().all().get("next");
        } while (after != null);
    }

    private ScriptReply list(String agent, int count, ScriptArgs args) {
        return redis.run(
                OPEN, args.with("agent", agent.isEmpty() ? null : agent).with("count", count));
    }

    public Effect retry(String id) {
        return act(RETRY, id, new ScriptArgs());
    }

    public Effect cancel(String id, String reason) {
        return act(CANCEL, id, new ScriptArgs().with("reason", reason));
    }

    private Optional<PostReport> find(String id, ScriptArgs args) {
        return ID.matcher(id).matches()
                ? redis.run(FIND, args.add(id)).rows().stream().findFirst().map(PostReport::of)
                : Optional.empty();
    }

    private Effect act(Script script, String id, ScriptArgs args) {
        return ID.matcher(id).matches()
                ? Effect.valueOf(
                        redis.run(script, args.with("id", id)).verdict().toUpperCase(Locale.ROOT))
                : Effect.MISSING;
    }
}
