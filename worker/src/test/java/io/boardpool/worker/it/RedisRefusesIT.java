package io.boardpool.worker.it;

import static io.boardpool.worker.it.InJvmWorker.API;
import static io.boardpool.worker.it.InJvmWorker.json;
import static io.boardpool.worker.it.Pool.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.client.BoardPool;
import io.boardpool.client.PoolUnavailableException;
import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.cli.InJvmCommand;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.CommandType;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RedisRefusesIT extends InJvmPool {
    private final TestRedis server = closeLater(TestRedis.start());
    private final RedisCommands<String, String> redis = server.commands();

    @Test
    void whatRedisRefusesIsNamedEverywhereAndWorkResumesOnceItIsMended() {
        InJvmWorker worker = start("only", server.uri());
        BoardPool client = closeLater(BoardPool.connect(server.uri()));
        assertWorks(worker, "at first");

        redis.del(key(Key.INBOX));
        redis.rpush(key(Key.INBOX), "by mistake");
        assertNamed(worker, client, key(Key.INBOX) + " is a list and must be a stream");
        redis.del(key(Key.INBOX));
        assertWorks(worker, "after the wrong type");

        redis.aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.XADD));
        assertNamed(worker, client, "may not run XADD");
        redis.aclSetuser("default", AclSetuserArgs.Builder.allCommands());
        assertWorks(worker, "after the missing right");

        redis.configSet("maxmemory", "1");
        assertNamed(worker, client, "Redis is full");
        redis.configSet("maxmemory", "0");
        assertWorks(worker, "after the full Redis");

        assertThat(log.linesWith("is not usable")).isEmpty();
        await("the status to clear").until(() -> !redis.hexists(key(Key.STATUS), "warning"));
    }

    @Test
    void aKeyThatStopsTheHeartbeatIsNamedInTheStatusAllTheSame() {
        InJvmWorker worker = start("only", server.uri());
        assertWorks(worker, "at first");

        redis.set(key(Key.WORKERS), "by mistake");
        await("the status")
                .until(() -> redis.hgetall(key(Key.STATUS)).toString().contains(key(Key.WORKERS)));
        redis.del(key(Key.WORKERS));

        assertWorks(worker, "afterwards");
    }

    @Test
    void aWorkerThatStartsOnAFullRedisSendsWhatWasTakenAndPublishesIt() {
        BoardPool client = closeLater(BoardPool.connect(server.uri()));
        String id = client.post(Post.thread("ann", "Taken in time", "Some text to read"));
        redis.configSet("maxmemory", "1");

        InJvmWorker worker = start("only", server.uri());

        await("the post")
                .ignoreExceptions()
                .until(() -> worker.get(API + "/items").body().contains("Taken in time"));
        await("its result").until(() -> worker.get(API + "/posts/" + id).body().contains("\"sent\""));
        assertThat(postsOf("Taken in time")).isOne();
        assertThat(worker.openThread("too late").statusCode()).isEqualTo(503);
    }

    @ParameterizedTest
    @EnumSource(names = {"MUTED", "RESULTS", "BUDGET_POST"})
    void theProxyNamesTheKeyAndSaysTrulyThatThePostIsNotSent(Key wrong) {
        InJvmWorker worker = start("only", server.uri(), "--max-wait=2s");
        assertWorks(worker, "at first");
        redis.del(key(wrong));
        redis.set(key(wrong), "by mistake");

        HttpResponse<String> refused = worker.post(
                API + "/proxy/thread",
                Post.thread("bob", "Refused", "Some text to read").body());
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(json(refused).path("detail").asString()).contains("Not sent", key(wrong));

        redis.del(key(wrong));
        assertWorks(worker, "afterwards");
        assertThat(postsOf("Refused")).isZero();
    }

    private void assertNamed(InJvmWorker worker, BoardPool client, String cause) {
        HttpResponse<String> refused = worker.openThread("refused");
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(json(refused).path("detail").asString()).contains(cause).doesNotContain("127.0.0.1");
        assertThatThrownBy(() -> client.post(Post.thread("ann", "Refused", "Some text to read")))
                .isInstanceOf(PoolUnavailableException.class)
                .hasMessageContaining(cause);
        InJvmCommand command = InJvmCommand.run(server.uri(), "post reply --agent ann t1 Hello");
        assertThat(command.exitCode()).isOne();
        assertThat(command.output()).contains(cause).doesNotContain("Start a worker");
        log.awaitLine(cause);
        await("the status").until(() -> worker.get(API + "/status").body().contains(cause));
        await("the status hash")
                .until(() -> redis.hgetall(key(Key.STATUS)).toString().contains(cause));
    }
}
