package io.boardpool.worker.api;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.status.Trouble;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OverviewTest {
    @AutoClose
    private final TestPool pool = TestPool.onOwnRedis(TestPool.unlimited(Generation.V0_3));

    @AutoClose("shutdown")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    void manyBoardsAreReadOnceInTenSecondsAndOneAloneForEachCaller() {
        ServedBoard board = pool.stepped().runtime;
        Overview many = overview(Collections.nCopies(100, board));
        Overview one = overview(List.of(board));
        eventually().until(() -> many.entries().get(0).status().isPresent());

        pool.redis().set(pool.key(Key.PAUSED), "lunch");
        assertThat(troubles(one)).contains(Trouble.PAUSED);
        assertThat(troubles(many)).doesNotContain(Trouble.PAUSED);
        pool.clock.advance(Duration.ofSeconds(10));
        eventually().until(() -> troubles(many).contains(Trouble.PAUSED));
    }

    @Test
    void aBoardWhoseRedisHangsComesFirstAndTheOthersAreStillShown() {
        RedisRelay relay = pool.relay();
        ServedBoard healthy = pool.stepped().runtime;
        ServedBoard hanging = pool.stepped("--redis=" + relay.uri()).runtime;
        Overview overview = overview(List.of(healthy, hanging));

        relay.blackHole();
        eventually()
                .untilAsserted(() -> assertThat(overview.entries())
                        .extracting(
                                Overview.BoardEntry::board,
                                entry -> entry.status().isPresent())
                        .containsExactly(tuple(hanging, false), tuple(healthy, true)));
        assertThat(troubles(overview)).containsExactly(Trouble.REDIS_AWAY);
        assertThat(overview.list().toString()).doesNotContain(relay.uri().replaceAll(".*/", ""));

        relay.heal();
        eventually()
                .until(() -> overview.entries().stream()
                        .allMatch(entry -> entry.status().isPresent()));
    }

    private static List<Trouble> troubles(Overview overview) {
        return overview.list().boards().get(0).troubles();
    }

    private Overview overview(List<ServedBoard> boards) {
        return new Overview(new Fixed(boards), threads);
    }

    private record Fixed(List<ServedBoard> all) implements ServedBoards {
        @Override
        public Optional<ServedBoard> named(String name) {
            return all.stream().filter(board -> board.name().equals(name)).findFirst();
        }

        @Override
        public Optional<String> configProblem() {
            return Optional.empty();
        }
    }
}
