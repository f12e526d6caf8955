package io.boardpool.coordinator.sharing;

import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Reply;
import io.boardpool.coordinator.redis.Script;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One caller's part in a read that others may want too. */
public final class SharedRead {
    private static final Script JOIN = Script.load("sharing/join");
    private static final Script FLY = Script.load("sharing/fly");

    public sealed interface Role {
        /** The answer is there, and is that old. */
        record Answered(String answer, Duration age) implements Role {}

        /** This caller makes the request, and keeps that role by calling {@link #join} once a second. */
        record Owner() implements Role {}

        /** Another caller does; {@code sent} is true once it has its token. */
        record Follower(boolean sent) implements Role {}
    }

    private final Redis redis;
    private final String read;
    private final String me = UUID.randomUUID().toString();
    private @Nullable String following;

    /** Reads are equal if all their {@code identity} is. */
    public SharedRead(Redis redis, String... identity) {
        this.redis = redis;
        this.read = Digests.of(identity);
    }

    public Role join() {
        Reply reply = redis.run(JOIN, args().with("flight", following));
        Fields fields = reply.fields();
        if (reply.is("answered")) {
            return new Role.Answered(fields.text("answer"), fields.millis("age"));
        }
        following = reply.is("following") ? fields.text("flight") : null;
        return following == null ? new Role.Owner() : new Role.Follower(fields.has("sent"));
    }

    public void takeOff(Token token) {
        redis.run(FLY, args().with("timeout", token.remaining()));
    }

    /** Hands the answer to the followers, and with {@code cache} also to those who come within that time. */
    public void land(Token token, String answer, @Nullable Duration cache) {
        redis.run(
                FLY,
                args().with("sent", token.grantedMs()).with("answer", answer).with("cache", cache));
    }

    /** Lets a follower take over. */
    public void abandon() {
        redis.run(FLY, args());
    }

    private Args args() {
        return new Args().with("read", read).with("me", me);
    }
}
