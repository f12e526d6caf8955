package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.cursorNow;
import static io.boardpool.worker.http.HttpSteps.openThread;
import static io.boardpool.worker.http.HttpSteps.skipQuarantine;
import static io.boardpool.worker.http.RawConnection.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FallingBehindTest {
    @AutoClose
    private final TestPool pool = HttpSteps.newPoolOnOwnRedis();

    private final RunningWorker worker = pool.start();

    @Test
    void aSubscriberThatDoesNotReadIsDroppedWhileOthersGoOn() {

        try (RawConnection slow = subscribe(worker, "changes");
                RawConnection quick = subscribe(worker, "changes")) {
            // More than the sockets' buffers hold.
            int count = 80;
            synchronized (pool.forum) {
                for (int i = 0; i < count; i++) {
                    pool.forum.openThread("loud", "Thread " + i, "x".repeat(100_000));
                }
            }
            for (int i = 0; i < count; i++) {
                assertThat(quick.change().path("seq").asInt()).isEqualTo(i + 2);
            }

            pool.clock.advance(Duration.ofSeconds(10));
            eventually().until(slow::isCutOff);

            String id = openThread(pool, "ann", "Later", "Still here.");
            assertThat(Json.text(quick.change(), "id")).isEqualTo(id);
        }
    }

    @Test
    void aKeyOfTheWrongTypeIsNotCalledAnOutage() {

        pool.redis().set(pool.key(Key.ITEMS), "by mistake");

        assertThat(worker.get("items").problem(503))
                .contains(pool.key(Key.ITEMS))
                .doesNotContain("cannot reach", "" + pool.server.port());
    }

    @Test
    void callersAreToldWhenRedisIsAwayAndWhenItHasLostData() {

        String cursor = cursorNow(worker);
        try (RawConnection stream = subscribe(worker, "changes")) {
            pool.server.stop();
            for (String path : List.of("status", "items", "changes", "posts")) {
                HttpAnswer answer = worker.get(path);
                assertThat(answer.problem(503)).doesNotContain("" + pool.server.port());
                assertThat(answer.header("Retry-After")).isNotEmpty();
            }
            assertThat(worker.get("/livez").status()).isEqualTo(200);

            pool.server.restartEmpty();

            Map<String, String> gap = stream.event();
            assertThat(gap).containsEntry("event", "gap");
            assertThat(Json.read(gap.get("data")).path("status").asInt()).isEqualTo(410);
            assertThat(stream.event()).isEmpty();
        }
        skipQuarantine(pool);
        eventually().until(() -> worker.get("items").status() == 200);
        // The new epoch has reached the same seq, so only the epoch tells the cursors apart.
        worker.get("changes?cursor=" + cursor).problem(410);
        assertThat(worker.get("changes?cursor=" + worker.get("items").text("cursor"))
                        .status())
                .isEqualTo(200);
    }
}
