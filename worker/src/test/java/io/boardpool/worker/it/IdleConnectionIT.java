package io.boardpool.worker.it;

import static io.boardpool.worker.it.Pool.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class IdleConnectionIT extends InJvmPool {

    @Test
    void aLeaderThatStopsFreesTheLockThoughANatHasForgottenItsIdleConnections() {
        TestRedis server = closeLater(TestRedis.start());
        RedisRelay nat = closeLater(new RedisRelay(server.port()));
        InJvmWorker worker = start("only", nat.uri(), "--lease=10m");
        await("a leader").until(() -> leader(server.commands()).equals("only"));
        await("the lock's connection to be forgotten").until(() -> nat.forgetIdleFor(Duration.ofSeconds(3)) > 0);

        worker.close();

        assertThat(server.commands().exists(key(Key.LOCK), key(Key.LEADER))).isZero();
    }
}
