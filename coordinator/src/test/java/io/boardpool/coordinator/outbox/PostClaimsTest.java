package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.SENDING;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.common.PostState.UNKNOWN;
import static io.boardpool.common.PostState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.outbox.PostsInDoubt.Doubt;
import io.boardpool.coordinator.outbox.PostsInDoubt.Evidence;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostClaimsTest {
    @AutoClose
    private final TestOutbox box = new TestOutbox();

    @Test
    void agentsTakeTurnsAndEachKeepsItsOrder() {
        List<String> ann = List.of(box.post("ann"), box.post("ann"), box.post("ann"));
        List<String> bob = List.of(box.post("bob"), box.post("bob"));
        String cat = box.post("cat");
        box.nextMillisecond();
        assertThat(box.outbox.findWithPlace(ann.get(0)).orElseThrow().ahead()).isLessThanOrEqualTo(2);
        assertThat(box.outbox.findWithPlace(cat).orElseThrow().ahead()).isEqualTo(2);
        assertThat(box.outbox.findWithPlace(ann.get(2)).orElseThrow().ahead()).isEqualTo(5);

        for (String next : List.of(ann.get(0), bob.get(0), cat, ann.get(1), bob.get(1), ann.get(2))) {
            assertThat(box.attempt(AttemptResult.Kind.SENT)).isEqualTo(next);
            box.nextMillisecond();
        }
        assertThat(box.isIdle()).isTrue();
    }

    @Test
    void thePlaceOfAnInboxEntryCountsTheOthersThere() {
        box.post("ann");
        box.outbox.submit(Post.thread("bob", "First", "Not admitted yet"));
        String last = box.outbox.submit(Post.thread("bob", "Second", "Not admitted either"));
        assertThat(box.outbox.findWithPlace(last).orElseThrow().ahead()).isEqualTo(2);
    }

    @Test
    void aPostOnTheWireInDoubtOrBackingOffHoldsUpOnlyItsOwnAgent() {
        box.post("ann");
        box.claim();
        box.post("bob");
        box.attempt(AttemptResult.Kind.DOUBT);
        box.post("cat");
        box.dispatch.record(
                box.claim(),
                new AttemptResult(AttemptResult.Kind.AGAIN, 429, "", "HTTP 429", false),
                true,
                new RawResponse("", ""));
        Stream.of("ann", "bob", "cat").forEach(box::post);

        String other = box.post("dan");
        assertThat(box.attempt(AttemptResult.Kind.SENT)).isEqualTo(other);
        assertThat(box.isIdle()).isTrue();
    }

    @Test
    void aPostThatAnEdgeTurnsAwayWaitsBeyondTheHold() {
        String id = box.post("ann");
        SendAttempt attempt = box.claim();
        long untilMs = attempt.permit().grantedMs() + TestOutbox.DAY.toMillis() / 2;
        box.pool.set(Key.BACKOFF_POST, Map.of("until_ms", "" + untilMs));
        box.dispatch.record(
                attempt,
                new AttemptResult(AttemptResult.Kind.TURNED_AWAY, 403, "", "HTTP 403", false),
                true,
                new RawResponse("", ""));

        assertThat(box.outbox.find(id).orElseThrow().attempts()).isZero();
        assertThat(box.pool.commands().zscore(box.pool.key(Key.TURNS), "ann")).isGreaterThan((double) untilMs);
    }

    @Test
    void onlyAPostThatWasSentBindsThePoolToItsBoard() {
        box.post("ann");
        SendAttempt attempt = box.claim();
        box.node.finish(attempt.permit(), 200);
        box.report(attempt, AttemptResult.Kind.DOUBT);
        assertThat(box.pool.hash(Key.META)).doesNotContainKey("answered");

        box.post("bob");
        box.attempt(AttemptResult.Kind.SENT);
        assertThat(box.pool.hash(Key.META)).containsKey("answered");
    }

    @Test
    void aListingCutsResponsesShortAndLeavesNoPostOut() {
        String response = "x".repeat(8000);
        for (int n = 0; n < 100; n++) {
            box.post("ann");
            box.dispatch.record(
                    box.claim(),
                    new AttemptResult(AttemptResult.Kind.FAILED, 422, response, "HTTP 422", false),
                    true,
                    new RawResponse("", ""));
        }
        List<String> listed = box.outbox.open("", 100).posts().stream()
                .map(post -> post.result().response())
                .toList();

        assertThat(listed).hasSize(100).startsWith(response);
        assertThat(String.join("", listed)).hasSizeLessThan(300_000);
    }

    @Test
    void aBacklogUsesEveryPermitAndWaitingForOneIsNotAnAttempt() {
        try (TestOutbox tight = new TestOutbox(3)) {
            List<String> ids = Stream.generate(() -> tight.post("ann")).limit(4).toList();
            for (int i = 0; i < 3; i++) {
                tight.attempt(AttemptResult.Kind.SENT);
            }
            for (int i = 0; i <= TestOutbox.MAX_ATTEMPTS; i++) {
                assertThat(tight.dispatch.tryClaim(false).denial().reason()).isEqualTo(Grant.Reason.BUDGET);
            }
            assertThat(tight.state(ids.get(3))).isEqualTo(WAITING);
            assertThat(tight.find(ids.get(3)).attempts()).isZero();
        }
    }

    @Test
    void anIdleFullOrPausedClaimTakesNoPermitAndStillTellsOfTheInbox() {
        assertThat(box.dispatch.tryClaim(false)).isEqualTo(new PostClaims.Claim(null, null, false));
        box.post("ann");
        box.submit("bob");
        assertThat(box.dispatch.tryClaim(true)).isEqualTo(new PostClaims.Claim(null, null, true));
        box.pool.commands().set(box.pool.key(Key.PAUSED), "testing");
        PostClaims.Claim paused = box.dispatch.tryClaim(false);
        assertThat(paused.denial().reason()).isEqualTo(Grant.Reason.PAUSED);
        assertThat(paused.inboxHasEntries()).isTrue();
        assertThat(box.pool.commands().zcard(box.pool.key(Key.BUDGET_POST))).isZero();
    }

    @Test
    void aRepeatedClaimOrSubmissionFindsTheSamePost() {
        String first = box.post("ann");
        box.post("bob");
        ScriptArgs claim =
                box.node.budget.request(Method.POST, Duration.ZERO).toArgs().with("worker", "worker");
        ScriptArgs submit = new ScriptArgs().with("nonce", "nonce").add("path", "/thread");
        for (int i = 0; i < 2; i++) {
            assertThat(box.node
                            .redis
                            .run(Script.load("outbox/claim"), claim)
                            .rows()
                            .get(0)
                            .all())
                    .containsEntry("id", first)
                    .containsEntry("attempts", "1");
            assertThat(box.node.redis.run(Script.load("outbox/submit"), submit).verdict())
                    .isEqualTo("submitted");
        }
        assertThat(box.pool.commands().zcard(box.pool.key(Key.BUDGET_POST))).isOne();
        assertThat(box.inbox.peek()).hasSize(1);
    }

    @Test
    void aPostGivesUpAfterItsAttemptsAndLetsTheNextOneGo() {
        String id = box.post("ann");
        String next = box.post("ann");
        assertThat(box.attempt(AttemptResult.Kind.AGAIN)).isEqualTo(id);
        assertThat(box.attempt(AttemptResult.Kind.DOUBT)).isEqualTo(id);
        box.readBack(Finding.ABSENT);
        assertThat(box.results(id)).isEmpty();
        assertThat(box.attempt(AttemptResult.Kind.AGAIN)).isEqualTo(id);

        assertThat(box.results(id)).containsExactly("failed");
        assertThat(box.find(id).result().reason()).isEqualTo("gave up after 3 attempts; the last: HTTP 429");
        assertThat(box.attention()).containsExactly(id);
        assertThat(box.claim().id()).isEqualTo(next);
    }

    @Test
    void aWaitingPostExpiresWhereverItStandsAndOneInDoubtOnlyOnceItIsKnownAbsent() {
        String doubted = box.post("ann");
        String behind = box.post("ann");
        box.attempt(AttemptResult.Kind.DOUBT);
        box.passTtl(doubted);
        box.passTtl(behind);
        assertThat(box.results(behind)).containsExactly("expired");
        assertThat(box.state(doubted)).isEqualTo(DOUBT);

        box.readBack(Finding.ABSENT);
        assertThat(box.results(doubted)).containsExactly("expired");
    }

    @Test
    void aSilentWorkersPostNeedsAReadBegunAWindowAfterItsDeadline() {
        String id = box.post("ann");
        SendAttempt attempt = box.claim();
        box.passDeadline(attempt);
        assertThat(box.state(id)).isEqualTo(DOUBT);

        long deadlineAndWindow = attempt.permit().grantedMs() + 2 * TestBoard.LONG.toMillis();
        box.readBegunAt(deadlineAndWindow);
        assertThat(box.doubts.ready()).isEmpty();
        box.readBegunAt(deadlineAndWindow + 1);
        assertThat(box.doubts.ready()).extracting(Doubt::id).containsExactly(id);
    }

    @ParameterizedTest
    @CsvSource({"FOUND,SENT", "IN_EFFECT,SENT", "ABSENT,WAITING", "UNTELLABLE,UNKNOWN"})
    void aFindingSettlesADoubt(Finding finding, PostState state) {
        String id = box.post("ann");
        box.attempt(AttemptResult.Kind.DOUBT);
        box.readBack(finding);
        assertThat(box.state(id)).isEqualTo(state);
        assertThat(box.attention()).hasSize(state == UNKNOWN ? 1 : 0);
    }

    @Test
    void aFindingAboutAnEarlierDoubtSettlesNothing() {
        String id = box.post("ann");
        box.attempt(AttemptResult.Kind.DOUBT);
        box.readBegunAt(Long.MAX_VALUE / 2048);
        Doubt earlier = box.doubts.ready().get(0);
        box.doubts.resolve(earlier, Evidence.ABSENT);
        box.nextMillisecond();
        SendAttempt second = box.claim();

        box.doubts.resolve(earlier, Evidence.ABSENT);
        assertThat(box.state(id)).isEqualTo(SENDING);
        box.report(second, AttemptResult.Kind.DOUBT);
        box.doubts.resolve(earlier, Evidence.ABSENT);
        assertThat(box.state(id)).isEqualTo(DOUBT);
    }

    @Test
    void aLateReportOfSuccessCountsOnceEvenAfterThePostWasCalledUnknown() {
        String id = box.post("ann");
        SendAttempt frozen = box.claim();
        box.passDeadline(frozen);
        box.readBack(Finding.UNTELLABLE);

        assertThat(box.report(frozen, AttemptResult.Kind.SENT)).isTrue();
        assertThat(box.report(frozen, AttemptResult.Kind.SENT)).isFalse();
        assertThat(box.results(id)).containsExactly("unknown", "sent");
        assertThat(box.attention()).isEmpty();
    }

    @Test
    void aLateReportOfSuccessStopsTheNextAttempt() {
        box.post("ann");
        SendAttempt frozen = box.claim();
        box.passDeadline(frozen);
        box.readBack(Finding.ABSENT);
        assertThat(box.report(frozen, AttemptResult.Kind.SENT)).isTrue();
        assertThat(box.isIdle()).isTrue();
    }

    @Test
    void noReportCountsOnceThePostHasMovedOn() {
        String id = box.post("ann");
        SendAttempt first = box.claim();
        box.passDeadline(first);
        box.readBack(Finding.ABSENT);
        SendAttempt second = box.claim();
        assertThat(AttemptResult.Kind.values()).noneMatch(kind -> box.report(first, kind));
        assertThat(box.state(id)).isEqualTo(SENDING);

        box.passDeadline(second);
        box.readBack(Finding.FOUND);
        assertThat(AttemptResult.Kind.values()).noneMatch(kind -> box.report(second, kind));
        assertThat(box.results(id)).containsExactly("sent");
    }

    @ParameterizedTest
    @CsvSource({"WAITING", "SENDING", "DOUBT"})
    void aPostDeletedByHandDoesNotBlockThoseBehindIt(PostState state) {
        String deleted = box.post("ann");
        String behind = box.post("ann");
        if (state == SENDING) {
            box.claim();
        } else if (state == DOUBT) {
            box.attempt(AttemptResult.Kind.DOUBT);
        }
        box.pool.commands().del(box.pool.key(Key.POST) + deleted);
        box.readBack(Finding.UNTELLABLE);
        assertThat(box.claim().id()).isEqualTo(behind);
    }

    @Test
    void aNewEpochDoubtsEveryUnfinishedPostAndWhatWasInTheInbox() {
        box.post("ann");
        String sent = box.attempt(AttemptResult.Kind.SENT);
        box.post("ann");
        String sending = box.claim().id();
        String waiting = box.post("bob");
        String inInbox = box.submit("cat");
        box.beginEpoch();
        // Even one past its ttl, since "expired" would say that it is not on the board.
        box.admit(inInbox, TestOutbox.admission("cat", "text", Duration.ZERO, Map.of()));
        String later = box.post("dan");

        assertThat(Stream.of(sent, sending, waiting, inInbox, later).map(box::state))
                .containsExactly(SENT, DOUBT, DOUBT, DOUBT, WAITING);
        box.readBegunAt(Long.parseLong(box.pool.hash(Key.META).get("quarantined_until_ms")) - 1);
        assertThat(box.doubts.ready()).isEmpty();
        box.readBack(Finding.FOUND);
        assertThat(Stream.of(sending, waiting, inInbox).map(box::state)).containsOnly(SENT);
    }

    @Test
    void whatIsInEffectIsNotSentWhileAnEarlierPostCouldUndoIt() {
        box.post("ann");
        String second = box.post("ann");
        box.beginEpoch();
        box.readBegunAt(Long.MAX_VALUE / 2048);
        List<Doubt> doubts = box.doubts.ready();
        box.doubts.resolve(doubts.get(0), Evidence.ABSENT);
        box.doubts.resolve(doubts.get(1), new Evidence(Finding.IN_EFFECT, "{}"));
        assertThat(box.state(second)).isEqualTo(WAITING);
    }

    @Test
    void aWorkerOfAnotherEpochCanNeitherAdmitClaimNorSettle() {
        String id = box.submit("ann");
        box.node.redis.useEpoch("another");
        assertThat(List.<Runnable>of(
                        () -> box.admit(id, TestOutbox.admission("ann", "text", TestOutbox.DAY, Map.of())),
                        box::claim,
                        box.doubts::ready,
                        () -> box.doubts.resolve(
                                new Doubt(id, "ann", "/thread", "{}", 0, 0, false, ""), Evidence.ABSENT)))
                .allSatisfy(call -> assertThatThrownBy(call::run).isInstanceOf(RedisUnavailableException.class));
    }
}
