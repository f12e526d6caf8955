package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.CANCELLED;
import static io.boardpool.common.PostState.SENDING;
import static io.boardpool.common.PostState.SENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WaitingCallerTest {
    @AutoClose
    private final TestBoard pool = new TestBoard();

    private final OutboxSteps steps = new OutboxSteps(pool);

    @Test
    void theCallersSecretGoesOutAndTheAnswerCanBeTakenOnce() {
        String id = handOff(TestBoard.LONG);
        SendAttempt attempt = steps.claim();
        steps.report(attempt, Kind.SENT);

        assertThat(attempt.secret()).isEqualTo("the secret");
        assertThat(pool.commands().hkeys(pool.key(Key.HANDOFF) + id)).containsExactlyInAnyOrder("answer", "headers");
        assertThat(steps.keysWithoutTtl()).noneMatch(key -> key.contains("handoff"));
        assertThat(steps.outbox.takeAnswer(id)).contains(new RawResponse("", "{}"));
        assertThat(steps.outbox.takeAnswer(id)).isEmpty();
    }

    @Test
    void aPostIsWithdrawnInTimeThoughTheWorkerThatTookTheCallIsGone() {
        String id = handOff(TestBoard.LONG);
        pool.clock.advance(TestBoard.LONG);

        assertThat(steps.isIdle()).isTrue();
        assertThat(steps.state(id)).isEqualTo(CANCELLED);
    }

    @Test
    void aPostWithdrawnOnTheWireIsNotSentAgain() {
        String id = handOff(TestBoard.LONG);
        SendAttempt attempt = steps.claim();

        steps.outbox.withdraw(id);
        assertThat(steps.state(id)).isEqualTo(SENDING);
        steps.report(attempt, Kind.RETRY);

        assertThat(steps.state(id)).isEqualTo(CANCELLED);
    }

    @Test
    void aPostInDoubtIsThePoolsToDeliverWithTheCallersSecret() {
        String id = handOff(TestBoard.LONG);
        SendAttempt first = steps.claim();
        steps.outbox.withdraw(id);
        steps.report(first, Kind.DOUBT);
        steps.outbox.withdraw(id);
        assertThat(steps.outbox.takeAnswer(id)).isEmpty();

        steps.readBack(PostsInDoubt.Finding.ABSENT);
        SendAttempt second = steps.claim();
        steps.report(second, Kind.SENT);

        assertThat(second.secret()).isEqualTo("the secret");
        assertThat(steps.state(id)).isEqualTo(SENT);
        assertThat(pool.commands().exists(pool.key(Key.HANDOFF) + id)).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"INCONCLUSIVE", "ABSENT"})
    void aPostThatGaveUpAfterDoubtIsRetriedWithTheCallersSecret(PostsInDoubt.Finding finding) {
        String id = handOff(TestBoard.LONG);
        String handoff = pool.key(Key.HANDOFF) + id;
        while (steps.attention().isEmpty()) {
            steps.attempt(Kind.DOUBT);
            steps.readBack(finding);
        }
        assertThat(Duration.ofMillis(pool.commands().pttl(handoff))).isGreaterThan(Duration.ofDays(29));

        steps.outbox.retry(id);
        SendAttempt retried = steps.claim();
        steps.report(retried, Kind.FAILED);
        steps.outbox.cancel(id, "dismissed");

        assertThat(retried.secret()).isEqualTo("the secret");
        assertThat(pool.commands().exists(handoff)).isZero();
    }

    @Test
    void theSecretIsNotKeptWhenTheCallerItselfHeardOfTheFailure() {
        String id = handOff(TestBoard.LONG);
        steps.attempt(Kind.FAILED);

        assertThat(pool.commands().hkeys(pool.key(Key.HANDOFF) + id)).containsExactlyInAnyOrder("answer", "headers");
    }

    private String handOff(Duration within) {
        String id = steps.outbox.submit(Post.thread("ann", "Title", "text"), new WaitingCaller("the secret", within));
        return steps.admit(id, OutboxSteps.admission("ann", "text", OutboxSteps.DAY, Map.of()));
    }
}
