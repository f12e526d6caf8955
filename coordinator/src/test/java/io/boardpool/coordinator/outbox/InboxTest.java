package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.CANCELLED;
import static io.boardpool.common.PostState.DUPLICATE;
import static io.boardpool.common.PostState.EXPIRED;
import static io.boardpool.common.PostState.FAILED;
import static io.boardpool.common.PostState.REJECTED;
import static io.boardpool.common.PostState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class InboxTest {
    @AutoClose
    private final TestBoard pool = new TestBoard();

    private final OutboxSteps steps = new OutboxSteps(pool);

    @Test
    void onlyTheFirstEntryIsAdmittedAndOnlyOnce() {
        CheckedPost post = OutboxSteps.admission("ann", "text", OutboxSteps.DAY, Map.of());
        String first = steps.submit("ann");
        String second = steps.submit("ann");
        assertThat(steps.inbox.admit(second, post, steps.bounds)).isFalse();
        assertThat(steps.inbox.admit(first, post, steps.bounds)).isTrue();
        assertThat(steps.inbox.admit(first, post, steps.bounds)).isFalse();
        assertThat(steps.inbox.peek()).extracting(Inbox.Entry::id).containsExactly(second);
    }

    @Test
    void anOversizedValueIsCutAndABodyThatIsNotUtf8IsMarked() {
        steps.outbox.submit(Post.to("/thread", "x".repeat(Inbox.LARGEST_BODY)));
        steps.outbox.submit(Post.to("/thread", "x".repeat(Inbox.LARGEST_BODY + 1)));
        pool.commands()
                .eval(
                        "return redis.call('XADD', KEYS[1], '*', 'body', 'caf\\233')",
                        ScriptOutputType.VALUE,
                        pool.key(Key.INBOX));
        List<Inbox.Entry> entries = steps.inbox.peek();
        assertThat(entries).extracting(Inbox.Entry::oversized).containsExactly("", "body", "");
        assertThat(entries).extracting(Inbox.Entry::isUtf8).containsExactly(true, true, false);
        assertThat(entries.get(1).fields().get("body")).hasSize(1024);
    }

    @ParameterizedTest
    @EnumSource(Mark.class)
    void aMarkMakesDuplicatesWhileItsPostWaitsAndAfterItIsSent(Mark mark) {
        String first = steps.post("ann", "text", Map.of(mark, "mark"));
        String early = steps.post("ann", "text", Map.of(mark, "mark"));
        steps.attempt(Kind.SENT);
        String late = steps.post("ann", "text", Map.of(mark, "mark"));

        assertThat(Stream.of(early, late).map(id -> steps.find(id).result())).allSatisfy(result -> {
            assertThat(result.state()).isEqualTo(DUPLICATE);
            assertThat(result.duplicateOf()).isEqualTo(first);
        });
        assertThat(steps.isIdle()).isTrue();
        assertThat(Duration.ofMillis(pool.commands().pttl(pool.key(Key.MARK) + Digests.of(mark.name(), "mark"))))
                .isCloseTo(Duration.ofDays(mark == Mark.TEXT ? 1 : 7), Duration.ofHours(1));
    }

    @ParameterizedTest
    @CsvSource({"FAILED,WAITING", "EXPIRED,WAITING", "CANCELLED,WAITING", "UNKNOWN,DUPLICATE"})
    void onlyAPostThatIsKnownNotToBeOnTheBoardFreesItsMarks(PostState end, PostState repeat) {
        Map<Mark, String> marks = Map.of(Mark.KEY, "key", Mark.TEXT, "text", Mark.ONCE, "once");
        String id = steps.post("ann", "text", marks);
        switch (end) {
            case FAILED -> steps.attempt(Kind.FAILED);
            case EXPIRED -> steps.pass(OutboxSteps.DAY);
            case CANCELLED -> steps.outbox.cancel(id, "withdrawn");
            default -> {
                steps.attempt(Kind.DOUBT);
                steps.readBack(Finding.INCONCLUSIVE);
            }
        }
        assertThat(steps.state(id)).isEqualTo(end);
        assertThat(steps.state(steps.post("ann", "text", marks))).isEqualTo(repeat);
    }

    @Test
    void aDuplicateOrAConflictTakesNoMarkAndFreesNone() {
        steps.post("ann", "text", Map.of(Mark.KEY, "key"));
        String conflict = steps.post("ann", "other", Map.of(Mark.KEY, "key", Mark.ONCE, "once"));
        assertThat(steps.results(conflict)).containsExactly("rejected");
        assertThat(steps.find(conflict).cause()).isEqualTo("conflict");
        assertThat(steps.state(steps.post("ann", "text", Map.of(Mark.KEY, "key", Mark.ONCE, "once"))))
                .isEqualTo(DUPLICATE);
        assertThat(steps.state(steps.post("bob", "text", Map.of(Mark.ONCE, "once"))))
                .isEqualTo(WAITING);
    }

    @Test
    void theSameTextWithOtherFieldsIsNoDuplicateAndARepeatOfEitherIs() {
        Map<Mark, String> text = Map.of(Mark.TEXT, "the same words");
        String original = steps.post("ann", "plain", text);
        String correction = steps.post("ann", "with supersedes", text);

        assertThat(steps.attempt(Kind.SENT)).isEqualTo(original);
        assertThat(steps.attempt(Kind.SENT)).isEqualTo(correction);
        assertThat(steps.find(steps.post("ann", "plain", text)).result().duplicateOf())
                .isEqualTo(original);
        // Release 0.1.0 reads only this mark, and takes any holder for the original.
        String mark = pool.key(Key.MARK) + Digests.of("TEXT", "the same words");
        assertThat(pool.commands().get(mark)).isEqualTo(original + " " + Digests.of("plain"));

        pool.commands().del(mark);
        assertThat(steps.find(steps.post("ann", "with supersedes", text))
                        .result()
                        .duplicateOf())
                .as("after the original's day has passed")
                .isEqualTo(correction);
    }

    @Test
    void aCorrectionThatFailsFreesOnlyItsOwnMarkAndCanBeRetried() {
        Map<Mark, String> text = Map.of(Mark.TEXT, "the same words");
        steps.post("ann", "plain", text);
        steps.attempt(Kind.SENT);
        steps.post("ann", "with supersedes", text);
        String failed = steps.attempt(Kind.FAILED);

        assertThat(steps.state(steps.post("ann", "plain", text))).isEqualTo(DUPLICATE);
        steps.outbox.retry(failed);
        assertThat(steps.state(failed)).isEqualTo(WAITING);
        assertThat(steps.find(steps.post("ann", "with supersedes", text))
                        .result()
                        .duplicateOf())
                .isEqualTo(failed);
    }

    @Test
    void aFailedPostIsRetriedBesideOneThatHasTakenItsTextWithOtherFields() {
        Map<Mark, String> text = Map.of(Mark.TEXT, "the same words");
        steps.post("ann", "plain", text);
        String failed = steps.attempt(Kind.FAILED);
        String other = steps.post("ann", "with tags", text);

        steps.outbox.retry(failed);

        assertThat(steps.find(steps.post("ann", "plain", text)).result().duplicateOf())
                .isEqualTo(failed);
        assertThat(steps.find(steps.post("ann", "with tags", text)).result().duplicateOf())
                .isEqualTo(other);
    }

    @Test
    void theTtlRunsWhileNoWorkerIsUp() {
        String old = steps.submit("ann");
        pool.clock.advance(OutboxSteps.DAY);
        steps.admit(old, OutboxSteps.admission("ann", "text", OutboxSteps.DAY, Map.of()));
        assertThat(steps.results(old)).containsExactly("expired");
    }

    @Test
    void aPostPastABoundIsRejectedUntilThereIsRoom() {
        steps.bounds = new Inbox.Bounds(2, 3, ReplyLimit.NONE);
        steps.post("ann");
        steps.post("ann");
        assertThat(steps.find(steps.post("ann")).result().reason()).isEqualTo("this agent already has 2 posts waiting");
        assertThat(steps.state(steps.post("bob"))).isEqualTo(WAITING);
        StoredPost overall = steps.find(steps.post("cat"));
        assertThat(overall.result().state()).isEqualTo(REJECTED);
        assertThat(overall.result().reason()).isEqualTo("the pool already has 3 posts waiting");
        assertThat(overall.cause()).isEqualTo("full");

        steps.attempt(Kind.FAILED);
        assertThat(steps.state(steps.post("ann"))).isEqualTo(WAITING);
    }

    @Test
    void mutingStopsOneAgentsWaitingAndNewPostsUntilItEnds() {
        String waiting = steps.post("ann");
        String other = steps.post("bob");
        pool.set(Key.MUTED, Map.of("ann", "posts in a loop"));
        String fresh = steps.post("ann");

        assertThat(steps.attempt(Kind.SENT)).isEqualTo(other);
        for (String id : List.of(waiting, fresh)) {
            assertThat(steps.results(id)).containsExactly("rejected");
            assertThat(steps.find(id).result().reason()).endsWith("posts in a loop");
        }
        pool.delete(Key.MUTED);
        assertThat(steps.state(steps.post("ann"))).isEqualTo(WAITING);
    }
}
