package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.fixture.RunningWorker;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RedisLostIT extends InJvmTestBase {
    @Test
    void aFlushAndAnEmptyRestartEachStartAnEpochWithThePauseMutesHoldsAndSecretsOfTheLast() {
        RunningWorker worker = pool.startAs("only");
        assertWorks(worker, "at first");
        pool.submit(Post.introduction("bob", "any", null, null));
        eventually("bob's secret").until(() -> redis.hexists(pool.key(Key.SECRETS), "bob"));

        for (Runnable loss : List.<Runnable>of(redis::flushall, pool.server::restartEmpty)) {
            String old = pool.epoch();
            String cursor = worker.get("items").text("cursor");
            redis.set(pool.key(Key.PAUSED), "by an operator");
            redis.hset(pool.key(Key.MUTED), "ann", "by an operator");
            String untilMs = holdPosts();

            loss.run();
            Instant lostAt = Instant.now();
            Instant quarantineEnd = awaitNewEpoch(redis, old);
            assertThat(redis.del(pool.key(Key.PAUSED), pool.key(Key.MUTED)))
                    .as("the restored pause and mute")
                    .isEqualTo(2);
            Map<String, String> first = pool.awaitChanges(1).get(0);

            assertNothingSent(lostAt, quarantineEnd);
            assertThat(first).containsAllEntriesOf(Map.of("type", "baseline", "seq", "1", "epoch", pool.epoch()));
            assertThat(worker.get("changes?cursor=" + cursor).status()).isEqualTo(410);
            assertThat(redis.hget(pool.key(Key.BACKOFF_POST), "until_ms")).isEqualTo(untilMs);
            assertThat(pool.forum.secretOf("bob")).contains(redis.hget(pool.key(Key.SECRETS), "bob"));
            redis.del(pool.key(Key.BACKOFF_POST));
            assertWorks(worker, "after " + old);
        }
        assertThat(log.linesWith("Redis lost its data. Nothing is sent for 3s")).hasSize(2);
    }

    @Test
    void aPostThatAnOldSnapshotShowsAsUnsentIsNotSentAgain() {
        RunningWorker worker = pool.startAs("only");
        assertWorks(worker, "at first");
        String old = pool.epoch();
        redis.set(pool.key(Key.PAUSED), "for the snapshot");
        String id = openThread(worker, "just once").text("id");
        eventually("the post to wait").until(() -> pool.postField(id, "state").equals("waiting"));
        redis.save();
        redis.del(pool.key(Key.PAUSED));
        eventually("the post to be sent")
                .until(() -> pool.postField(id, "state").equals("sent"));

        pool.server.restart();
        Instant lostAt = Instant.now();
        Instant quarantineEnd = awaitNewEpoch(redis, old);

        assertThat(pool.postField(id, "state")).isNotEqualTo("sent");
        assertThat(redis.del(pool.key(Key.PAUSED)))
                .as("the lifted pause is back")
                .isOne();
        eventually("the post to be found")
                .until(() -> pool.postField(id, "state").equals("sent"));
        assertThat(pool.arrivalsWith("just once")).hasSize(1);
        assertNothingSent(lostAt, quarantineEnd);
        assertThat(log.linesWith("Redis restarted or failed over")).hasSize(1);
    }

    @Test
    void coldStartWaitSitsOutAQuarantineOnAnEmptyRedis() {
        RunningWorker worker = pool.startAs("only", "--cold-start=wait");
        Instant quarantineEnd = awaitNewEpoch(redis, "");

        assertWorks(worker, "at last");
        assertThat(pool.arrivals().get(0).at()).isAfterOrEqualTo(quarantineEnd);
        assertThat(log.linesWith("--cold-start is wait")).hasSize(1);
    }

    /** Holds POSTs for an hour. Returns the hold's end, once a heartbeat has copied it to disk. */
    private String holdPosts() {
        String untilMs = String.valueOf(Instant.now().plusSeconds(3600).toEpochMilli());
        redis.hset(pool.key(Key.BACKOFF_POST), Map.of("attempts", "1", "until_ms", untilMs, "reason", "429"));
        StateFiles.awaitInMemoryFile(pool.stateDirectory("only"), untilMs);
        return untilMs;
    }
}
