package io.boardpool.coordinator.election;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.CheckReturnValue;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;

/**
 * One unbroken time of leadership.
 *
 * @param owner the holder's name inside Redisson's lock
 * @param fence the number that Redisson's lock gave this holder, higher for each later one
 */
public record Term(String epoch, String owner, long fence) {

    /**
     * Runs a leader-only script.
     *
     * @throws NotLeaderException if this term is over
     */
    @CheckReturnValue
    public ScriptReply run(BoardRedis redis, Script script, ScriptArgs args) {
        ScriptReply reply = redis.run(script, addTo(args));
        if (reply.verdict().equals("not_leader")) {
            throw new NotLeaderException();
        }
        return reply;
    }

    ScriptArgs addTo(ScriptArgs args) {
        return args.with("term_epoch", epoch).with("owner", owner).with("fence", fence);
    }
}
