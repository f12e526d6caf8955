package io.boardpool.worker.state;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.TestWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worker here beats only when told to, so one that is left behind is as good as killed. Requests time out at 30 s. */
class RestartTest {
    @TempDir
    private Path state;

    @AutoClose
    private final RawServer board = new RawServer();

    /** It comes back with what SAVE last wrote. */
    @AutoClose
    private final TestRedis server = TestRedis.start();

    private final List<TestWorker> workers = new ArrayList<>();

    @AfterEach
    void closeWorkers() {
        workers.forEach(TestWorker::close);
    }

    @Test
    void aDurableRedisThatKeptEverythingGoesOnInItsEpochWithItsPermits() {
        TestWorker before = startDurable("a");
        spend(before, 3);
        server.commands().save();
        server.restart();

        TestWorker after = startDurable("a");
        assertThat(after.redis.epoch()).isEqualTo(before.redis.epoch());
        assertThat(after.permitsInUse()).isEqualTo(3);
        assertThat(after.ask(GET)).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aDurableRedisThatLacksOnePermitIsDistrustedThoughNoHeartbeatFollowedIt() {
        TestWorker before = startDurable("a");
        server.commands().save();
        spend(before, 1);
        server.restart();

        TestWorker after = startDurable("a");
        assertThat(after.redis.epoch()).isNotEqualTo(before.redis.epoch());
        assertThat(after.summary().get("holds")).contains("quarantine", "behind what a worker remembers");
    }

    @Test
    void aWorkerThatReturnsLateStillShowsThatWritesAreMissing() {
        TestWorker witness = startDurable("a");
        server.commands().save();
        spend(witness, 1);
        server.restart();
        TestWorker newcomer = startDurable("b");
        spend(newcomer, 1);
        assertThat(newcomer.redis.epoch()).isEqualTo(witness.redis.epoch());

        assertThat(denial(startDurable("a"), GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
    }

    @Test
    void aWorkerThatWasAwayDuringATrustedRestartCausesNoQuarantine() {
        spend(startDurable("a"), 1);
        spend(startDurable("b"), 1);
        server.commands().save();
        server.restart();
        spend(startDurable("b"), 1);

        assertThat(startDurable("a").ask(GET)).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aPauseWithItsEndAndTheMutesOutliveRedis() {
        TestWorker before = start("a");
        before.commands().psetex(before.redis.key(Key.PAUSED), 3_600_000, "moving");
        before.commands().hset(before.redis.key(Key.MUTED), "loud: very", "loops");
        before.beat();
        server.restartEmpty();

        TestWorker after = start("a");
        assertThat(after.commands().get(after.redis.key(Key.PAUSED))).isEqualTo("moving");
        assertThat(after.commands().pttl(after.redis.key(Key.PAUSED))).isBetween(3_500_000L, 3_601_000L);
        assertThat(after.hash(Key.MUTED)).isEqualTo(Map.of("loud: very", "loops"));
    }

    @Test
    void aPauseThatWasLiftedWhileNoWorkerRanStaysLifted() {
        TestWorker before = start("a");
        before.commands().set(before.redis.key(Key.PAUSED), "moving");
        before.beat();
        before.commands().del(before.redis.key(Key.PAUSED));
        server.commands().save();
        server.restart();

        assertThat(denial(start("a"), GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
    }

    @Test
    void aQuarantineCoversAPolicyThatOnlyTheDiskRemembersAndOnlyForItsMethod() {
        TestWorker before = start("a");
        board.answer(RawServer.response(200, "RateLimit-Policy: 5;w=240"));
        before.post("/thread", "{}");
        before.beat();
        server.restartEmpty();

        TestWorker after = start("a");
        assertThat(denial(after, GET).estimate()).isBetween(Duration.ofSeconds(140), Duration.ofSeconds(150));
        after.commands().del(after.redis.key(Key.QUARANTINE));
        after.beat();
        assertThat(after.ask(GET)).isInstanceOf(Grant.Granted.class);
        assertThat(denial(after, POST).estimate()).isBetween(Duration.ofSeconds(500), Duration.ofSeconds(510));
    }

    @Test
    void anOlderMemoryOfAPolicyDoesNotShortenTheQuarantine() {
        TestWorker stoppedEarly = start("a");
        TestWorker stoppedLate = start("b");
        board.answer(RawServer.response(200, "RateLimit-Policy: 50;w=3"));
        stoppedEarly.get("/");
        stoppedEarly.beat();
        board.answer(RawServer.response(200, "RateLimit-Policy: 50;w=240"));
        stoppedLate.get("/");
        stoppedLate.beat();
        server.restartEmpty();

        start("b");
        assertThat(denial(start("a"), GET).estimate()).isBetween(Duration.ofSeconds(500), Duration.ofSeconds(510));
    }

    @Test
    void aQuarantineFollowsTheWindowsOfTheLiveWorkers() {
        TestWorker typo = start("a", setup -> setup.window = Duration.ofMinutes(4));
        TestWorker sound = start("b");
        server.restartEmpty();
        sound.beat();
        assertThat(denial(sound, GET).estimate()).isBetween(Duration.ofSeconds(140), Duration.ofSeconds(150));

        typo.beat();
        assertThat(denial(sound, GET).estimate()).isBetween(Duration.ofSeconds(500), Duration.ofSeconds(510));

        sound.commands().del(sound.redis.key(Key.WORKERS));
        sound.beat();
        assertThat(denial(sound, GET).estimate()).isLessThanOrEqualTo(Duration.ofSeconds(150));
        assertThat(sound.hash(Key.LIMITS)).containsEntry("longest_window_ms", "60000");
    }

    @Test
    void aMistypedWindowIsForgottenWithItsFlag() {
        start("a", setup -> setup.window = Duration.ofMinutes(60));
        server.commands().save();
        server.restart();
        server.commands().del(Key.WORKERS.in("main"));

        assertThat(denial(start("a"), GET).estimate()).isBetween(Duration.ofSeconds(140), Duration.ofSeconds(150));
    }

    @Test
    void theCountOfALongWindowIsRestoredAndNotWaitedOut() {
        Consumer<TestWorker.Setup> hourly = setup -> {
            setup.window = Duration.ofHours(1);
            setup.limit = 10;
        };
        TestWorker survivor = start("a", hourly);
        spend(start("lost", hourly), 3);
        survivor.beat();
        spend(survivor, 4);
        server.restartEmpty();

        TestWorker fresh = start("fresh", hourly);
        assertThat(fresh.permitsInUse()).isZero();
        TestWorker after = start("a", hourly);
        assertThat(denial(after, GET).estimate()).isLessThanOrEqualTo(Duration.ofSeconds(90));
        after.commands().del(after.redis.key(Key.QUARANTINE));
        spend(after, 3);
        assertThat(denial(after, GET).reason()).isEqualTo(Grant.Reason.BUDGET);
    }

    @Test
    void aLongWindowIsWaitedOutUntilAWorkerBringsItsCount() {
        Consumer<TestWorker.Setup> hourly = setup -> setup.window = Duration.ofHours(1);
        spend(start("a", hourly), 2);
        server.commands().save();
        server.restart();

        TestWorker fresh = start("fresh", hourly);
        assertThat(denial(fresh, GET).estimate()).isGreaterThan(Duration.ofHours(2));
        TestWorker after = start("a", hourly);
        assertThat(denial(after, GET).estimate()).isLessThanOrEqualTo(Duration.ofSeconds(90));
        assertThat(after.permitsInUse()).isEqualTo(2);
    }

    @Test
    void anIdleHeartbeatWritesNothingToDiskAndShortWindowsKeepNoPermits() throws IOException {
        TestWorker worker = startDurable("a");
        spend(worker, 1);
        try (Stream<Path> files = Files.walk(state)) {
            List<Path> all = files.filter(Files::isRegularFile).toList();
            assertThat(all).singleElement().matches(file -> file.endsWith("memory.json"));
            Files.delete(all.get(0));
            worker.beat();
            assertThat(all.get(0)).doesNotExist();
        }
    }

    private TestWorker startDurable(String name) {
        return start(name, setup -> setup.durable = true);
    }

    private TestWorker start(String name) {
        return start(name, setup -> {});
    }

    private TestWorker start(String directory, Consumer<TestWorker.Setup> changes) {
        TestWorker worker = TestWorker.start(board.url(), state.resolve(directory), changes.andThen(setup -> {
            setup.server = server;
            setup.pool = "main";
        }));
        workers.add(worker);
        return worker;
    }

    private void spend(TestWorker worker, int gets) {
        board.answer(RawServer.response(200));
        for (int i = 0; i < gets; i++) {
            assertThat(worker.get("/").describe()).isEqualTo("HTTP 200");
        }
    }

    private static Grant.Denied denial(TestWorker worker, Method method) {
        return (Grant.Denied) worker.ask(method);
    }
}
