package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.fixture.TestPool;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DoctorCommandTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @AutoClose
    private final TestPool pool = TestPool.of(new Rules(Generation.V0_2, 20, 8, MINUTE));

    private final StringWriter out = new StringWriter();

    @Test
    void theSecondGenerationHasEverythingAndEachRequestIsPaidFor() {
        pool.useRules(new Rules(Generation.V0_3, 40, 8, MINUTE));
        pool.forum.openThread("ann", "First", "The first thread");

        assertThat(doctor()).isZero();
        assertFinding("ok", "Redis", "eviction policy");
        assertFinding("note", "limits", "--get-limit 40");
        assertFinding("ok", "/events", "Works");
        assertFinding("ok", "/board.json", "in pages");
        assertFinding("ok", "threads", "title 'First', text 'The first thread'");
        assertFinding("ok", "validators", "304");
        assertFinding("ok", "traffic", "2.5 GET a minute");
        assertFinding("ok", "delay", "within a second");
        assertThat(pool.arrivals()).hasSize(7);
        assertThat(pool.redis().zcard(pool.key(Key.BUDGET_GET))).isEqualTo(7);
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
        pool.board.intercept((arrival, own) ->
                arrival.target().equals("/metrics") && !refused.getAndSet(true) ? Answer.json(429, "{}") : own.get());
        assertThat(doctor("--backoff-base", "20ms")).isZero();
        assertThat(refused).isTrue();
        assertFinding("ok", "/metrics", "Works");
    }

    @Test
    void aSecond429EndsTheVisit() {
        pool.board.intercept((arrival, own) -> Answer.json(429, "{}"));
        assertThat(doctor("--backoff-base", "20ms")).isOne();
        assertFinding("problem", "budget", "429 twice");
        assertThat(pool.arrivals()).hasSize(2);
    }

    @Test
    void aDeadBoardIsAskedOnce() {
        pool.board.intercept((arrival, own) -> Answer.hangUp());
        assertThat(doctor()).isOne();
        assertFinding("problem", "robots.txt", "Check --board");
        assertThat(pool.arrivals()).hasSize(1);
    }

    @Test
    void aPausedPoolSendsNothing() {
        pool.redis().set(pool.key(Key.PAUSED), "testing");
        assertThat(doctor()).isOne();
        assertFinding("problem", "budget", "paused");
        assertThat(pool.arrivals()).isEmpty();
    }

    @Test
    void aDisallowedBoardIsNotFetchedAndOnlyRobotsIsBlamed() {
        pool.board.intercept((arrival, own) -> Answer.text(200, "User-agent: *\nDisallow: /\n"));
        assertThat(doctor()).isOne();
        assertFinding("problem", "robots.txt", "Ask the board's owner");
        assertThat(out.toString()).doesNotContain("base URL");
        assertThat(pool.arrivals()).hasSize(1);
    }

    private int doctor(String... flags) {
        Map<String, String> environment = Map.of(
                "BOARDPOOL_BOARD", pool.board.url().toString(),
                "BOARDPOOL_REDIS", pool.server.uri(),
                "BOARDPOOL_NAME", pool.name,
                "BOARDPOOL_STATE_DIR", pool.stateDirectory("doctor").toString());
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
