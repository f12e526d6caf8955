package io.boardpool.worker.state;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A worker here beats only when told to, so one that is left behind is as good as killed. Requests time out at 30 s. */
class RestartTest {
    /** Its Redis comes back with what SAVE last wrote. */
    @AutoClose
    private final TestPool pool = TestPool.onOwnRedis(TestPool.unlimited(Generation.V0_3));

    @BeforeEach
    void answerEveryRequest() {
        pool.serve("/", Answer.text(200, ""));
    }

    @Test
    void aDurableRedisThatKeptEverythingGoesOnInItsEpochWithItsPermits() {
        SteppedWorker before = startDurable("a");
        spend(before, 3);
        pool.redis().save();
        pool.server.restart();

        SteppedWorker after = startDurable("a");
        assertThat(after.redis.epoch()).isEqualTo(before.redis.epoch());
        assertThat(permitsInUse()).isEqualTo(3);
        assertThat(after.ask(GET)).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aDurableRedisThatLacksOnePermitIsDistrustedThoughNoHeartbeatFollowedIt() {
        SteppedWorker before = startDurable("a");
        pool.redis().save();
        spend(before, 1);
        pool.server.restart();

        SteppedWorker after = startDurable("a");
        assertThat(after.redis.epoch()).isNotEqualTo(before.redis.epoch());
        assertThat(after.summary().get("holds")).contains("quarantine", "behind what a worker remembers");
    }

    @Test
    void aWorkerThatReturnsLateStillShowsThatWritesAreMissing() {
        SteppedWorker witness = startDurable("a");
        pool.redis().save();
        spend(witness, 1);
        pool.server.restart();
        SteppedWorker newcomer = startDurable("b");
        spend(newcomer, 1);
        assertThat(newcomer.redis.epoch()).isEqualTo(witness.redis.epoch());

        assertThat(denial(startDurable("a"), GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
    }

    @Test
    void aWorkerThatWasAwayDuringATrustedRestartCausesNoQuarantine() {
        spend(startDurable("a"), 1);
        spend(startDurable("b"), 1);
        pool.redis().save();
        pool.server.restart();
        spend(startDurable("b"), 1);

        assertThat(startDurable("a").ask(GET)).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aPauseWithItsEndAndTheMutesOutliveRedis() {
        SteppedWorker before = start("a");
        pool.redis().psetex(pool.key(Key.PAUSED), 3_600_000, "moving");
        pool.redis().hset(pool.key(Key.MUTED), "loud: very", "loops");
        before.beat();
        pool.server.restartEmpty();

        start("a");
        assertThat(pool.redis().get(pool.key(Key.PAUSED))).isEqualTo("moving");
        assertThat(pool.redis().pttl(pool.key(Key.PAUSED))).isBetween(3_500_000L, 3_601_000L);
        assertThat(pool.hash(Key.MUTED)).isEqualTo(Map.of("loud: very", "loops"));
    }

    @Test
    void aPauseThatWasLiftedWhileNoWorkerRanStaysLifted() {
        SteppedWorker before = start("a");
        pool.redis().set(pool.key(Key.PAUSED), "moving");
        before.beat();
        pool.redis().del(pool.key(Key.PAUSED));
        pool.redis().save();
        pool.server.restart();

        assertThat(denial(start("a"), GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
    }

    @Test
    void aQuarantineCoversAPolicyThatOnlyTheDiskRemembersAndOnlyForItsMethod() {
        SteppedWorker before = start("a");
        answerWithPolicy("5;w=240");
        before.post("/", "{}");
        before.beat();
        pool.server.restartEmpty();

        SteppedWorker after = start("a");
        assertThat(denial(after, GET).estimate()).isBetween(Duration.ofSeconds(140), Duration.ofSeconds(150));
        pool.redis().del(pool.key(Key.QUARANTINE));
        after.beat();
        assertThat(after.ask(GET)).isInstanceOf(Grant.Granted.class);
        assertThat(denial(after, POST).estimate()).isBetween(Duration.ofSeconds(500), Duration.ofSeconds(510));
    }

    @Test
    void anOlderCheckpointOfAPolicyDoesNotShortenTheQuarantine() {
        SteppedWorker stoppedEarly = start("a");
        SteppedWorker stoppedLate = start("b");
        answerWithPolicy("50;w=3");
        stoppedEarly.get("/");
        stoppedEarly.beat();
        answerWithPolicy("50;w=240");
        stoppedLate.get("/");
        stoppedLate.beat();
        pool.server.restartEmpty();

        start("b");
        assertThat(denial(start("a"), GET).estimate()).isBetween(Duration.ofSeconds(500), Duration.ofSeconds(510));
    }

    @Test
    void aQuarantineFollowsTheWindowsOfTheLiveWorkers() {
        SteppedWorker typo = start("a", "--window=4m");
        SteppedWorker sound = start("b");
        pool.server.restartEmpty();
        sound.beat();
        assertThat(denial(sound, GET).estimate()).isBetween(Duration.ofSeconds(140), Duration.ofSeconds(150));

        typo.beat();
        assertThat(denial(sound, GET).estimate()).isBetween(Duration.ofSeconds(500), Duration.ofSeconds(510));

        pool.redis().del(pool.key(Key.WORKERS));
        sound.beat();
        assertThat(denial(sound, GET).estimate()).isLessThanOrEqualTo(Duration.ofSeconds(150));
        assertThat(pool.hash(Key.LIMITS)).containsEntry("longest_window_ms", "60000");
    }

    @Test
    void aMistypedWindowIsForgottenWithItsFlag() {
        start("a", "--window=60m");
        pool.redis().save();
        pool.server.restart();
        pool.redis().del(pool.key(Key.WORKERS));

        assertThat(denial(start("a"), GET).estimate()).isBetween(Duration.ofSeconds(140), Duration.ofSeconds(150));
    }

    @Test
    void theCountOfALongWindowIsRestoredAndNotWaitedOut() {
        String[] hourly = {"--window=1h", "--get-limit=10", "--post-limit=10"};
        SteppedWorker survivor = start("a", hourly);
        spend(start("lost", hourly), 3);
        survivor.beat();
        spend(survivor, 4);
        pool.server.restartEmpty();

        start("fresh", hourly);
        assertThat(permitsInUse()).isZero();
        SteppedWorker after = start("a", hourly);
        assertThat(denial(after, GET).estimate()).isLessThanOrEqualTo(Duration.ofSeconds(90));
        pool.redis().del(pool.key(Key.QUARANTINE));
        spend(after, 3);
        assertThat(denial(after, GET).reason()).isEqualTo(Grant.Reason.BUDGET);
    }

    @Test
    void aLongWindowIsWaitedOutUntilAWorkerBringsItsCount() {
        String hourly = "--window=1h";
        spend(start("a", hourly), 2);
        pool.redis().save();
        pool.server.restart();

        SteppedWorker fresh = start("fresh", hourly);
        assertThat(denial(fresh, GET).estimate()).isGreaterThan(Duration.ofHours(2));
        SteppedWorker after = start("a", hourly);
        assertThat(denial(after, GET).estimate()).isLessThanOrEqualTo(Duration.ofSeconds(90));
        assertThat(permitsInUse()).isEqualTo(2);
    }

    @Test
    void anIdleHeartbeatWritesNothingToDiskAndShortWindowsKeepNoPermits() throws IOException {
        SteppedWorker worker = startDurable("a");
        spend(worker, 1);
        try (Stream<Path> files = Files.walk(pool.stateDirectory("a"))) {
            List<Path> all = files.filter(Files::isRegularFile).toList();
            assertThat(all).singleElement().matches(file -> file.endsWith("memory.json"));
            Files.delete(all.get(0));
            worker.beat();
            assertThat(all.get(0)).doesNotExist();
        }
    }

    private SteppedWorker startDurable(String directory) {
        return start(directory, "--redis-durable");
    }

    /** A worker with an id of its own, on the named state directory. */
    private SteppedWorker start(String directory, String... flags) {
        Stream<String> all =
                Stream.concat(Stream.of("--state-dir=" + pool.stateDirectory(directory)), Stream.of(flags));
        return pool.stepped(all.toArray(String[]::new));
    }

    private void answerWithPolicy(String policy) {
        pool.serve("/", Answer.text(200, "").withHeader("RateLimit-Policy", policy));
    }

    private long permitsInUse() {
        return pool.redis().zcard(pool.key(Key.BUDGET_GET)) + pool.redis().zcard(pool.key(Key.BUDGET_POST));
    }

    private static void spend(SteppedWorker worker, int gets) {
        for (int i = 0; i < gets; i++) {
            assertThat(worker.get("/").describe()).isEqualTo("HTTP 200");
        }
    }

    private static Grant.Denied denial(SteppedWorker worker, Method method) {
        return (Grant.Denied) worker.ask(method);
    }
}
