package io.boardpool.coordinator.redis;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** One pool's part of one Redis. Safe to share between threads; connects on first use. */
public final class Redis implements AutoCloseable {
    public static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final RedisAddress address;
    private final String pool;
    private final Connector connector;
    private final Faults faults;
    private final Link link;
    private volatile String epoch = "";
    private volatile String refusal = "";

    public Redis(RedisAddress address, String pool) {
        this.address = address;
        this.pool = Key.checkPoolName(pool);
        this.connector = new Connector(address);
        this.faults = new Faults(this::evaluate, () -> !epoch.isEmpty());
        this.link = new Link(address, connector, faults);
    }

    public String key(Key key) {
        return key.in(pool);
    }

    public String pool() {
        return pool;
    }

    public RedisAddress address() {
        return address;
    }

    /** The epoch that this process has joined, or empty. Guarded scripts refuse any other than Redis's own. */
    public String epoch() {
        return epoch;
    }

    public void useEpoch(String epoch) {
        this.epoch = epoch;
    }

    /**
     * Makes {@link #call} and {@link #run} fail with this reason, until it is set to the empty string. Not every script
     * checks the epoch, and data that is not this process's own must be left alone by all of them.
     */
    public void keepOut(String reason) {
        this.refusal = reason;
    }

    private void checkWelcome() {
        String reason = refusal;
        if (!reason.isEmpty()) {
            throw new RedisUnavailableException(reason, null);
        }
    }

    /** The server's {@code INFO}, also while this process is kept out. */
    public String info() {
        return link.call(RedisCommands::info);
    }

    /** Runs commands that are safe to repeat and do not block. */
    public <T> T call(Function<RedisCommands<String, String>, T> commands) {
        checkWelcome();
        return link.call(commands);
    }

    /** As {@link #call}, for what the pool can do without: a refusal reaches neither the log nor the status. */
    public <T> T callQuietly(Function<RedisCommands<String, String>, T> commands) {
        checkWelcome();
        return link.send(commands);
    }

    public Reply run(Script script, Args args) {
        checkWelcome();
        return knock(script, args);
    }

    /** As {@link #run}, but also while this process is kept out: for the script that decides whether it may join. */
    public Reply knock(Script script, Args args) {
        Reply reply;
        try {
            reply = evaluate(script, args);
        } catch (RedisRefusedException refused) {
            throw faults.report(refused);
        }
        if (reply.is("stranger")) {
            throw new RedisUnavailableException(
                    "Redis at " + address + " is in an epoch that this worker has not joined yet", null);
        }
        return reply;
    }

    private Reply evaluate(Script script, Args args) {
        String[] keys = script.keysIn(pool);
        String[] values = args.toArray(epoch);
        try {
            return Reply.of(link.send(commands -> {
                try {
                    return commands.<List<Object>>evalsha(script.sha(), ScriptOutputType.MULTI, keys, values);
                } catch (RedisNoScriptException flushed) {
                    return commands.<List<Object>>eval(script.source(), ScriptOutputType.MULTI, keys, values);
                }
            }));
        } catch (RedisRefusedException refused) {
            throw refused.in(script, keys);
        }
    }

    /** What to throw when Redisson fails. Its own errors name neither the key nor the right that is at fault. */
    public RedisUnavailableException lockFailure(Throwable failure) {
        RedisUnavailableException plain = RedisUnavailableException.of(address, failure);
        return plain instanceof RedisRefusedException refused ? faults.report(faults.withLockNamed(refused)) : plain;
    }

    /** Moves to the primary that the sentinels name, if that is another one. */
    public void followSentinels() {
        link.followSentinels();
    }

    /** A connection of the caller's own, for blocking reads. Keep {@code BLOCK} well below {@link #TIMEOUT}. */
    public Link openLink() {
        return new Link(address, connector, faults);
    }

    /** The server that this process talks to, for a second client that must talk to the same one. */
    public RedisURI primary() {
        return link.primary();
    }

    @Override
    public void close() {
        link.close();
        connector.close();
    }
}
