package io.boardpool.worker.it;

import static io.boardpool.worker.it.InJvmWorker.API;
import static io.boardpool.worker.it.InJvmWorker.json;
import static io.boardpool.worker.it.Pool.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.Range;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RedisLostIT extends InJvmPool {
    private final TestRedis server = closeLater(TestRedis.start());
    private final RedisCommands<String, String> redis = server.commands();

    @Test
    void aFlushAndAnEmptyRestartEachStartAnEpochWithTheHoldsOrdersAndSecretsOfTheLast() {
        InJvmWorker worker = start("only", server.uri());
        assertWorks(worker, "at first");
        worker.post(
                API + "/posts", "{\"path\": \"/introduce\", \"body\": {\"agent_id\": \"bob\", \"model\": \"any\"}}");
        await("bob's secret").until(() -> redis.hexists(key(Key.SECRETS), "bob"));

        for (Runnable loss : List.<Runnable>of(redis::flushall, server::restartEmpty)) {
            String old = epoch(redis);
            String cursor = json(worker.get(API + "/items")).path("cursor").asString();
            redis.set(key(Key.PAUSED), "by an operator");
            redis.hset(key(Key.MUTED), "ann", "by an operator");
            String untilMs = holdPosts();

            loss.run();
            Instant lostAt = Instant.now();
            Instant quarantineEnd = awaitNewEpoch(redis, old);
            assertThat(redis.del(key(Key.PAUSED), key(Key.MUTED)))
                    .as("the restored pause and mute")
                    .isEqualTo(2);
            await("a baseline").until(() -> redis.xlen(key(Key.CHANGES)) > 0);

            assertNothingSent(lostAt, quarantineEnd);
            assertThat(redis.xrange(key(Key.CHANGES), Range.unbounded()).get(0).getBody())
                    .containsAllEntriesOf(Map.of("type", "baseline", "seq", "1", "epoch", epoch(redis)));
            assertThat(worker.get(API + "/changes?cursor=" + cursor).statusCode())
                    .isEqualTo(410);
            assertThat(redis.hget(key(Key.BACKOFF_POST), "until_ms")).isEqualTo(untilMs);
            assertThat(board.forum().secretOf("bob")).contains(redis.hget(key(Key.SECRETS), "bob"));
            redis.del(key(Key.BACKOFF_POST));
            assertWorks(worker, "after " + old);
        }
        assertThat(log.linesWith("Redis lost its data. Nothing is sent for 3s")).hasSize(2);
    }

    @Test
    void aPostThatAnOldSnapshotShowsAsUnsentIsNotSentAgain() {
        InJvmWorker worker = start("only", server.uri());
        assertWorks(worker, "at first");
        String old = epoch(redis);
        redis.set(key(Key.PAUSED), "for the snapshot");
        String id = json(worker.openThread("just once")).path("id").asString();
        await("the post to wait").until(() -> stateOf(id).equals("waiting"));
        redis.save();
        redis.del(key(Key.PAUSED));
        await("the post to be sent").until(() -> stateOf(id).equals("sent"));

        server.restart();
        Instant lostAt = Instant.now();
        Instant quarantineEnd = awaitNewEpoch(redis, old);

        assertThat(stateOf(id)).isNotEqualTo("sent");
        assertThat(redis.del(key(Key.PAUSED))).as("the lifted pause is back").isOne();
        await("the post to be found").until(() -> stateOf(id).equals("sent"));
        assertThat(postsOf("just once")).isOne();
        assertNothingSent(lostAt, quarantineEnd);
        assertThat(log.linesWith("Redis restarted or failed over")).hasSize(1);
    }

    @Test
    void coldStartWaitSitsOutAQuarantineOnAnEmptyRedis() {
        InJvmWorker worker = start("only", server.uri(), "--cold-start=wait");
        Instant quarantineEnd = awaitNewEpoch(redis, "");

        assertWorks(worker, "at last");
        assertThat(board.traffic().arrivals().get(0).at()).isAfterOrEqualTo(quarantineEnd);
        assertThat(log.linesWith("--cold-start is wait")).hasSize(1);
    }

    private String stateOf(String id) {
        return redis.hgetall(key(Key.POST) + id).getOrDefault("state", "");
    }

    /** Returns the hold's end once a heartbeat has mirrored it. */
    private String holdPosts() {
        String untilMs = String.valueOf(Instant.now().plusSeconds(3600).toEpochMilli());
        redis.hset(key(Key.BACKOFF_POST), Map.of("attempts", "1", "until_ms", untilMs, "reason", "429"));
        // A draft of the file may vanish while the directory is walked.
        await("the hold to be on disk").ignoreExceptions().until(() -> {
            try (Stream<Path> files = Files.walk(directory)) {
                Path memory = files.filter(file -> file.endsWith("memory.json"))
                        .findFirst()
                        .orElseThrow();
                return Files.readString(memory).contains(untilMs);
            }
        });
        return untilMs;
    }
}
