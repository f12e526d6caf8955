package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.Outbox.Effect;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import io.lettuce.core.XAddArgs;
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
    private final TestOutbox box = new TestOutbox();

    @Test
    void theOpenPostsAreThoseKeptUnfinishedOrInTheInboxOldestFirst() {
        box.post("ann");
        box.attempt(AttemptResult.Kind.SENT);
        box.post("ann");
        List<String> open = new ArrayList<>(List.of(box.attempt(AttemptResult.Kind.FAILED), box.post("bob")));
        IntStream.range(0, 110).forEach(i -> open.add(box.submit("cat")));
        assertThat(box.open("")).extracting(post -> post.result().id()).isEqualTo(open);
        assertThat(box.find(open.get(2)).result().agent()).isEqualTo("cat");
    }

    @Test
    void aRetryGoesLastWithFreshAttemptsAndAFreshTtl() {
        String failed = box.post("ann");
        String next = box.post("ann");
        box.attempt(AttemptResult.Kind.FAILED);
        box.passTtl(failed);
        assertThat(box.outbox.retry(failed)).isEqualTo(Effect.DONE);
        assertThat(box.outbox.retry(failed)).isEqualTo(Effect.UNCHANGED);
        assertThat(box.attention()).isEmpty();

        assertThat(box.attempt(AttemptResult.Kind.SENT)).isEqualTo(next);
        assertThat(box.attempt(AttemptResult.Kind.SENT)).isEqualTo(failed);
        assertThat(box.find(failed).attempts()).isOne();
        assertThat(box.results(failed)).containsExactly("failed", "sent");
    }

    @Test
    void aRetryIsADuplicateIfAnotherPostHasTakenItsPlace() {
        String failed = box.post("ann", "text", Map.of(Mark.ONCE, "once"));
        box.attempt(AttemptResult.Kind.FAILED);
        String sibling = box.post("bob", "text", Map.of(Mark.ONCE, "once"));
        assertThat(box.outbox.retry(failed)).isEqualTo(Effect.DONE);
        assertThat(box.find(failed).result().duplicateOf()).isEqualTo(sibling);
    }

    @Test
    void cancellingEndsAKeptAWaitingAndAnInboxPostOnce() {
        box.post("ann");
        for (String id : List.of(box.attempt(AttemptResult.Kind.FAILED), box.post("ann"), box.submit("ann"))) {
            assertThat(box.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.DONE);
            assertThat(box.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.UNCHANGED);
            assertThat(box.results(id)).endsWith("cancelled").containsOnlyOnce("cancelled");
        }
        assertThat(box.open("")).isEmpty();
        assertThat(box.isIdle()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"FOUND,sent", "ABSENT,cancelled"})
    void aPostThatMayBeOnTheBoardIsCancelledOnlyIfItIsNot(Finding finding, String result) {
        String id = box.post("ann");
        SendAttempt attempt = box.claim();
        assertThat(box.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.DEFERRED);
        box.report(attempt, AttemptResult.Kind.DOUBT);
        assertThat(box.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.DEFERRED);
        box.readBack(finding);
        assertThat(box.results(id)).containsExactly(result);
    }

    @Test
    void anInboxEntryFromBeforeANewEpochIsCancelledWithAWarning() {
        String before = box.submit("ann");
        box.beginEpoch();
        String after = box.submit("ann");
        List.of(before, after).forEach(id -> box.outbox.cancel(id, "withdrawn"));
        assertThat(box.find(before).result().reason()).endsWith("may have been sent already");
        assertThat(box.find(after).result().reason()).isEqualTo("withdrawn");
    }

    @Test
    void anIdThatNamesNoPostIsMissing() {
        for (String id : List.of("1-0", "", "-", "*", "99999999999999999999-0")) {
            assertThat(box.outbox.find(id)).isEmpty();
            assertThat(box.outbox.retry(id)).isEqualTo(Effect.MISSING);
            assertThat(box.outbox.cancel(id, "withdrawn")).isEqualTo(Effect.MISSING);
        }
    }

    @Test
    void failedAndUnknownPostsDoNotAgeOut() {
        box.post("ann");
        String failed = box.attempt(AttemptResult.Kind.FAILED);
        box.post("ann");
        String unknown = box.attempt(AttemptResult.Kind.DOUBT);
        box.readBack(Finding.UNTELLABLE);
        assertThat(box.keysWithoutTtl()).contains(box.pool.key(Key.POST) + failed, box.pool.key(Key.POST) + unknown);
    }

    @Test
    void resultsOlderThanAWeekGoWhenTheNextOneComes() {
        String old = (box.pool.nowMs() - Duration.ofDays(8).toMillis()) + "-0";
        box.pool.commands().xadd(box.pool.key(Key.RESULTS), new XAddArgs().id(old), Map.of("id", "old"));
        String id = box.post("ann");
        box.attempt(AttemptResult.Kind.SENT);
        assertThat(box.pool.entries(Key.RESULTS))
                .extracting(entry -> entry.get("id"))
                .containsExactly(id);
    }
}
