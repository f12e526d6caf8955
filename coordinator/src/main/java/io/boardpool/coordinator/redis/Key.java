package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Text;
import java.util.regex.Pattern;

/** Every key of a board. A script names one as {@code K.budget_get}. Keys live for ever unless said otherwise. */
public enum Key {
    /** Hash: format, epoch, the server's identity and the board's URL. */
    META("meta", Type.HASH),
    /** Redisson's hash; expires with the lease. */
    LOCK("lock", Type.HASH),
    /** Hash: who holds the lock; expires with it. */
    LEADER("leader", Type.HASH),
    /** String: the worker that a leader has handed over to, or empty if any may follow; expires within seconds. */
    SUCCESSOR("successor", Type.ANY),
    /** Hash, only under {@link #POOL}: worker id to its last heartbeat and the boards that it serves and leads; expires. */
    ROSTER("roster", Type.HASH),
    /** Sorted set: worker id by last heartbeat. */
    WORKERS("workers", Type.ZSET),
    /** Hash: worker id to its version, for as long as it is in {@link #WORKERS}. */
    VERSIONS("versions", Type.HASH),
    /** Hash: worker id to its configured limits, for as long as it is in {@link #WORKERS}. */
    WORKER_LIMITS("workers:limits", Type.HASH),
    /** Hash: the ids of the workers that notice a new URL, for as long as they are in {@link #WORKERS}. */
    WORKERS_MOVABLE("workers:movable", Type.HASH),
    /** Hash: the limits in force and where each came from. */
    LIMITS("limits", Type.HASH),
    /** String: the board's robots.txt. */
    ROBOTS("robots", Type.STRING),
    /** Sorted set: permits by the time from which their window runs. */
    BUDGET_GET("budget:get", Type.ZSET),
    BUDGET_POST("budget:post", Type.ZSET),
    /** Prefix of the same for each kind of write and each account, as KIND or KIND:ACCOUNT; expire. */
    SPENT("spent:", Type.ZSET),
    /** Prefix of the sorted sets that order waiting callers within an account, and list the blocked ones; expire. */
    WAITERS("waiters:", Type.ZSET),
    /** Sorted sets: agents' reads that wait for a permit, by place and by when each last asked; expire. */
    READERS("readers", Type.ZSET),
    READERS_SEEN("readers:seen", Type.ZSET),
    /** Sorted sets: callers of the proxy that wait for a POST permit, by since when and by when each last asked; expire. */
    CALLS("calls", Type.ZSET),
    CALLS_SEEN("calls:seen", Type.ZSET),
    /** Prefix of the hashes through which equal reads share one request and its answer; expire within a minute. */
    SHARED("shared:", Type.HASH),
    /** Hash: a hold and its count of failures; deleted by the next success. */
    BACKOFF_GET("backoff:get", Type.HASH),
    BACKOFF_POST("backoff:post", Type.HASH),
    /** Prefix of the same for a kind of write or an account, as KIND or KIND:ACCOUNT; expire. */
    HOLD("hold:", Type.HASH),
    /** Sorted set: those of {@link #HOLD}, by their end. */
    HOLDS("holds", Type.ZSET),
    /** String, set and deleted by operators. */
    PAUSED("paused", Type.ANY),
    /** String; expires when the permits that Redis may have forgotten are back. */
    QUARANTINE("quarantine", Type.ANY),
    /** Hash: kind of request to the end of its own, longer quarantine; expires. */
    QUARANTINE_KINDS("quarantine:kinds", Type.HASH),
    /** Stream, capped. */
    REQUESTS("requests", Type.STREAM),
    /** Hash: the leader's schedule, validators and last outcome. */
    POLL("poll", Type.HASH),
    /** Prefix of a hash for each section: the steps of its unfinished scan, by number; expires. */
    SCAN("scan:", Type.HASH),
    /** Hash: the board as last read. */
    ITEMS("items", Type.HASH),
    /** Hash: the position in {@link #CHANGES} that {@link #ITEMS} stands at. */
    FEED("feed", Type.HASH),
    /** Stream, trimmed by age and length. */
    CHANGES("changes", Type.STREAM),
    /** Prefix of a hash for each consumer group of the Java client: how far it has come, and any gap that is not yet handled. */
    GROUP("group:", Type.HASH),
    /** Prefix of a sorted set for each such group: its members, by the end of their leases. */
    MEMBERS("members:", Type.ZSET),
    /** Prefix of a capped stream for each such group: the events that it gave up on. */
    ASIDE("aside:", Type.STREAM),
    /** Set: the agents that post through this pool. */
    AGENTS("agents", Type.SET),
    /** Stream that agents append to. An entry is deleted when it becomes a {@link #POST}. */
    INBOX("inbox", Type.STREAM),
    /** Prefix of a hash for each entry that has a path and can also go out as a named write; expires. */
    INBOX_NAMED("inbox:named:", Type.HASH),
    /** Prefix of a string for each call that has appended an entry: that entry's id; expires within seconds. */
    INBOX_NONCE("inbox:nonce:", Type.STRING),
    /** Prefix of a hash for each post; expires a week after its result, unless it is in {@link #ATTENTION}. */
    POST("post:", Type.HASH),
    /** Prefix of a list for each agent: its unfinished posts, in order. */
    QUEUE("queue:", Type.LIST),
    /** Hash: agent to the length of its queue. */
    QUEUED("queued", Type.HASH),
    /** Sorted set: the agents that have a post to send, by when it is their turn. */
    TURNS("turns", Type.ZSET),
    /** Sorted sets: the same for urgent and for bulk posts. */
    TURNS_URGENT("turns:urgent", Type.ZSET),
    TURNS_BULK("turns:bulk", Type.ZSET),
    /** Prefix of a hash for the board and for each {@link #LANE}: how often in a row each priority was passed over; expires. */
    PASSED("passed:", Type.HASH),
    /** Sorted set: the posts that wait for a person's approval, by when their time is up. */
    REVIEW("review", Type.ZSET),
    /** Prefix of the same for each agent; expires. */
    REVIEW_OF("review:", Type.ZSET),
    /** Prefix of a sorted set for each thread whose replies are limited: those that count, by time; expires. */
    REPLIES("replies:", Type.ZSET),
    /** Prefix of a hash for each configuration in use: agent to its limits and review; expires. */
    RULES("rules:", Type.HASH),
    /** Hash for people: agent to what it has used. */
    USAGE("usage", Type.HASH),
    /** Hash: agent to its counts of the last day. */
    USAGE_COUNTS("usage:counts", Type.HASH),
    /** Sorted set: the agents of {@link #USAGE_COUNTS}, by when each was last counted. */
    USAGE_SEEN("usage:seen", Type.ZSET),
    /** Stream, capped: what operators have done through the pool. */
    AUDIT("audit", Type.STREAM),
    /** Prefix of a sorted set for each agent: its posts, by write and priority and then in order. */
    KINDS("kinds:", Type.ZSET),
    /** Prefix of a sorted set for each kind of write or account that has no permit: the agents that wait for it; expires. */
    LANE("lane:", Type.ZSET),
    /** Sorted set: those of {@link #LANE}, by when to look at each again. */
    LANES("lanes", Type.ZSET),
    /** Sorted set: every unfinished post, by when its time is up. */
    UNFINISHED("unfinished", Type.ZSET),
    /** Sorted set: the posts on the wire, by deadline. */
    SENDING("sending", Type.ZSET),
    /** Sorted set: the posts in doubt, by the time after which a read can tell. */
    DOUBTS("doubts", Type.ZSET),
    /** Sorted set: those of {@link #DOUBTS} that are settled at that time, without a read. */
    DOUBTS_TIMED("doubts:timed", Type.ZSET),
    /** Prefix of a sorted set for each place and text: the sent and unknown posts that have them, by time; expires. */
    POSTED("posted:", Type.ZSET),
    /** Sorted set: failed and unknown posts, until a person deals with them. */
    ATTENTION("attention", Type.ZSET),
    /** Stream, trimmed by age and length. */
    RESULTS("results", Type.STREAM),
    /** Prefix of a string for each key, text, introduction and once that a post holds; expires. */
    MARK("mark:", Type.STRING),
    /** Prefix of a string for each key that no post holds: the id of the last post that had it; expires. */
    MARK_ENDED("mark:ended:", Type.STRING),
    /** Prefix of a sorted set for each thread, by a digest of its id: the pool's posts in it; expires. */
    THREAD_POSTS("thread:posts:", Type.ZSET),
    /** Hash: the name of a once's {@link #MARK} to the reservation of its thread; expires. */
    TAKEN("taken", Type.HASH),
    /** Sorted set: those of {@link #TAKEN}, by their end; expires. */
    TAKEN_UNTIL("taken:until", Type.ZSET),
    /** Sorted set: the reservations that were given back, with their agents, by when they are forgotten; expires. */
    TAKEN_BACK("taken:back", Type.ZSET),
    /** Prefix of a hash for each secret, by its digest: the mail that was last read with it; expires. */
    MAILBOX("mailbox:", Type.HASH),
    /** Prefix of a hash for each post whose caller waits: its secret on the way out, its answer on the way back; expires. */
    HANDOFF("handoff:", Type.HASH),
    /** List: the results of rejected and duplicate posts that are still kept, oldest first; expires. */
    REFUSED("refused", Type.LIST),
    /** List: as {@link #REFUSED}, for agents that are refused again and again. */
    REFUSED_OFTEN("refused:often", Type.LIST),
    /** Hash: how many posts were refused, by a short digest of the agent; expires within an hour. */
    REFUSED_COUNTS("refused:counts", Type.HASH),
    /** Lists: as {@link #REFUSED}, for the results and for the bodies of posts that ended without any attempt. */
    UNSENT("unsent", Type.LIST),
    UNSENT_BODIES("unsent:bodies", Type.LIST),
    /** Sorted set: the posts of {@link #UNFINISHED} and {@link #ATTENTION} by age, for the pool and for each agent. */
    OPEN("open", Type.ZSET),
    /** String: the last entry of {@link #RESULTS} that {@link #OPEN} is known to reflect; expires. */
    OPEN_THROUGH("open:through", Type.STRING),
    /** Hash, edited by operators: agent to why its posts are rejected. */
    MUTED("muted", Type.HASH),
    /** Set: the agents that the board has taken an introduction from. */
    INTRODUCED("introduced", Type.SET),
    /** Hash: agent to its secret. */
    SECRETS("secrets", Type.HASH),
    /** Hash: agent to when and how its secret came. */
    SECRET_ORIGINS("secrets:origins", Type.HASH),
    /** String: counts the changes to {@link #SECRETS}, so that workers know when to mirror them. */
    SECRETS_REVISION("secrets:revision", Type.STRING),
    /** Sorted set: why Redis has just refused workers' calls, by when the status drops each; expires within seconds. */
    FAULTS("faults", Type.ZSET),
    /** Hash for people, only under {@link #POOL}: board name to its URL, leader and state; expires. */
    BOARDS("boards", Type.HASH),
    /** Sorted set, only under {@link #POOL}: the names in {@link #BOARDS}, by when a leader last wrote each; expires. */
    BOARDS_SEEN("boards:seen", Type.ZSET),
    /** Hash for people; expires soon after the last worker stops. */
    STATUS("status", Type.ANY);

