package io.boardpool.coordinator.sharing;

import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One caller's part in a read that others may want too. */
public final class SharedRead {
    /** All bodies in Redis together. Their encoding takes a third more. */
    static final int MAX_TOTAL_BYTES = 24 << 20;

    /** A body is stored in chunks, so that neither side needs a second copy of the whole. */
    private static final int CHUNK = 96 << 10;

    /** Part of each read's identity. Earlier releases store whole answers, and must not find chunks under their keys. */
    private static final String LAYOUT = "chunks";

    private static final Script JOIN = Script.load("sharing/join");
    private static final Script MARK_SENT = Script.load("sharing/mark_sent");
    private static final Script STORE = Script.load("sharing/store");
    private static final Script ABANDON = Script.load("sharing/abandon");

    public sealed interface Role {
        /** The answer to {@code owner}'s request is stored. {@link #body} fetches its {@code size} bytes. */
        record Answered(String owner, String head, int size, Duration age) implements Role {}

        /** This caller makes the request, and keeps that role by calling {@link #join} once a second. */
        record Owner() implements Role {}

        /** Another caller makes it; {@code sent} is true once it has its permit. */
        record Follower(boolean sent) implements Role {}

        /** The last answer was not for sharing, so each caller makes its own request. */
        record Alone() implements Role {}
    }

    private final BoardRedis redis;
    private final String read;
    private final String caller = UUID.randomUUID().toString();
    private @Nullable String following;

    /** Reads are equal if all their {@code identity} is. */
    public SharedRead(BoardRedis redis, String... identity) {
        this.redis = redis;
        this.read = Digests.of(LAYOUT, Digests.of(identity));
    }

    /** The most memory that fetching a body of this size takes. */
    public static long memoryFor(int size) {
        return size + 4L * Math.min(size, CHUNK);
    }

    public Role join() {
        ScriptReply reply = redis.run(JOIN, args().with("following", following));
        Fields fields = reply.fields();
        following = fields.optional("owner").orElse(null);
        return switch (reply.verdict()) {
            case "answered" ->
                new Role.Answered(
                        fields.required("owner"),
                        fields.required("head"),
                        (int) fields.requiredNumber("size"),
                        Duration.ofMillis(fields.requiredNumber("age")));
            case "following" -> new Role.Follower(fields.has("sent"));
            case "owner" -> new Role.Owner();
            case "alone" -> new Role.Alone();
            default -> throw reply.unexpected();
        };
    }

    /** Empty if it has expired meanwhile. */
    public Optional<byte[]> body(Role.Answered answer) {
        String chunks = redis.key(Key.SHARED, read + ":" + answer.owner());
        byte[] body = new byte[answer.size()];
        for (int offset = 0; offset < body.length; offset += CHUNK) {
            String field = Integer.toString(offset);
            String data = redis.call(chunks, (commands, key) -> commands.hget(key, field));
            if (data == null) {
                return Optional.empty();
            }
            byte[] chunk = Base64.getDecoder().decode(data);
            System.arraycopy(chunk, 0, body, offset, chunk.length);
        }
        return Optional.of(body);
    }

    public void markSent(Permit permit) {
        redis.run(MARK_SENT, args().with("timeout", permit.remaining())).expect("marked");
    }

    /**
     * Hands the answer to the followers, and with {@code cache} also to those who come within that time. If there is no
     * room for it, a follower takes over.
     */
    public void complete(Permit permit, String head, byte[] body, @Nullable Duration cache) {
        int offset = 0;
        do {
            int end = Math.min(offset + CHUNK, body.length);
            ScriptArgs args = args().with("offset", offset)
                    .with("data", Base64.getEncoder().encodeToString(Arrays.copyOfRange(body, offset, end)))
                    .with("size", body.length)
                    .with("max_total", MAX_TOTAL_BYTES)
                    .with("cache", cache)
                    .with("head", end == body.length ? head : null)
                    .with("sent", permit.grantedMs());
            if (!redis.run(STORE, args).either("stored", "refused")) {
                abandon();
                return;
            }
            offset = end;
        } while (offset < body.length);
    }

    /** Lets a follower take over. */
    public void abandon() {
        redis.run(ABANDON, args()).expect("abandoned");
    }

    /** Makes the followers, and all who come within that time, send their own requests. */
    public void stopSharing(Duration length) {
        redis.run(ABANDON, args().with("alone", length)).expect("abandoned");
    }

    private ScriptArgs args() {
        return new ScriptArgs().with("read", read).with("caller", caller);
    }
}
