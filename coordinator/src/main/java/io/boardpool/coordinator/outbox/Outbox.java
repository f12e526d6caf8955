package io.boardpool.coordinator.outbox;

import io.boardpool.common.Post;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.StreamIds;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The outbox as agents and operators use it. None of this needs a worker to be up. */
public record Outbox(BoardRedis redis) {
    private static final Script SUBMIT = Script.load("outbox/submit");
    private static final Script FIND = Script.load("outbox/find");
    private static final Script LIST = Script.load("outbox/list_open");
    private static final Script RETRY = Script.load("outbox/retry");
    private static final Script APPROVE = Script.load("outbox/approve");
    private static final Script CANCEL = Script.load("outbox/cancel");

    private static final int RESPONSE_BYTES_PER_PAGE = 256 * 1024;
    private static final int POSTS_PER_STEP = 100;

    /** What an operator's request did. */
    public enum Effect {
        DONE,
        /** The post may be on the board already. If it is not, it will be cancelled instead of sent again. */
        DEFERRED,
        /** The post is in a state that the request does not apply to. */
        UNCHANGED,
        MISSING
    }

    /** The start of a listing, which has {@code total} posts in all. */
    public record Page(List<StoredPost> posts, long total) {}

    /** Appends a post to the inbox, and returns its id. */
    public String submit(Post post) {
        return submit(post, new ScriptArgs());
    }

    public String submit(Post post, WaitingCaller caller) {
        String secret = caller.secret().isEmpty() ? null : caller.secret();
        return submit(post, new ScriptArgs().with("secret", secret).with("within", caller.sendWithin()));
    }

    /** The board's whole answer for a {@link WaitingCaller}, with any secret in it. It can be taken once. */
    public Optional<RawResponse> takeAnswer(String id) {
        String handoffKey = redis.key(Key.HANDOFF, id);
        Fields handoff = new Fields(redis.call(handoffKey, RedisClusterCommands::hgetall));
        // The other fields stay: a post in doubt needs its caller's secret for the next attempt.
        redis.call(handoffKey, (commands, key) -> commands.hdel(key, "answer", "headers"));
        return handoff.optional("answer").map(body -> new RawResponse(handoff.textOr("headers", ""), body));
    }

    /** If the agent's first post is in doubt, the time by Redis's clock before which none of its others goes out. */
    public Optional<Instant> inDoubtUntil(String agent) {
        String first = redis.call(redis.key(Key.QUEUE, agent), (commands, key) -> commands.lindex(key, 0));
        return Optional.ofNullable(first)
                .map(id -> redis.call(Key.DOUBTS, (commands, key) -> commands.zscore(key, id)))
                .map(checkAfterMs -> Instant.ofEpochMilli(checkAfterMs.longValue()));
    }

    /** Empty if there is no such post, or it has aged out. */
    public Optional<StoredPost> find(String id) {
        return find(id, lookupArgs());
    }

    /** The admitted post that holds an agent's key, or else the last that had this key and ended without being sent. */
    public Optional<StoredPost> findByKey(String agent, String key) {
        String mark = Mark.KEY.nameFor(Mark.keyOf(agent, key));
        return Stream.of(Key.MARK, Key.MARK_ENDED)
                .map(prefix -> redis.<String>call(redis.key(prefix, mark), RedisClusterCommands::get))
                .filter(Objects::nonNull)
                .findFirst()
                .flatMap(idAndDigest -> find(idAndDigest.split(" ", 2)[0]));
    }

    /** As {@link #find}, with the post's body and call, for as long as Redis keeps them. */
    public Optional<StoredPost> findWhole(String id) {
        return find(id, lookupArgs().with("whole", true));
    }

    /** As {@link #find}, and counts the posts that go out before it. */
    public Optional<StoredPost> findWithPlace(String id) {
        return find(id, lookupArgs().with("count_ahead", true));
    }

    /**
     * The oldest of the posts that are unfinished, failed or unknown, at a cost in proportion to {@code most}. One
     * agent's posts are looked for only in the first hundred entries of the inbox. Once the responses add up to
     * 256 KiB, the rest are cut short.
     *
     * @param agent empty for all agents
     */
    public Page open(String agent, int most) {
        return open(agent, most, "");
    }

