package io.boardpool.worker.state;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionKeeperTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Answer SLOW_DOWN =
            Answer.text(429, "").withHeader("Retry-After", Long.toString(DAY.toSeconds()));

    @AutoClose
    private final TestPool pool = TestPool.onOwnRedis(TestPool.unlimited(Generation.V0_3));

    private SteppedWorker worker = start();

    @Test
    void aHoldOutlivesBothTheWorkerAndTheDataInRedis() {
        pool.serve("/", SLOW_DOWN);
        worker.get("/");
        String reason = pool.field(Key.BACKOFF_GET, "reason");
        assertThat(reason).contains("429");
        String until = pool.hash(Key.BACKOFF_GET).get("until_ms");
        pool.loseData();
        restartWorker();

        assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("until_ms", until).containsEntry("reason", reason);
        assertThat(((Grant.Denied) worker.ask(POST)).reason()).isEqualTo(Grant.Reason.QUARANTINE);
    }

    @Test
    void theMirrorIsPrivateAndHoldsRedissIdentityAndUpdatedAt() throws IOException {
        pool.redis().hset(pool.key(Key.POLL), "updated_at", "2026-01-01T00:00:00Z");
        worker.beat();

        Path file = files("memory.json").get(0);
        assertThat(file)
                .content(UTF_8)
                .contains(worker.redis.epoch(), pool.hash(Key.META).get("run_id"), "2026-01-01T00:00:00Z");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void aHoldThatRedisMissedGoesToDiskAndIsRecordedByTheNextWorker() throws IOException {
        long beforeMs = pool.clock.nowMs();
        pool.on("/", (arrival, own) -> {
            pool.server.stop();
            return SLOW_DOWN;
        });
        worker.get("/");
        assertThat(files("unrecorded-")).hasSize(1);
        assertThatThrownBy(() -> worker.ask(GET)).isInstanceOf(RedisUnavailableException.class);

        pool.server.restartEmpty();
        start();
        assertThat(pool.number(Key.BACKOFF_GET, "until_ms")).isGreaterThan(beforeMs + DAY.toMillis());
        assertThat(files("unrecorded-")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{\"format\":1,\"epo",
                "[]",
                "{\"format\":1}",
                "{\"format\":1,\"epoch\":\"e\"}",
                "{\"format\":1,\"epoch\":\"e\",\"holds\":[null]}",
                "{\"format\":1,\"epoch\":\"e\",\"holds\":[{\"method\":\"GET\",\"attempts\":1,\"reason\":\"r\"}]}",
                "{\"format\":1,\"epoch\":\"e\",\"holds\":[{\"method\":\"PUT\"}]}"
            })
    void aDamagedFileIsSetAsideAndThePoolGoesOn(String damage) throws IOException {
        Path file = files("memory.json").get(0);
        Files.writeString(file, damage);
        restartWorker();

        assertThat(files("memory.json.damaged").get(0)).hasContent(damage);
        assertThat(file).content(UTF_8).contains(worker.redis.epoch());
        assertThat(worker.ask(GET)).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aFileOfANewerFormatIsLeftAlone() throws IOException {
        Path file = files("memory.json").get(0);
        Files.writeString(file, "{\"format\":2}");
        restartWorker();
        assertThat(file).hasContent("{\"format\":2}");
    }

    @Test
    void aDirectoryThatCannotBeWrittenDoesNotStopThePool() throws IOException {
        Path notADirectory = Files.createFile(pool.directory().resolve("a-file"));
        assertThat(pool.stepped("--state-dir=" + notADirectory).ask(GET)).isInstanceOf(Grant.Granted.class);
    }

    private SteppedWorker start() {
        return pool.stepped("--state-dir=" + pool.stateDirectory("shared"));
    }

    private void restartWorker() {
        worker.close();
        worker = start();
    }

    private List<Path> files(String prefix) throws IOException {
        try (Stream<Path> all = Files.walk(pool.directory())) {
            return all.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .sorted()
                    .toList();
        }
    }
}
