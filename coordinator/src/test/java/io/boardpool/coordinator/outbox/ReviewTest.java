package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.PostState;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.Outbox.Effect;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReviewTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    private final OutboxSteps steps = new OutboxSteps(board);

    {
        board.fleet = TestRules.fleet("ann", "review");
    }

    @Test
    void aPostSpendsNothingAndHoldsUpNothingUntilItIsApproved() {
        String first = steps.post("ann", "first", Map.of());
        String second = steps.post("ann", "second", Map.of());

        assertThat(steps.tryClaim()).isEmpty();
        assertThat(steps.find(first).toJson().path("review").asString()).isEqualTo("pending");
        assertThat(steps.open("ann")).extracting(StoredPost::awaitsReview).containsExactly(true, true);
        // No release claims a post that is in no queue.
        assertThat(board.commands().exists(board.key(Key.QUEUE) + "ann", board.key(Key.BUDGET_POST)))
                .isZero();

        String shown = steps.outbox.findWhole(second).orElseThrow().body();
        assertThat(steps.outbox.approve(second)).isEqualTo(Effect.DONE);
        assertThat(steps.outbox.approve(second)).isEqualTo(Effect.UNCHANGED);
        assertThat(steps.claim().post().body()).isEqualTo(shown).contains("second");
        assertThat(board.commands().zrange(board.key(Key.REVIEW), 0, -1)).containsExactly(first);
    }

    @Test
    void aPostTakesItsOnceOnlyWhenItIsApproved() {
        String late = steps.post("ann", "late", Map.of(CheckedPost.Mark.ONCE, "first question"));
        String early = steps.post("ann", "early", Map.of(CheckedPost.Mark.ONCE, "second question"));
        String trusted = steps.post("bob", "trusted", Map.of(CheckedPost.Mark.ONCE, "first question"));
        assertThat(steps.attempt(Kind.SENT)).isEqualTo(trusted);

        Stream.of(late, early).forEach(steps.outbox::approve);

        assertThat(steps.find(late).result().duplicateOf()).isEqualTo(trusted);
        String after = steps.post("bob", "after", Map.of(CheckedPost.Mark.ONCE, "second question"));
        assertThat(steps.find(after).result().duplicateOf()).isEqualTo(early);
        assertThat(steps.attempt(Kind.SENT)).isEqualTo(early);
        assertThat(steps.isIdle()).isTrue();
    }

    @Test
    void aCancelledOrExpiredPostCannotBeApproved() {
        String cancelled = steps.post("ann");
        String expired = steps.post("ann");
        steps.outbox.cancel(cancelled, "no");
        steps.pass(OutboxSteps.DAY);

        assertThat(Stream.of(cancelled, expired).map(steps::state))
                .containsExactly(PostState.CANCELLED, PostState.EXPIRED);
        assertThat(Stream.of(cancelled, expired).map(steps.outbox::approve)).containsOnly(Effect.UNCHANGED);
        assertThat(steps.find(cancelled).review()).isEmpty();
        assertThat(board.commands().keys(board.key(Key.REVIEW) + "*")).isEmpty();
    }

    @Test
    void reviewThatIsSwitchedOnHoldsThePostsThatWaitAndSwitchingItOffApprovesNone() {
        String earlier = steps.post("bob");
        board.fleet = TestRules.fleet("bob", "review");
        assertThat(steps.tryClaim()).isEmpty();
        board.fleet = Fleet.NONE;
        assertThat(steps.tryClaim()).isEmpty();

        assertThat(steps.outbox.approve(earlier)).isEqualTo(Effect.DONE);
        assertThat(steps.attempt(Kind.SENT)).isEqualTo(earlier);
        assertThat(steps.isIdle()).isTrue();
    }

    @Test
    void anApprovalHoldsForEveryAttemptAndForARetry() {
        String id = steps.post("ann");
        steps.outbox.approve(id);
        steps.attempt(Kind.RETRY);
        steps.attempt(Kind.FAILED);
        steps.outbox.retry(id);

        assertThat(steps.attempt(Kind.SENT)).isEqualTo(id);
    }

    @Test
    void postsInReviewCountTowardsTheirAgentsBound() {
        steps.bounds = new Inbox.Bounds(2, 100, ReplyLimit.NONE);
        steps.post("ann");
        steps.post("ann");

        assertThat(steps.find(steps.post("ann")).cause()).isEqualTo("full");
    }

    @Test
    void afterADataLossAPostIsReadBackBeforeItIsSentAndStillNeedsItsApproval() {
        String approved = steps.post("ann");
        String pending = steps.post("ann");
        steps.beginEpoch();
        board.delete(Key.QUARANTINE);

        assertThat(steps.outbox.approve(approved)).isEqualTo(Effect.DONE);
        assertThat(steps.tryClaim()).isEmpty();
        steps.readBack(Finding.ABSENT);

        assertThat(steps.attempt(Kind.SENT)).isEqualTo(approved);
        assertThat(steps.tryClaim()).isEmpty();
        assertThat(steps.find(pending).awaitsReview()).isTrue();
    }

    @Test
    void retryingAPostThatADataLossMadeUnknownDoesNotApproveIt() {
        String id = steps.post("ann");
        steps.beginEpoch();
        board.delete(Key.QUARANTINE);
        steps.readBack(Finding.INCONCLUSIVE);

        assertThat(steps.outbox.retry(id)).isEqualTo(Effect.DONE);
        assertThat(steps.tryClaim()).isEmpty();
        assertThat(steps.find(id).awaitsReview()).isTrue();
    }

    @Test
    void ordersInTheInboxApproveAndCancelAndAreRecorded() {
        String approved = steps.post("ann");
        String cancelled = steps.post("ann");

        order("approve", approved);
        order("cancel", cancelled);

        assertThat(steps.attempt(Kind.SENT)).isEqualTo(approved);
        assertThat(steps.state(cancelled)).isEqualTo(PostState.CANCELLED);
        assertThat(board.entries(Key.AUDIT))
                .extracting(entry -> entry.get("action") + " " + entry.get("subject"))
                .containsExactly("approve " + approved, "cancel " + cancelled);
    }

    @ParameterizedTest
    @ValueSource(strings = {"approve", "cancel"})
    void anOrderThatCannotBeCarriedOutIsRejected(String order) {
        String sent = steps.post("bob");
        steps.attempt(Kind.SENT);

        for (String post : List.of(sent, "9-9", "no post")) {
            assertThat(steps.find(order(order, post)).result().reason()).startsWith(post + " was not " + order);
        }
        assertThat(board.entries(Key.AUDIT)).isEmpty();
    }

    private String order(String order, String post) {
        String id = board.commands().xadd(board.key(Key.INBOX), order, post);
        Inbox.Entry entry = steps.inbox.peek().get(0);
        assertThat(entry.isOrder() && steps.inbox.carryOut(entry)).isTrue();
        return id;
    }
}