    /** As {@link #open(String, int)}, for the posts that follow the id {@code after}; empty for the start. */
    public Page open(String agent, int most, String after) {
        ScriptArgs args = lookupArgs().with("response_bytes", RESPONSE_BYTES_PER_PAGE);
        ScriptReply reply = list(agent, most, args.with("after", StreamIds.isValid(after) ? after : null));
        return new Page(
                reply.rows().stream().map(StoredPost::decode).toList(),
                reply.fields().requiredNumber("total"));
    }

    /** As {@link #open}, but complete. It reads in short steps, so that Redis is never busy for long. */
    public void forEachOpen(String agent, Consumer<StoredPost> action) {
        String after = null;
        do {
            ScriptReply reply = list(agent, POSTS_PER_STEP, lookupArgs().with("after", after));
            reply.rows().stream().map(StoredPost::decode).forEach(action);
            after = reply.fields().optional("next").orElse(null);
        } while (after != null);
    }

    /** Some admitted posts that have no result yet, those nearest to expiring first. */
    public List<StoredPost> unfinished(int limit) {
        return findAll(redis.call(Key.UNFINISHED, (commands, key) -> commands.zrange(key, 0, limit - 1L)));
    }

    /** The posts that were last kept for a person, newest first. */
    public List<StoredPost> givenUp(int limit) {
        return findAll(redis.call(Key.ATTENTION, (commands, key) -> commands.zrevrange(key, 0, limit - 1L)));
    }

    public Effect retry(String id) {
        return change(RETRY, id, new ScriptArgs());
    }

    /** Lets a post that waits for review go. */
    public Effect approve(String id) {
        return change(APPROVE, id, new ScriptArgs());
    }

    public Effect cancel(String id, String reason) {
        return change(CANCEL, id, lookupArgs().with("reason", reason));
    }

    /** Cancels the post of a {@link WaitingCaller} if it is certain not to be on the board. One in doubt goes on. */
    public void withdraw(String id) {
        change(CANCEL, id, lookupArgs().with("withdraw", true));
    }

    private String submit(Post post, ScriptArgs args) {
        JsonCodec.fields(post).forEach((name, value) -> args.add(name, value));
        JsonCodec.otherForm(post).forEach(args::with);
        args.with("ttl", post.ttl());
        ScriptReply reply = redis.run(SUBMIT, args.with("nonce", UUID.randomUUID()));
        return reply.expect("submitted").fields().required("id");
    }

    private Optional<StoredPost> find(String id, ScriptArgs args) {
        return runOnPost(FIND, id, args)
                .filter(reply -> reply.either("found", "missing"))
                .map(reply -> StoredPost.decode(reply.fields()));
    }

    private List<StoredPost> findAll(List<String> ids) {
        return ids.stream().flatMap(id -> find(id).stream()).toList();
    }

    private ScriptReply list(String agent, int count, ScriptArgs args) {
        args.with("agent", agent.isEmpty() ? null : agent).with("count", count);
        return redis.run(LIST, args).expect("posts");
    }

    private Effect change(Script script, String id, ScriptArgs args) {
        return runOnPost(script, id, args)
                .map(reply -> switch (reply.verdict()) {
                    case "done" -> Effect.DONE;
                    case "deferred" -> Effect.DEFERRED;
                    case "unchanged" -> Effect.UNCHANGED;
                    case "missing" -> Effect.MISSING;
                    default -> throw reply.unexpected();
                })
                .orElse(Effect.MISSING);
    }

    /** Empty for an id that no post can have, which Redis would refuse as the id of a stream entry. */
    private Optional<ScriptReply> runOnPost(Script script, String id, ScriptArgs args) {
        return StreamIds.isValid(id) ? Optional.of(redis.run(script, args.with("id", id))) : Optional.empty();
    }

    /** The arguments of {@code outbox/lookup.lua}. */
    private static ScriptArgs lookupArgs() {
        return new ScriptArgs().with("author_field", JsonCodec.AUTHOR_FIELD).with("largest_body", Inbox.LARGEST_BODY);
    }
}
