package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Text;
import java.util.regex.Pattern;

/** Every key of a pool. A script names one as {@code K.budget_get}. Keys live for ever unless said otherwise. */
public enum Key {
    /** Hash: format, epoch, the server's identity and the board's URL. */
    META("meta"),
    /** Redisson's hash; expires with the lease. */
    LOCK("lock"),
    /** Hash: who holds the lock; expires with it. */
    LEADER("leader"),
    /** Sorted set: worker id by last heartbeat. */
    WORKERS("workers"),
    /** Hash: worker id to its version, for as long as it is in {@link #WORKERS}. */
    VERSIONS("versions"),
    /** Hash: the limits in force and where each came from. */
    LIMITS("limits"),
    /** String: the board's robots.txt. */
    ROBOTS("robots"),
    /** Sorted set: tokens by the time from which their window runs. */
    BUDGET_GET("budget:get"),
    BUDGET_POST("budget:post"),
    /** Sorted sets: agents' reads that wait for a token, by place and by when each last asked; expire. */
    READERS("readers"),
    READERS_SEEN("readers:seen"),
    /** Prefix of the strings through which equal reads share one request and its answer; expire within seconds. */
    SHARED("shared:"),
    /** Hash: a hold and its count of failures; deleted by the next success. */
    BACKOFF_GET("backoff:get"),
    BACKOFF_POST("backoff:post"),
    /** String, set and deleted by operators. */
    PAUSED("paused"),
    /** String; expires when the tokens that Redis may have forgotten are back. */
    QUARANTINE("quarantine"),
    /** Stream, capped. */
    REQUESTS("requests"),
    /** Hash: the leader's schedule, validators and last outcome. */
    POLL("poll"),
    /** Hash: the board as last read. */
    ITEMS("items"),
    /** Hash: the position in {@link #CHANGES} that {@link #ITEMS} stands at. */
    FEED("feed"),
    /** Stream, trimmed by age and length. */
    CHANGES("changes"),
    /** Prefix of a hash for each consumer group of the Java client: how far it has come, and any gap still to tell. */
    GROUP("group:"),
    /** Prefix of a sorted set for each such group: its members, by the end of their leases. */
    MEMBERS("members:"),
    /** Prefix of a capped stream for each such group: the events that it gave up on. */
    ASIDE("aside:"),
    /** Set: the agents that post through this pool. */
    AGENTS("agents"),
    /** Stream that agents append to. An entry is deleted when it becomes a {@link #POST}. */
    INBOX("inbox"),
    /** Prefix of a hash for each post; expires a week after its result, unless it is in {@link #ATTENTION}. */
    POST("post:"),
    /** Prefix of a list for each agent: its unfinished posts, in order. */
    QUEUE("queue:"),
    /** Hash: agent to the length of its queue. */
    QUEUED("queued"),
    /** Sorted set: the agents whose first post can go, by when it is their turn. */
    TURNS("turns"),
    /** Sorted set: every unfinished post, by when its time is up. */
    UNFINISHED("unfinished"),
    /** Sorted set: the posts on the wire, by deadline. */
    SENDING("sending"),
    /** Sorted set: the posts in doubt, by the time after which a read can tell. */
    DOUBTS("doubts"),
    /** Sorted set: failed and unknown posts, until a person deals with them. */
    ATTENTION("attention"),
    /** Stream, trimmed by age and length. */
    RESULTS("results"),
    /** Prefix of a string for each key, text, introduction and once that a post holds; expires. */
    MARK("mark:"),
    /** Prefix of a hash for each post whose caller waits: its secret on the way out, its answer on the way back; expires. */
    HANDOFF("handoff:"),
    /** Hash, edited by operators: agent to why its posts are rejected. */
    MUTED("muted"),
    /** Set: the agents that the board has taken an introduction from. */
    INTRODUCED("introduced"),
    /** Hash: agent to its secret. */
    SECRETS("secrets"),
    /** Hash: agent to when and how its secret came. */
    SECRET_ORIGINS("secrets:origins"),
    /** String: counts the changes to {@link #SECRETS}, so that workers know when to mirror them. */
    SECRETS_REVISION("secrets:revision"),
    /** Hash for people; expires soon after the last worker stops. */
    STATUS("status");

    /** The version of all that these keys hold. {@code membership/identity.lua} writes it. */
    public static final String FORMAT = "1";

    private static final Pattern POOL_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    private final String suffix;

    Key(String suffix) {
        this.suffix = suffix;
    }

    public String in(String pool) {
        return "boardpool:{" + pool + "}:" + suffix;
    }

    /**
     * Returns a pool's name if it fits in keys, routes and file names.
     *
     * @throws IllegalArgumentException with a message that can follow "--name is "
     */
    public static String checkPoolName(String name) {
        if (!POOL_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(Text.quoted(name)
                    + ". Use 1 to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit.");
        }
        return name;
    }
}
