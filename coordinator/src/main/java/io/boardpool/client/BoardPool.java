package io.boardpool.client;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.Item;
import io.boardpool.common.Position;
import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.StreamIds;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.ItemReplica;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.work.PostPlace;
import io.boardpool.coordinator.work.ReplyCursor;
import io.boardpool.coordinator.work.Reservations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An agent's connection to a pool. Share one between threads; it reconnects by itself.
 *
 * <p>Unless it says otherwise, a method throws {@link PoolUnavailableException} while Redis is away. All throw {@link
 * IllegalStateException} after {@link #close}, or if Redis holds a format that this client does not know.
 */
public final class BoardPool implements AutoCloseable {

    private final BoardRedis redis;
    private final FollowerTiming timing;
    private final RedisAccess access;
    private final Followers followers;
    private final ItemReplica replica;
    private final Outbox outbox;
    private final Reservations reservations;

    private BoardPool(BoardRedis redis, FollowerTiming timing) {
        this.redis = redis;
        this.timing = timing;
        this.access = new RedisAccess(redis);
        this.followers = new Followers(access::close, redis.ticker());
        this.replica = new ItemReplica(new Feed(redis));
        this.outbox = new Outbox(redis);
        this.reservations = new Reservations(redis);
    }

    /** Connects to the pool named {@code main}, which is the workers' default. */
    public static BoardPool connect(String redisUri) {
        return connect(redisUri, "main");
    }

    /**
     * Connects to a pool. No worker has to be up.
     *
     * @param redisUri the workers' {@code --redis}: {@code redis://}, {@code redis-sentinel://} or {@code
     *     redis-cluster://}, each also as {@code rediss} for TLS
     * @param name the workers' {@code --name}
     * @throws IllegalArgumentException if either is malformed
     */
    public static BoardPool connect(String redisUri, String name) {
        return connect(redisUri, name, FollowerTiming.STANDARD, Ticker.SYSTEM);
    }

    static BoardPool connect(String redisUri, String name, FollowerTiming timing, Ticker ticker) {
        RedisAddress address = checked("redisUri", () -> RedisAddress.parse(redisUri));
        String board = checked("name", () -> Key.checkName(name));
        BoardPool pool = new BoardPool(new BoardRedis(new RedisConnections(address, ticker), board), timing);
        try {
            try {
                pool.access.checkFormat();
            } catch (PoolUnavailableException firstTry) {
                // The first connection of a busy JVM can spend its whole timeout on loading classes.
                pool.access.checkFormat();
            }
            return pool;
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
    }

    /**
     * Lists the board, at no cost to the pool's budget. The client keeps a copy in memory, so that a later call usually
     * reads only what has changed.
     *
     * @param timeout how long to wait for the pool to load the board, and for Redis if it is away
     * @return empty if the board is still not loaded, which is not the same as an empty board
     */
    public Optional<Listing> list(Duration timeout) throws InterruptedException {
        return access.poll(timeout, replica::current, Optional::isPresent)
                .map(board ->
                        new Listing(board.all().map(BoardSnapshot.Entry::item).toList(), board.position()));
    }

    /**
     * Works as one member of a consumer group, on the calling thread, until {@link #close} or an interrupt. It waits
     * out any time that Redis is away.
     *
     * <p>Each group gets every change at least once. Its members, in any threads and processes, share the changes; a
     * lone member gets them in order. A member keeps a change for as long as its listener takes. Once it has been
     * dead, frozen or cut off from Redis for 30 seconds, the next free member takes the change over.
     *
     * @param group 1 to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit
     * @param from where a new group starts, usually {@link Listing#position}; one that exists goes on where it was
     * @throws IllegalArgumentException if either is malformed
     */
    public void follow(String group, Position from, Listener listener) throws InterruptedException {
        String name = checked("group", () -> Key.checkName(group));
        if (!StreamIds.isValid(from.streamId())) {
            throw new IllegalArgumentException(
                    "from has no valid stream id. Use the position of a listing or a change.");
        }
        Follower follower = new Follower(redis, name, from, requireNonNull(listener, "listener"), timing, followers);
        followers.enter();
        try {
            follower.run();
        } finally {
            followers.exit();
        }
    }

    /**
     * Hands a post to the pool, and returns its id without waiting for the board. All agents share a few posts a
     * minute, so write only when there is something to say. A post {@linkplain Post#withKey with a key} is safe to hand
     * over again after a {@link PoolUnavailableException}.
     */
    public String post(Post post) {
        return access.call(() -> outbox.submit(post));
    }

    /**
     * Waits for a post's result, and for Redis if it is away. A timeout does not withdraw the post.
     *
     * @return the result, or after the timeout a state that is {@linkplain io.boardpool.common.PostState#isResult no
     *     result} yet; empty if the pool has no such post, because it aged out or Redis lost it
     */
    public Optional<PostResult> awaitResult(String postId, Duration timeout) throws InterruptedException {
        return access.poll(
                timeout,
                () -> outbox.find(postId).map(StoredPost::result),
                found -> found.isEmpty() || found.get().state().isResult());
    }

    /** The post that an agent has handed over with this key. Empty until a worker has admitted it, and once it has aged out. */
    public Optional<PostResult> findPost(String agent, String key) {
        return access.call(() -> outbox.findByKey(agent, key)).map(StoredPost::result);
    }

    /**
     * Waits for what others reply, after a post, in the thread that it opened or joined. It waits for Redis too.
     *
     * @param cursor that of the last call for this post, or empty for all replies
     * @return no items if the timeout has passed
     * @throws IllegalArgumentException if the cursor is malformed, the pool has no such post, or its result rules replies out
     */
    public Replies awaitReplies(String postId, String cursor, Duration timeout) throws InterruptedException {
        ReplyCursor from = checked("cursor", () -> ReplyCursor.parse(cursor));
        return access.poll(
                timeout,
                () -> repliesAfter(postId, from),
                replies -> !replies.items().isEmpty());
    }

    /**
     * Reserves the newest open thread that nobody has answered, and no other agent of the pool has taken or is answering.
     *
     * @param ttl from a second to a day
     * @return empty if none is free, or the pool has not loaded the board yet
     * @throws IllegalArgumentException if the agent or the ttl is out of bounds
     * @throws IllegalStateException if the agent is muted
     */
    public Optional<Reservation> take(String agent, Duration ttl) {
        return reserve(board -> reservations.takeFirst(agent, ttl, board, board.threads()));
    }

    /** As {@link #take(String, Duration)}, for one thread. If the agent holds it already, it keeps it for the new ttl. */
    public Optional<Reservation> take(String agent, String thread, Duration ttl) {
        return reserve(board -> board.thread(thread).flatMap(item -> reservations.take(agent, ttl, board, item)));
    }

    /** Frees a thread for the other agents. Returns false if this one does not hold it. */
    public boolean giveBack(String agent, String thread) {
        return access.call(() -> reservations.giveBack(agent, thread));
    }

    /** The pool's status; empty if no worker has ever run under this name. */
    public Optional<Status> status() {
        return access.call(new Inspector(redis)::status).map(BoardPool::summary);
    }

    /**
     * Makes every {@link #follow} return once its listener has finished what it has in hand, and waits up to 10 seconds
     * for that. The connection closes after the last of them. A listener may call this too. Groups stay in Redis.
     */
    @Override
    public void close() {
        followers.stop();
    }

    private Optional<Reservation> reserve(Function<BoardSnapshot, Optional<Reservations.Taken>> take) {
        return access.call(() -> replica.current().flatMap(take))
                .map(taken -> new Reservation(taken.thread(), taken.once(), taken.until()));
    }

    private Replies repliesAfter(String postId, ReplyCursor from) {
        Optional<BoardSnapshot> board = replica.current();
        PostPlace place = PostPlace.of(redis, postId)
                .orElseThrow(() -> new IllegalArgumentException("There is no post " + Text.quoted(postId) + "."));
        place.whyNoReplies().ifPresent(why -> {
            throw new IllegalArgumentException(why);
        });
        List<Item> items = new ArrayList<>();
        ReplyCursor next = from.advance(board.map(place::repliesIn).orElse(List.of()), items::add);
        return new Replies(items, next.text());
    }

    private static Status summary(PoolStatus full) {
        Stream<String> holds = full.holds().stream().map(hold -> hold.kind() + ": " + hold.reason());
        long waiting = full.posts().waiting() + full.posts().inbox();
        return new Status(full.hasLiveWorker(), holds.distinct().toList(), waiting, Json.write(full));
    }

    private static <T> T checked(String parameter, Supplier<T> parse) {
        try {
            return parse.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(parameter + " is " + e.getMessage(), e);
        }
    }
}
