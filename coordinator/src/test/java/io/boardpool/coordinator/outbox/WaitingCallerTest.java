package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.CANCELLED;
import static io.boardpool.common.PostState.SENDING;
import static io.boardpool.common.PostState.SENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WaitingCallerTest {
    @AutoClose
    private final TestOutbox box = new TestOutbox();

    @Test
    void theCallersSecretGoesOutAndTheAnswerCanBeTakenOnce() {
        String id = handOff(TestBoard.LONG);
        SendAttempt attempt = box.claim();
        box.report(attempt, AttemptResult.Kind.SENT);

        assertThat(attempt.secret()).isEqualTo("the secret");
        assertThat(box.pool.commands().hkeys(box.pool.key(Key.HANDOFF) + id))
                .containsExactlyInAnyOrder("answer", "headers");
        assertThat(box.keysWithoutTtl()).noneMatch(key -> key.contains("handoff"));
        assertThat(box.outbox.takeAnswer(id)).contains(new RawResponse("", "{}"));
        assertThat(box.outbox.takeAnswer(id)).isEmpty();
    }

    @Test
    void aPostIsWithdrawnInTimeThoughTheWorkerThatTookTheCallIsGone() {
        box.pool.commands().set(box.pool.key(Key.PAUSED), "for a test");
        String id = handOff(Duration.ofMillis(100));
        long submittedMs = box.pool.nowMs();
        TestBoard.eventually().until(() -> box.pool.nowMs() > submittedMs + 100);
        box.pool.delete(Key.PAUSED);

        assertThat(box.isIdle()).isTrue();
        assertThat(box.state(id)).isEqualTo(CANCELLED);
    }

    @Test
    void aPostWithdrawnOnTheWireIsNotSentAgain() {
        String id = handOff(TestBoard.LONG);
        SendAttempt attempt = box.claim();

        box.outbox.withdraw(id);
        assertThat(box.state(id)).isEqualTo(SENDING);
        box.report(attempt, AttemptResult.Kind.AGAIN);

        assertThat(box.state(id)).isEqualTo(CANCELLED);
    }

    @Test
    void aPostInDoubtIsThePoolsToDeliverWithTheCallersSecret() {
        String id = handOff(TestBoard.LONG);
        SendAttempt first = box.claim();
        box.outbox.withdraw(id);
        box.report(first, AttemptResult.Kind.DOUBT);
        box.outbox.withdraw(id);
        assertThat(box.outbox.takeAnswer(id)).isEmpty();

        box.readBack(PostsInDoubt.Finding.ABSENT);
        SendAttempt second = box.claim();
        box.report(second, AttemptResult.Kind.SENT);

        assertThat(second.secret()).isEqualTo("the secret");
        assertThat(box.state(id)).isEqualTo(SENT);
        assertThat(box.pool.commands().exists(box.pool.key(Key.HANDOFF) + id)).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"UNTELLABLE", "ABSENT"})
    void aPostThatGaveUpAfterDoubtIsRetriedWithTheCallersSecret(PostsInDoubt.Finding finding) {
        String id = handOff(TestBoard.LONG);
        String handoff = box.pool.key(Key.HANDOFF) + id;
        while (box.attention().isEmpty()) {
            box.attempt(AttemptResult.Kind.DOUBT);
            box.readBack(finding);
        }
        assertThat(Duration.ofMillis(box.pool.commands().pttl(handoff))).isGreaterThan(Duration.ofDays(29));

        box.outbox.retry(id);
        SendAttempt retried = box.claim();
        box.report(retried, AttemptResult.Kind.FAILED);
        box.outbox.cancel(id, "dismissed");

        assertThat(retried.secret()).isEqualTo("the secret");
        assertThat(box.pool.commands().exists(handoff)).isZero();
    }

    @Test
    void theSecretIsNotKeptWhenTheCallerItselfHeardOfTheFailure() {
        String id = handOff(TestBoard.LONG);
        box.attempt(AttemptResult.Kind.FAILED);

        assertThat(box.pool.commands().hkeys(box.pool.key(Key.HANDOFF) + id))
                .containsExactlyInAnyOrder("answer", "headers");
    }

    private String handOff(Duration within) {
        String id = box.outbox.submit(Post.thread("ann", "Title", "text"), new WaitingCaller("the secret", within));
        return box.admit(id, TestOutbox.admission("ann", "text", TestOutbox.DAY, Map.of()));
    }
}
