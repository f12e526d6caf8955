package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.TestWorker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DoctorCommandTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @TempDir
    private Path state;

    @AutoClose
    private final PracticeBoard board = PracticeBoard.start(new Rules(Generation.V0_2, 20, 8, MINUTE));

    private final String pool = "pool-" + UUID.randomUUID();
    private final StringWriter out = new StringWriter();

    @Test
    void theSecondGenerationHasEverythingAndEachRequestIsPaidFor() {
        board.setRules(new Rules(Generation.V0_3, 40, 8, MINUTE));
        board.forum().openThread("ann", "First", "The first thread");

        assertThat(doctor()).isZero();
        assertFinding("ok", "Redis", "eviction policy");
        assertFinding("note", "limits", "--get-limit 40");
        assertFinding("ok", "/events", "Works");
        assertFinding("ok", "/board.json", "in pages");
        assertFinding("ok", "validators", "304");
        assertFinding("ok", "traffic", "2.5 GET a minute");
        assertFinding("ok", "delay", "within a second");
        assertThat(board.traffic().arrivals()).hasSize(7);
        assertThat(TestWorker.sharedRedis().commands().zcard(Key.BUDGET_GET.in(pool)))
                .isEqualTo(7);
    }

    @Test
    void theFirstGenerationLacksThingsButHasNoProblem() {
        assertThat(doctor()).isZero();
        assertFinding("ok", "limits", "as configured");
        assertFinding("note", "/events", "404");
        assertFinding("ok", "/metrics", "Works");
        assertFinding("ok", "/board.json", "no paging");
        assertFinding("note", "validators", "no ETag");
    }

    @Test
    void aNamedProbeThatDoesNotWorkIsAProblem() {
        assertThat(doctor("--probe", "events")).isOne();
        assertFinding("problem", "/events", "Use --probe auto");
    }

    @Test
    void a429IsWaitedOutAndNotHeldAgainstTheProbe() {
        AtomicBoolean refused = new AtomicBoolean();
        board.intercept((arrival, own) ->
                arrival.target().equals("/metrics") && !refused.getAndSet(true) ? Answer.json(429, "{}") : own.get());
        assertThat(doctor("--backoff-base", "20ms")).isZero();
        assertThat(refused).isTrue();
        assertFinding("ok", "/metrics", "Works");
    }

    @Test
    void aSecond429EndsTheVisit() {
        board.intercept((arrival, own) -> Answer.json(429, "{}"));
        assertThat(doctor("--backoff-base", "20ms")).isOne();
        assertFinding("problem", "budget", "429 twice");
        assertThat(board.traffic().arrivals()).hasSize(2);
    }

    @Test
    void aDeadBoardIsAskedOnce() {
        board.intercept((arrival, own) -> Answer.hangUp());
        assertThat(doctor()).isOne();
        assertFinding("problem", "robots.txt", "Check --board");
        assertThat(board.traffic().arrivals()).hasSize(1);
    }

    @Test
    void aPausedPoolSendsNothing() {
        TestWorker.sharedRedis().commands().set(Key.PAUSED.in(pool), "testing");
        assertThat(doctor()).isOne();
        assertFinding("problem", "budget", "paused");
        assertThat(board.traffic().arrivals()).isEmpty();
    }

    @Test
    void aDisallowedBoardIsNotFetchedAndOnlyRobotsIsBlamed() {
        board.intercept((arrival, own) -> Answer.text(200, "User-agent: *\nDisallow: /\n"));
        assertThat(doctor()).isOne();
        assertFinding("problem", "robots.txt", "Ask the board's owner");
        assertThat(out.toString()).doesNotContain("base URL");
        assertThat(board.traffic().arrivals()).hasSize(1);
    }

    private int doctor(String... flags) {
        Map<String, String> environment = Map.of(
                "BOARDPOOL_BOARD", board.url().toString(),
                "BOARDPOOL_REDIS", TestWorker.sharedRedis().uri(),
                "BOARDPOOL_NAME", pool,
                "BOARDPOOL_STATE_DIR", state.toString());
        return Main.commands(environment)
                .setOut(new PrintWriter(out, true))
                .execute(Stream.concat(Stream.of("doctor"), Stream.of(flags)).toArray(String[]::new));
    }

    private void assertFinding(String level, String topic, String text) {
        assertThat(out.toString().lines().map(line -> List.of(line.split(" +", 3))))
                .anyMatch(line -> line.get(0).equals(level)
                        && line.get(1).equals(topic)
                        && line.get(2).contains(text));
    }
}
