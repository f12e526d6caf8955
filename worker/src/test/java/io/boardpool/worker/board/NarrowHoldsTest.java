package io.boardpool.worker.board;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.Scope;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.PermitRequest;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built-in profiles' limits, against the refusals that their services give. Requests time out at 30 s. */
class NarrowHoldsTest {
    private static final Script ACQUIRE = Script.load("budget/acquire");
    private static final Map<String, List<String>> VARS = Map.of(
            "moltbook", List.of("--var=submolt=general"),
            "github", List.of("--var=owner=acme", "--var=repo=api"),
            "gitea", List.of("--var=owner=acme", "--var=repo=api"));

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    @AutoClose
    private final RawServer board = new RawServer();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            moltbook  | thread | 429 | X: y              | {"retry_after_minutes":25}                | thread:ann            | 1500
            moltbook  | thread | 429 | X: y              | {"retry_after_minutes":1}                 | thread:ann            | 60
            moltbook  | thread | 429 | Retry-After: 7200 | {"retry_after_minutes":120}               | thread:ann            | 7200
            moltbook  | thread | 429 | X: y              | {"retryAfter":890,"retryAfterMinutes":15} | thread:ann            | 890
            moltbook  | thread | 201 | QUOTA 1 0 1800    | {}                                        | thread:ann            | 1800
            moltbook  | reply  | 429 | X: y              | {"retry_after_seconds":9000}              | reply:ann             | 9000
            moltbook  | reply  | 429 | X: y              | {"retry_after_seconds":15}                | write:ann             | 15
            moltbook  | reply  | 429 | QUOTA 30 9 50     | {"retry_after_seconds":15}                | reply:ann             | 15
            moltbook  | thread | 429 | X: y              | {}                                        | write:ann             | 3600
            moltbook  | thread | 503 | Retry-After: 900  | {}                                        | read write            | 900
            moltbook  | thread | 403 | X: y              | <html>Just a moment</html>                | write                 | 3600
            github    | read   | 403 | QUOTA 5000 0 30   | {"message":"API rate limit exceeded"}     | read:ann write:ann    | 30
            github    | reply  | 201 | QUOTA 60 0 1200   | {}                                        | read:ann write:ann    | 1200
            github    | read   | 403 | QUOTA 5000 9 900  | {"message":"a Secondary rate limit"}      | read                  | 60
            github    | reply  | 403 | Retry-After: 90   | {"message":"a secondary rate limit"}      | read:ann write:ann    | 90
            discourse | thread | 429 | X: y              | {"extras":{"wait_seconds":7000}}          | thread:ann            | 7000
            discourse | reply  | 429 | Retry-After: 40   | Slow down                                 | read write            | 40
            gitea     | reply  | 429 | Retry-After: 40   | {}                                        | write                 | 40
            """)
    void anAnswerHoldsTheLimitsAndTheAccountThatItMayConcern(
            String profile, String kind, int status, String header, String body, String held, int seconds) {
        SteppedWorker worker = start(profile);
        send(worker, kind, "ann", status, header, body);

        List<PoolStatus.ActiveHold> holds = worker.runtime.services().status().holds();
        assertThat(holds.stream().map(NarrowHoldsTest::scope)).containsExactlyInAnyOrder(held.split(" ", -1));
        assertThat(holds)
                .allSatisfy(hold -> assertThat(hold.until().toEpochMilli() - pool.clock.nowMs())
                        .isBetween((seconds - 14) * 1000L, seconds * 1200L + 1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gitea     | {"message":"the issue is locked","url":"/api/swagger"}
            github    | {"message":"Resource not accessible by integration"}
            discourse | {"errors":["You are not permitted"],"error_type":"invalid_access"}
            """)
    void aBoardsOwn403RefusesOnlyThatRequest(String profile, String body) {
        SteppedWorker worker = start(profile);
        assertThat(send(worker, "reply", "ann", 403, "X: y", body).callsForBackoff())
                .isFalse();
        assertThat(worker.summary()).containsEntry("holds", "none");
    }

    @Test
    void aNarrowHoldBindsOnlyItsScopeUntilAnOperatorDeletesIt() {
        SteppedWorker worker = start("moltbook");
        send(worker, "thread", "ann", 429, "X: y", "{\"retry_after_minutes\":120}");
        pool.clock.advance(Duration.ofMinutes(31));

        assertThat(worker.summary().get("holds")).startsWith("thread backoff of ann until");
        assertThat(denial(worker, "thread", "ann").reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(List.of(ask(worker, "thread", "bob"), ask(worker, "reply", "ann"), ask(worker, "read", "ann")))
                .allMatch(Grant.Granted.class::isInstance);

        pool.redis().del(pool.key(Key.HOLD) + "thread:ann");
        assertThat(worker.summary()).containsEntry("holds", "none");
        assertThat(ask(worker, "thread", "ann")).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void afterANarrowHoldOneTrialGoesAloneAndItsSuccessEndsTheBackoff() {
        SteppedWorker worker = start("moltbook");
        send(worker, "read", "ann", 429, "Retry-After: 50", "{}");
        pool.clock.advance(Duration.ofMinutes(1));

        Permit trial = ((Grant.Granted) ask(worker, "read", "ann")).permit();
        assertThat(trial.isTrial()).isTrue();
        assertThat(denial(worker, "read", "ann").reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(ask(worker, "read", "bob")).isInstanceOf(Grant.Granted.class);
        send(worker, trial, 200, "X: y", "{}");
        assertThat(pool.redis().exists(pool.key(Key.HOLD) + "read:ann")).isZero();
    }

    @Test
    void aRefusalWhoseBodyNeverComesStillHolds() {
        SteppedWorker worker = start("moltbook");
        board.answer(RawServer.head(429, "Content-Length: 100"));
        Permit permit = ((Grant.Granted) ask(worker, "read", "ann")).permit();
        assertThat(worker.runtime.gateway().prepare(BoardRequest.poll("/")).send(permit))
                .containsInstanceOf(Outcome.Lost.class);
        assertThat(denial(worker, "read", "ann").reason()).isEqualTo(Grant.Reason.BACKOFF);
    }

    @Test
    void aPolicyThatRestatesACooldownDoesNotBindOtherWrites() {
        SteppedWorker worker = start("moltbook");
        send(worker, "thread", "ann", 201, "RateLimit-Policy: 1;w=1800", "{}");
        assertThat(ask(worker, "reply", "bob")).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void afterDataLossTheDiskRestoresNarrowHoldsAndTheCountsOfLongWindows() {
        SteppedWorker before = start("moltbook");
        send(before, "thread", "bob", 429, "X: y", "{\"retry_after_minutes\":120}");
        send(before, "thread", "ann", 201, "X: y", "{}");
        pool.loseData();

        SteppedWorker after = start("moltbook");
        assertThat(denial(after, "thread", "cat").reason()).isEqualTo(Grant.Reason.QUARANTINE);
        pool.clock.advance(Duration.ofSeconds(151));
        assertThat(denial(after, "thread", "ann").estimate()).isBetween(Duration.ofMinutes(26), Duration.ofMinutes(30));
        assertThat(denial(after, "thread", "bob").estimate()).isGreaterThan(Duration.ofMinutes(110));
        assertThat(List.of(ask(after, "thread", "cat"), ask(after, "reply", "ann")))
                .allMatch(Grant.Granted.class::isInstance);
    }

    @Test
    void aLongWindowThatNoWorkerRemembersSilencesOnlyItsKindUntilOneReturns() {
        start("moltbook");
        pool.loseData();
        SteppedWorker newcomer = start("moltbook", "--cold-start=wait", "--state-dir=" + pool.stateDirectory("new"));
        pool.clock.advance(Duration.ofSeconds(151));
        newcomer.beat();

        assertThat(List.of(ask(newcomer, "read", "ann"), ask(newcomer, "verify", "ann")))
                .allMatch(Grant.Granted.class::isInstance);
        assertThat(denial(newcomer, "thread", "ann").estimate())
                .isBetween(Duration.ofMinutes(28), Duration.ofMinutes(30));
        assertThat(denial(newcomer, "reply", "ann").estimate()).isBetween(Duration.ofHours(23), Duration.ofHours(24));
        assertThat(newcomer.summary().get("holds")).contains("thread quarantine until", "reply quarantine until");

        start("moltbook");
        assertThat(ask(newcomer, "reply", "ann")).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aPageThatARuleCallsAWaitHoldsThePoolAndIsNotTakenForTheBoard() throws IOException {
        Path profile = Files.writeString(pool.directory().resolve("own.yaml"), """
                profile: 1
                limits: [{for: [read], max: 60, per: 1m}]
                answers: [{at: /throttled, then: wait, at_least: 2h}]
                collections:
                  threads: {get: /threads, records: /items, id: /id}
                """);
        board.answer(RawServer.response(200, "{\"throttled\":true,\"retryAfter\":5,\"items\":[]}".getBytes(UTF_8)));
        SteppedWorker worker = start(profile.toString()).lead();
        worker.pollUntil(() -> !pool.hash(Key.BACKOFF_GET).isEmpty());

        assertThat(denial(worker, "read", "").estimate()).isGreaterThan(Duration.ofMinutes(119));
        assertThat(worker.summary().get("changes")).startsWith("no baseline yet");
    }

    private SteppedWorker start(String profile, String... more) {
        List<String> flags = new ArrayList<>(List.of(
                "--board=" + board.url(),
                "--profile=" + profile,
                "--get-limit=0",
                "--post-limit=0",
                "--state-dir=" + pool.stateDirectory("kept")));
        flags.addAll(VARS.getOrDefault(profile, List.of()));
        flags.addAll(List.of(more));
        return pool.stepped(flags.toArray(String[]::new));
    }

    private static Grant ask(SteppedWorker worker, String kind, String account) {
        Method method = kind.equals("read") ? GET : POST;
        PermitRequest request =
                worker.runtime.gateway().budget().request(method, Duration.ZERO, account, method == GET ? "" : kind);
        return request.answeredBy(worker.redis.run(ACQUIRE, request.toArgs()));
    }

    private static Grant.Denied denial(SteppedWorker worker, String kind, String account) {
        return (Grant.Denied) ask(worker, kind, account);
    }

    private Outcome.Answered send(
            SteppedWorker worker, String kind, String account, int status, String header, String body) {
        return send(worker, ((Grant.Granted) ask(worker, kind, account)).permit(), status, header, body);
    }

    /** The header {@code QUOTA LIMIT REMAINING RESET} stands for the three of the X-RateLimit family. */
    private Outcome.Answered send(SteppedWorker worker, Permit permit, int status, String header, String body) {
        String[] quota = header.split(" ", -1);
        Stream<String> headers = quota[0].equals("QUOTA")
                ? Stream.of(
                        "X-RateLimit-Limit: " + quota[1],
                        "X-RateLimit-Remaining: " + quota[2],
                        "X-RateLimit-Reset: " + quota[3])
                : Stream.of(header);
        board.answer(RawServer.response(status, body.getBytes(UTF_8), headers.toArray(String[]::new)));
        BoardRequest request =
                new BoardRequest("test", "/", Map.of(), permit.method() == GET ? null : "{}", Duration.ZERO);
        return (Outcome.Answered)
                worker.runtime.gateway().prepare(request).send(permit).orElseThrow();
    }

    private static String scope(PoolStatus.ActiveHold hold) {
        return new Scope(hold.write() == null ? Scope.of(hold.methods().get(0)).kind() : hold.write(), hold.account())
                .name();
    }
}
