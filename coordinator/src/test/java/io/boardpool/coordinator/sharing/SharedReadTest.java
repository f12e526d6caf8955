package io.boardpool.coordinator.sharing;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.coordinator.TestBoard.LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.sharing.SharedRead.Role;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SharedReadTest {
    private static final Role OWNER = new Role.Owner();
    private static final byte[] BODY = randomBytes(200_000);

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node node = board.worker("worker");
    private final Permit permit = node.permit(GET);
    private final SharedRead first = caller();
    private final SharedRead second = caller();

    @Test
    void theFirstCallerAsksAndTheOthersGetItsAnswer() {
        assertThat(first.join()).isEqualTo(OWNER);
        assertThat(second.join()).isEqualTo(new Role.Follower(false));
        assertThat(first.join()).isEqualTo(OWNER);

        first.markSent(permit);
        assertThat(second.join()).isEqualTo(new Role.Follower(true));

        first.complete(permit, "the head", BODY, null);
        assertAnswered(second);
        assertThat(caller().join()).as("one who came too late").isEqualTo(OWNER);
    }

    @Test
    void readsThatDifferAreNotShared() {
        first.join();

        assertThat(new SharedRead(node.redis, "/search", "text/html").join()).isEqualTo(OWNER);
    }

    @Test
    void aCachedAnswerServesNewcomersUntilSomeonePosts() {
        markSent();
        first.complete(permit, "the head", BODY, LONG);
        first.complete(permit, "the head", BODY, LONG);
        assertAnswered(second);

        post();
        assertThat(caller().join()).isEqualTo(OWNER);
    }

    @Test
    void aNewcomerDoesNotFollowARequestFromBeforeAPost() {
        markSent();
        post();

        assertThat(second.join()).isEqualTo(OWNER);
        first.complete(permit, "the head", BODY, LONG);
        assertThat(caller().join()).isEqualTo(new Role.Follower(false));
    }

    @Test
    void aFollowerFromBeforeAPostStaysWithItsRequest() {
        markSent();
        second.join();
        post();

        assertThat(second.join()).isEqualTo(new Role.Follower(true));
        assertThat(caller().join()).isEqualTo(OWNER);
        assertThat(second.join()).isEqualTo(new Role.Follower(true));
        first.complete(permit, "the head", BODY, null);
        assertAnswered(second);
    }

    @Test
    void aFollowerTakesOverFromAnOwnerThatGivesUp() {
        markSent();
        second.join();

        first.abandon();

        assertThat(second.join()).isEqualTo(OWNER);
    }

    @Test
    void aFollowerThatGivesUpDisturbsNobody() {
        markSent();
        second.join();

        second.abandon();

        assertThat(caller().join()).isEqualTo(new Role.Follower(true));
    }

    @Test
    void anAnswerThatNobodyCanUseIsNotStored() {
        markSent();
        first.complete(permit, "the head", BODY, null);

        assertThat(board.commands().keys(board.key(Key.SHARED) + "*")).isEmpty();
    }

    @Test
    void theSharedBodiesTogetherStayWithinTheirBound() {
        SharedRead large = new SharedRead(node.redis, "/large");
        large.join();
        large.complete(permit, "the head", new byte[SharedRead.MAX_TOTAL_BYTES - BODY.length + 1], LONG);
        markSent();
        second.join();

        first.complete(permit, "the head", BODY, LONG);

        assertThat(second.join()).isEqualTo(OWNER);
        assertThat(new SharedRead(node.redis, "/large").join()).isInstanceOf(Role.Answered.class);
    }

    @Test
    void aBodyCountsOnceAndOnlyUntilItIsAbandonedOrExpires() {
        byte[] half = new byte[SharedRead.MAX_TOTAL_BYTES / 2];
        SharedRead repeated = new SharedRead(node.redis, "/repeated");
        repeated.complete(permit, "the head", half, LONG);
        repeated.complete(permit, "the head", half, LONG);

        assertThat(isShared("/second", half)).isTrue();
        assertThat(isShared("/third", BODY)).isFalse();
        repeated.abandon();
        assertThat(isShared("/third", half)).isTrue();
        board.clock.advance(LONG.plusSeconds(4));
        assertThat(isShared("/fourth", half)).isTrue();
    }

    @Test
    void theCountOfSharedBytesDoesNotGrowWithTheNumberOfBodies() {
        for (int n = 0; n < 200; n++) {
            assertThat(isShared("/" + n, new byte[n])).isTrue();
        }

        assertThat(board.commands().hlen(board.key(Key.SHARED) + "sizes")).isBetween(1L, 100L);
    }

    @Test
    void aBodyThatHasExpiredIsNotHandedOverInPart() {
        markSent();
        first.complete(permit, "the head", BODY, LONG);
        Role.Answered answer = (Role.Answered) second.join();
        board.commands().keys(board.key(Key.SHARED) + "*").forEach(board.commands()::del);

        assertThat(second.body(answer)).isEmpty();
    }

    @Test
    void afterAnAnswerThatIsNotForSharingNobodyWaitsForAnother() {
        markSent();
        second.join();

        first.stopSharing(LONG);

        assertThat(List.of(second.join(), caller().join())).containsOnly(new Role.Alone());
        assertAllExpire();
    }

    @Test
    void everyKeyExpiresSoThatADeadOwnerIsReplaced() {
        first.join();
        assertAllExpire();
        first.markSent(permit);
        assertAllExpire();
        first.complete(permit, "the head", BODY, LONG);
        assertAllExpire();
    }

    private SharedRead caller() {
        return new SharedRead(node.redis, "/search", "");
    }

    private boolean isShared(String target, byte[] body) {
        new SharedRead(node.redis, target).complete(permit, "the head", body, LONG);
        SharedRead later = new SharedRead(node.redis, target);
        return later.join() instanceof Role.Answered answer
                && later.body(answer).orElseThrow().length == body.length;
    }

    private void markSent() {
        first.join();
        first.markSent(permit);
    }

    private void post() {
        board.clock.advance(Duration.ofMillis(1));
        board.set(Key.POLL, Map.of("posted_ms", Long.toString(board.nowMs())));
    }

    private static void assertAnswered(SharedRead read) {
        assertThat(read.join()).isInstanceOfSatisfying(Role.Answered.class, shared -> {
            assertThat(shared.head()).isEqualTo("the head");
            assertThat(read.body(shared)).contains(BODY);
        });
    }

    private static byte[] randomBytes(int size) {
        byte[] bytes = new byte[size];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    private void assertAllExpire() {
        List<String> keys = board.commands().keys(board.key(Key.SHARED) + "*");
        assertThat(keys)
                .isNotEmpty()
                .allSatisfy(key -> assertThat(board.commands().pttl(key)).isPositive());
    }
}
