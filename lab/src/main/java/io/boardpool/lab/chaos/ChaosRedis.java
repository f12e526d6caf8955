package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import io.boardpool.testkit.Await;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** The run's Redis. One lock orders submissions, snapshots and restarts, so what a restart loses is known exactly. */
final class ChaosRedis implements AutoCloseable {
    private final TestRedis server = TestRedis.start();
    private final RedisCommands<String, String> redis = server.commands();
    private final RedisRecorder recorder = new RedisRecorder(redis);
    private final List<History.Submission> submissions = new ArrayList<>();
    private final List<History.Loss> losses = new ArrayList<>();
    private int savedSubmissions;
    private boolean hasSnapshot;

    /** Spelled as the manual does, and not taken from the pool. */
    static String key(String name) {
        return "boardpool:{main}:" + name;
    }

    int port() {
        return server.port();
    }

    synchronized <T> T call(Function<RedisCommands<String, String>, T> command) {
        return command.apply(redis);
    }

    synchronized void record(Consumer<RedisRecorder> step) {
        step.accept(recorder);
    }

    /** Only for when all else has stopped. */
    RedisRecorder recorder() {
        return recorder;
    }

    /** Returns the post's id. The checker will not look for this post. */
    synchronized String append(String path, String body) {
        return redis.xadd(key("inbox"), Map.of("path", path, "body", body));
    }

    synchronized void submit(String agent, String path, String text, String body) {
        submissions.add(new History.Submission(append(path, body), agent, path, text));
    }

    /** Counts the inbox first, so that a post that moves from it to {@code unfinished} meanwhile is not missed. */
    synchronized long backlog() {
        return redis.xlen(key("inbox")) + redis.zcard(key("unfinished"));
    }

    synchronized String leader() {
        return redis.hgetall(key("leader")).getOrDefault("worker", "");
    }

    synchronized long nowMs() {
        return recorder.nowMs();
    }

    synchronized boolean hasSnapshot() {
        return hasSnapshot;
    }

    synchronized void snapshot() {
        redis.save();
        savedSubmissions = submissions.size();
        hasSnapshot = true;
    }

    /** Kills Redis, and starts it with the data that the fault leaves it. */
    synchronized void restart(Fault fault, Duration down) throws InterruptedException {
        // Writes stop a moment before the kill, or the last of them would be missing from the history.
        redis.dispatch(
                CommandType.CLIENT,
                new StatusOutput<>(StringCodec.UTF8),
                new CommandArgs<>(StringCodec.UTF8).add("PAUSE").add(60_000).add("WRITE"));
        recorder.catchUp();
        if (fault == Fault.REDIS_RESTART) {
            snapshot();
        }
        server.stop();
        Thread.sleep(down.toMillis());
        if (fault == Fault.REDIS_EMPTY) {
            savedSubmissions = 0;
            hasSnapshot = false;
            server.restartEmpty();
        } else {
            server.restart();
        }
        losses.add(new History.Loss(System.currentTimeMillis(), savedSubmissions, submissions.size()));
        Await.eventually("Redis").ignoreExceptions().until(() -> redis.ping() != null);
    }

    synchronized List<History.Submission> submissions() {
        return List.copyOf(submissions);
    }

    synchronized List<History.Loss> losses() {
        return List.copyOf(losses);
    }

    @Override
    public synchronized void close() {
        server.close();
    }
}
