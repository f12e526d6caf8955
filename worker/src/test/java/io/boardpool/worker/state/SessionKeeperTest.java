package io.boardpool.worker.state;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.TestWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionKeeperTest {
    private static final Duration DAY = Duration.ofDays(1);

    @TempDir
    private Path state;

    @AutoClose
    private final RawServer board = new RawServer();

    @AutoClose
    private TestWorker worker;

    @BeforeEach
    void startWorker() {
        worker = TestWorker.start(board.url(), state);
    }

    @Test
    void aHoldOutlivesBothTheWorkerAndTheDataInRedis() {
        worker.session.record(new BackoffSignal(worker.permit(GET), BackoffSignal.Kind.REFUSED, DAY, "slow down"));
        String until = worker.hash(Key.BACKOFF_GET).get("until_ms");
        worker.loseData();
        restartWorker();

        assertThat(worker.hash(Key.BACKOFF_GET))
                .containsEntry("until_ms", until)
                .containsEntry("reason", "slow down");
        assertThat(((Grant.Denied) worker.ask(POST)).reason()).isEqualTo(Grant.Reason.QUARANTINE);
    }

    @Test
    void theMirrorIsPrivateAndHoldsRedissIdentityAndUpdatedAt() throws IOException {
        worker.commands().hset(worker.redis.key(Key.POLL), "updated_at", "2026-01-01T00:00:00Z");
        worker.beat();

        Path file = files("memory.json").get(0);
        assertThat(file)
                .content(UTF_8)
                .contains(worker.redis.epoch(), worker.hash(Key.META).get("run_id"), "2026-01-01T00:00:00Z");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void aHoldThatRedisMissedGoesToDiskAndIsRecordedByTheNextWorker() throws IOException {
        try (TestRedis server = TestRedis.start();
                TestWorker cutOff = TestWorker.start(board.url(), state, setup -> setup.server = server)) {
            Permit permit = cutOff.permit(GET);
            server.stop();
            cutOff.session.record(new BackoffSignal(permit, BackoffSignal.Kind.REFUSED, DAY, "slow down"));
            assertThat(files("unrecorded-")).hasSize(1);
            assertThatThrownBy(() -> cutOff.ask(GET)).isInstanceOf(RedisUnavailableException.class);

            server.restartEmpty();
            try (TestWorker next = TestWorker.start(board.url(), state, setup -> {
                setup.server = server;
                setup.pool = cutOff.redis.name();
            })) {
                assertThat(Long.parseLong(next.hash(Key.BACKOFF_GET).get("until_ms")))
                        .isGreaterThan(permit.grantedMs() + DAY.toMillis());
                assertThat(files("unrecorded-")).isEmpty();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{\"format\":1,\"epo",
                "[]",
                "{\"format\":1}",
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
        try (TestWorker homeless = TestWorker.start(board.url(), Files.createFile(state.resolve("a-file")))) {
            assertThat(homeless.ask(GET)).isInstanceOf(Grant.Granted.class);
        }
    }

    private void restartWorker() {
        String pool = worker.redis.name();
        worker.close();
        worker = TestWorker.start(board.url(), state, setup -> setup.pool = pool);
    }

    private List<Path> files(String prefix) throws IOException {
        try (Stream<Path> all = Files.walk(state)) {
            return all.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .sorted()
                    .toList();
        }
    }
}
