package io.boardpool.coordinator.election;

import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Reply;
import io.boardpool.coordinator.redis.Script;

/**
 * One unbroken time of leadership.
 *
 * @param owner the holder's name inside Redisson's lock
 * @param fence the token that the acquire returned
 */
public record Term(String epoch, String owner, long fence) {

    /**
     * Runs a leader-only script.
     *
     * @throws DeposedException if this term is over
     */
    public Reply run(Redis redis, Script script, Args args) {
        Reply reply = redis.run(
                script, args.with("term_epoch", epoch).with("owner", owner).with("fence", fence));
        if (reply.is("deposed")) {
            throw new DeposedException();
        }
        return reply;
    }
}
