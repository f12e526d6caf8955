package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.client.BoardPool;
import io.boardpool.client.PoolUnavailableException;
import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.cli.InJvmCommand;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RedisRefusesTest extends InJvmTestBase {
    @Test
    void whatRedisRefusesIsNamedEverywhereAndWorkResumesOnceItIsFixed() {
        RunningWorker worker = pool.startAs("only");
        BoardPool client = closeLater(BoardPool.connect(pool.server.uri()));
        assertWorks(worker, "at first");

        redis.del(pool.key(Key.INBOX));
        redis.rpush(pool.key(Key.INBOX), "by mistake");
        assertNamed(worker, client, pool.key(Key.INBOX) + " is a list and must be a stream");
        redis.del(pool.key(Key.INBOX));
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
        eventually("the status to clear").until(() -> !redis.hexists(pool.key(Key.STATUS), "warning"));
    }

    @Test
    void aKeyThatStopsTheHeartbeatIsNamedInTheStatus() {
        RunningWorker worker = pool.startAs("only");
        assertWorks(worker, "at first");

        redis.set(pool.key(Key.WORKERS), "by mistake");
        eventually("the status")
                .until(() -> redis.hgetall(pool.key(Key.STATUS)).toString().contains(pool.key(Key.WORKERS)));
        redis.del(pool.key(Key.WORKERS));

        assertWorks(worker, "afterwards");
    }

    @Test
    void aWorkerThatStartsOnAFullRedisSendsWhatWasTakenAndPublishesIt() {
        BoardPool client = closeLater(BoardPool.connect(pool.server.uri()));
        String id = client.post(Post.thread("ann", "Taken in time", "Some text to read"));
        redis.configSet("maxmemory", "1");

        RunningWorker worker = pool.startAs("only");

        eventually("the post")
                .ignoreExceptions()
                .until(() -> worker.get("items").body().contains("Taken in time"));
        eventually("its result").until(() -> worker.get("posts/" + id).body().contains("\"sent\""));
        assertThat(pool.arrivalsWith("Taken in time")).hasSize(1);
        assertThat(openThread(worker, "too late").status()).isEqualTo(503);
    }

    @ParameterizedTest
    @EnumSource(names = {"MUTED", "RESULTS", "BUDGET_POST"})
    void theProxyNamesTheKeyAndThePostIsNeverSent(Key wrong) {
        RunningWorker worker = pool.startAs("only", "--max-wait=2s");
        assertWorks(worker, "at first");
        redis.del(pool.key(wrong));
        redis.set(pool.key(wrong), "by mistake");

        HttpAnswer refused = worker.post(
                "proxy/thread",
                Post.thread("bob", "Refused", "Some text to read").body());
        assertThat(refused.problem(503)).contains("Not sent", pool.key(wrong));

        redis.del(pool.key(wrong));
        assertWorks(worker, "afterwards");
        assertThat(pool.arrivalsWith("Refused")).isEmpty();
    }

    private void assertNamed(RunningWorker worker, BoardPool client, String cause) {
        assertThat(openThread(worker, "refused").problem(503)).contains(cause).doesNotContain("127.0.0.1");
        assertThatThrownBy(() -> client.post(Post.thread("ann", "Refused", "Some text to read")))
                .isInstanceOf(PoolUnavailableException.class)
                .hasMessageContaining(cause);
        InJvmCommand command = InJvmCommand.run(pool.server.uri(), "post reply --agent ann t1 Hello");
        assertThat(command.exitCode()).isOne();
        assertThat(command.output()).contains(cause).doesNotContain("Start a worker");
        log.awaitLine(cause);
        eventually("the status").until(() -> worker.get("status").body().contains(cause));
        eventually("the status hash")
                .until(() -> redis.hgetall(pool.key(Key.STATUS)).toString().contains(cause));
    }
}
