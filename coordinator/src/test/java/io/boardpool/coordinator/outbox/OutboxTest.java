package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.Outbox.Effect;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboxTest {
    @AutoClose
    private final TestBoard pool = new TestBoard();

    private final OutboxSteps steps = new OutboxSteps(pool);

    @Test
    void theOpenPostsAreThoseKeptUnfinishedOrInTheInboxOldestFirst() {
        steps.post("ann");
        steps.attempt(Kind.SENT);
        steps.post("ann");
        List<String> open = new ArrayList<>(List.of(steps.attempt(Kind.FAILED), steps.post("bob")));
        IntStream.range(0, 110).forEach(i -> open.add(steps.submit("cat")));
        assertThat(steps.open("")).extracting(post -> post.result().id()).isEqualTo(open);
        assertThat(steps.find(open.get(2)).result().agent()).isEqualTo("cat");
    }

    @Test
    void aRetryGoesLastWithFreshAttemptsAndAFreshTtl() {
        String failed = steps.post("ann");
        steps.attempt(Kind.FAILED);
        steps.pass(OutboxSteps.DAY);
        String next = steps.post("ann");
        assertThat(steps.outbox.retry(failed)).isEqualTo(Effect.DONE);
        assertThat(steps.outbox.retry(failed)).isEqualTo(Effect.UNCHANGED);
        assertThat(steps.attention()).isEmpty();

        assertThat(steps.attempt(Kind.SENT)).isEqualTo(next);
        assertThat(steps.attempt(Kind.SENT)).isEqualTo(failed);
        assertThat(steps.find(failed).attempts()).isOne();
        assertThat(steps.results(failed)).containsExactly("failed", "sent");
    }

    @Test
    void aRetryIsADuplicateIfAnotherPostHasTakenItsPlace() {
        String failed = steps.post("ann", "text", Map.of(Mark.ONCE, "once"));
        steps.attempt(Kind.FAILED);
        String sibling = steps.post("bob", "text", Map.of(Mark.ONCE, "once"));
        assertThat(steps.outbox.retry(failed)).isEqualTo(Effect.DONE);
        assertThat(steps.find(failed).result().duplicateOf()).isEqualTo(sibling);
    }

    @Test
    void cancellingEndsAKeptAWaitingAndAnInboxPostOnce() {
        steps.post("ann");
        for (String id : List.of(steps.attempt(Kind.FAILED), steps.post("ann"), steps.submit("ann"))) {
            assertThat(steps.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.DONE);
            assertThat(steps.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.UNCHANGED);
            assertThat(steps.results(id)).endsWith("cancelled").containsOnlyOnce("cancelled");
        }
        assertThat(steps.open("")).isEmpty();
        assertThat(steps.isIdle()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"FOUND,sent", "ABSENT,cancelled"})
    void aPostThatMayBeOnTheBoardIsCancelledOnlyIfItIsNot(Finding finding, String result) {
        String id = steps.post("ann");
        SendAttempt attempt = steps.claim();
        assertThat(steps.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.DEFERRED);
        steps.report(attempt, Kind.DOUBT);
        assertThat(steps.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.DEFERRED);
        steps.readBack(finding);
        assertThat(steps.results(id)).containsExactly(result);
    }

    @Test
    void anInboxEntryFromBeforeANewEpochIsCancelledWithAWarning() {
        String before = steps.submit("ann");
        steps.beginEpoch();
        String after = steps.submit("ann");
        List.of(before, after).forEach(id -> steps.outbox.cancel(id, "withdrawn"));
        assertThat(steps.find(before).result().reason()).endsWith("may have been sent already");
        assertThat(steps.find(after).result().reason()).isEqualTo("withdrawn");
    }

    @Test
    void anIdThatNamesNoPostIsMissing() {
        for (String id : List.of("1-0", "", "-", "*", "99999999999999999999-0")) {
            assertThat(steps.outbox.find(id)).isEmpty();
            assertThat(steps.outbox.retry(id)).isEqualTo(Effect.MISSING);
            assertThat(steps.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.MISSING);
        }
    }

    @Test
    void failedAndUnknownPostsDoNotAgeOut() {
        steps.post("ann");
        String failed = steps.attempt(Kind.FAILED);
        steps.post("ann");
        String unknown = steps.attempt(Kind.DOUBT);
        steps.readBack(Finding.INCONCLUSIVE);
        assertThat(steps.keysWithoutTtl()).contains(pool.key(Key.POST) + failed, pool.key(Key.POST) + unknown);
    }

    @Test
    void resultsOlderThanAWeekGoWhenTheNextOneComes() {
        steps.post("ann");
        steps.attempt(Kind.SENT);
        pool.clock.advance(Duration.ofDays(8));
        String id = steps.post("ann");
        steps.attempt(Kind.SENT);
        assertThat(pool.entries(Key.RESULTS))
                .extracting(entry -> entry.get("id"))
                .containsExactly(id);
    }
}