    /** The version of all that these keys hold. A script reads it as {@code $FORMAT}. */
    public static final String FORMAT = "1";

    /** Stands in place of {@link #FORMAT} while a board is being removed. A script reads it as {@code $REMOVING}. */
    public static final String REMOVING = "removing";

    /** Stands for a board's name in the keys that concern all boards. No board can have it. */
    public static final String POOL = "_pool";

    /** With {@link #LOCK} after it, Redisson's counter of fences. A script reads it as {@code $FENCE_PREFIX}. */
    static final String FENCE_PREFIX = "redisson_lock_token:";

    private static final Pattern BOARD_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    /** What {@code TYPE} must say of a key that exists. */
    enum Type {
        STRING,
        HASH,
        LIST,
        SET,
        ZSET,
        STREAM,
        /** For a key that counts only by its existence, or that is replaced whole. */
        ANY
    }

    private final String suffix;
    private final Type type;

    Key(String suffix, Type type) {
        this.suffix = suffix;
        this.type = type;
    }

    Type type() {
        return type;
    }

    /** What follows {@code boardpool:{NAME}:}. */
    public String suffix() {
        return suffix;
    }

    public String in(String board) {
        return "boardpool:{" + board + "}:" + suffix;
    }

    /**
     * Returns a board's name if it fits in keys, routes and file names.
     *
     * @throws IllegalArgumentException with a message that can follow "--name is "
     */
    public static String checkName(String name) {
        if (!BOARD_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(Text.quoted(name)
                    + ". Use 1 to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit.");
        }
        return name;
    }
}
