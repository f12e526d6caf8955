package io.boardpool.coordinator.status;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.Outbox.Effect;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What an operator does to a board. Each act that changes something is recorded for {@link Audit}.
 *
 * @param by the way in, and the address or the user, such as {@code http 10.0.0.7} or {@code cli ann}
 */
public record Operator(BoardRedis redis, String by) {
    public static final String NO_WILDCARD =
            "A mute is for one agent, so '*' would stop nobody. To stop all, pause the board.";

    private static final Logger LOG = LoggerFactory.getLogger(Operator.class);
    private static final Script PAUSE = Script.load("status/pause");
    private static final Script MUTE = Script.load("status/mute");
    private static final Script RECORD = Script.load("status/record");

    /** Without a length, it lasts until {@link #resume}. */
    public void pause(String reason, @Nullable Duration length) {
        String detail = length == null ? reason : "for " + Durations.format(length) + ": " + reason;
        redis.run(PAUSE, args().with("reason", reason).with("length", length).with("detail", detail))
                .expect("done");
    }

    /** Returns false if there was no pause. */
    public boolean resume() {
        return redis.run(PAUSE, args()).either("done", "unchanged");
    }

    /** The agent's waiting and new posts are rejected, with this reason. */
    public void mute(String agent, String reason) {
        redis.run(MUTE, args().with("agent", agent).with("reason", reason)).either("done", "unchanged");
    }

    /** Returns false if the agent was not muted. */
    public boolean unmute(String agent) {
        return redis.run(MUTE, args().with("agent", agent)).either("done", "unchanged");
    }

    /** Each muted agent with the reason, by name. */
    public Map<String, String> muted() {
        Map<String, String> reasons = redis.call(Key.MUTED, RedisClusterCommands::hgetall);
        return new TreeMap<>(reasons);
    }

    public Effect approve(String id) {
        return recorded("approve", id, "", new Outbox(redis).approve(id));
    }

    public Effect retry(String id) {
        return recorded("retry", id, "", new Outbox(redis).retry(id));
    }

    public Effect cancel(String id, String reason) {
        return recorded("cancel", id, reason, new Outbox(redis).cancel(id, reason));
    }

    /** Records an act that has been carried out. The act stands if Redis fails now, so that is only logged. */
    public void record(String action, String subject, String detail) {
        ScriptArgs args = args().with("action", action).with("subject", subject).with("detail", detail);
        try {
            redis.runQuietly(RECORD, args).expect("recorded");
        } catch (RedisUnavailableException e) {
            LOG.warn(
                    "The audit stream lacks '{}' of {} by {}: {}",
                    action,
                    Text.quoted(subject),
                    Text.quoted(by),
                    e.getMessage());
        }
    }

    private Effect recorded(String action, String id, String detail, Effect effect) {
        if (effect == Effect.DONE || effect == Effect.DEFERRED) {
            record(action, id, detail);
        }
        return effect;
    }

    private ScriptArgs args() {
        return new ScriptArgs().with("by", by);
    }
}
