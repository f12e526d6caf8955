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
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.XAddArgs;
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
    private final TestOutbox box = new TestOutbox();

    @Test
    void onlyTheFirstEntryIsAdmittedAndOnlyOnce() {
        CheckedPost post = TestOutbox.admission("ann", "text", TestOutbox.DAY, Map.of());
        String first = box.submit("ann");
        String second = box.submit("ann");
        assertThat(box.inbox.admit(second, post, box.bounds)).isFalse();
        assertThat(box.inbox.admit(first, post, box.bounds)).isTrue();
        assertThat(box.inbox.admit(first, post, box.bounds)).isFalse();
        assertThat(box.inbox.peek()).extracting(Inbox.Entry::id).containsExactly(second);
    }

    @Test
    void anOversizedValueIsCutAndABodyThatIsNotUtf8IsMarked() {
        box.outbox.submit(Post.to("/thread", "x".repeat(Inbox.LARGEST_BODY)));
        box.outbox.submit(Post.to("/thread", "x".repeat(Inbox.LARGEST_BODY + 1)));
        box.pool
                .commands()
                .eval(
                        "return redis.call('XADD', KEYS[1], '*', 'body', 'caf\\233')",
                        ScriptOutputType.VALUE,
                        box.pool.key(Key.INBOX));
        List<Inbox.Entry> entries = box.inbox.peek();
        assertThat(entries).extracting(Inbox.Entry::oversized).containsExactly("", "body", "");
        assertThat(entries).extracting(Inbox.Entry::bodyIsUtf8).containsExactly(true, true, false);
        assertThat(entries.get(1).fields().get("body")).hasSize(1024);
    }

    @ParameterizedTest
    @EnumSource(Mark.class)
    void aMarkMakesDuplicatesWhileItsPostWaitsAndAfterItIsSent(Mark mark) {
        String first = box.post("ann", "text", Map.of(mark, "mark"));
        String early = box.post("ann", "text", Map.of(mark, "mark"));
        box.attempt(AttemptResult.Kind.SENT);
        String late = box.post("ann", "text", Map.of(mark, "mark"));

        assertThat(Stream.of(early, late).map(id -> box.find(id).result())).allSatisfy(result -> {
            assertThat(result.state()).isEqualTo(DUPLICATE);
            assertThat(result.duplicateOf()).isEqualTo(first);
        });
        assertThat(box.isIdle()).isTrue();
        assertThat(Duration.ofMillis(
                        box.pool.commands().pttl(box.pool.key(Key.MARK) + Digests.of(mark.name(), "mark"))))
                .isCloseTo(Duration.ofDays(mark == Mark.TEXT ? 1 : 7), Duration.ofHours(1));
    }

    @ParameterizedTest
    @CsvSource({"FAILED,WAITING", "EXPIRED,WAITING", "CANCELLED,WAITING", "UNKNOWN,DUPLICATE"})
    void onlyAPostThatIsKnownNotToBeOnTheBoardFreesItsMarks(PostState end, PostState repeat) {
        Map<Mark, String> marks = Map.of(Mark.KEY, "key", Mark.TEXT, "text", Mark.ONCE, "once");
        String id = box.post("ann", "text", marks);
        switch (end) {
            case FAILED -> box.attempt(AttemptResult.Kind.FAILED);
            case EXPIRED -> box.passTtl(id);
            case CANCELLED -> box.outbox.cancel(id, "withdrawn");
            default -> {
                box.attempt(AttemptResult.Kind.DOUBT);
                box.readBack(Finding.UNTELLABLE);
            }
        }
        assertThat(box.state(id)).isEqualTo(end);
        assertThat(box.state(box.post("ann", "text", marks))).isEqualTo(repeat);
    }

    @Test
    void aDuplicateOrAConflictTakesNoMarkAndFreesNone() {
        box.post("ann", "text", Map.of(Mark.KEY, "key"));
        String conflict = box.post("ann", "other", Map.of(Mark.KEY, "key", Mark.ONCE, "once"));
        assertThat(box.results(conflict)).containsExactly("rejected");
        assertThat(box.find(conflict).cause()).isEqualTo("conflict");
        assertThat(box.state(box.post("ann", "text", Map.of(Mark.KEY, "key", Mark.ONCE, "once"))))
                .isEqualTo(DUPLICATE);
        assertThat(box.state(box.post("bob", "text", Map.of(Mark.ONCE, "once"))))
                .isEqualTo(WAITING);
    }

    @Test
    void theSameTextWithOtherFieldsIsNoDuplicateAndARepeatOfEitherIs() {
        Map<Mark, String> text = Map.of(Mark.TEXT, "the same words");
        String original = box.post("ann", "plain", text);
        String correction = box.post("ann", "with supersedes", text);

        assertThat(box.attempt(AttemptResult.Kind.SENT)).isEqualTo(original);
        assertThat(box.attempt(AttemptResult.Kind.SENT)).isEqualTo(correction);
        assertThat(box.find(box.post("ann", "plain", text)).result().duplicateOf())
                .isEqualTo(original);
        // The first release reads only this mark, and takes any holder for the original.
        String mark = box.pool.key(Key.MARK) + Digests.of("TEXT", "the same words");
        assertThat(box.pool.commands().get(mark)).isEqualTo(original + " " + Digests.of("plain"));

        box.pool.commands().del(mark);
        assertThat(box.find(box.post("ann", "with supersedes", text)).result().duplicateOf())
                .as("after the original's day has passed")
                .isEqualTo(correction);
    }

    @Test
    void aCorrectionThatFailsFreesOnlyItsOwnMarkAndCanBeRetried() {
        Map<Mark, String> text = Map.of(Mark.TEXT, "the same words");
        box.post("ann", "plain", text);
        box.attempt(AttemptResult.Kind.SENT);
        box.post("ann", "with supersedes", text);
        String failed = box.attempt(AttemptResult.Kind.FAILED);

        assertThat(box.state(box.post("ann", "plain", text))).isEqualTo(DUPLICATE);
        box.outbox.retry(failed);
        assertThat(box.state(failed)).isEqualTo(WAITING);
        assertThat(box.find(box.post("ann", "with supersedes", text)).result().duplicateOf())
                .isEqualTo(failed);
    }

    @Test
    void aFailedPostIsRetriedBesideOneThatHasTakenItsTextWithOtherFields() {
        Map<Mark, String> text = Map.of(Mark.TEXT, "the same words");
        box.post("ann", "plain", text);
        String failed = box.attempt(AttemptResult.Kind.FAILED);
        String other = box.post("ann", "with tags", text);

        box.outbox.retry(failed);

        assertThat(box.find(box.post("ann", "plain", text)).result().duplicateOf())
                .isEqualTo(failed);
        assertThat(box.find(box.post("ann", "with tags", text)).result().duplicateOf())
                .isEqualTo(other);
    }

    @Test
    void theTtlRunsWhileNoWorkerIsUp() {
        String old = (box.pool.nowMs() - TestOutbox.DAY.toMillis()) + "-0";
        box.pool.commands().xadd(box.pool.key(Key.INBOX), new XAddArgs().id(old), Map.of("path", "/thread"));
        box.admit(old, TestOutbox.admission("ann", "text", TestOutbox.DAY, Map.of()));
        assertThat(box.results(old)).containsExactly("expired");
    }

    @Test
    void aPostPastABoundIsRejectedUntilThereIsRoom() {
        box.bounds = new Inbox.Bounds(2, 3);
        box.post("ann");
        box.post("ann");
        assertThat(box.find(box.post("ann")).result().reason()).isEqualTo("this agent already has 2 posts waiting");
        assertThat(box.state(box.post("bob"))).isEqualTo(WAITING);
        PostReport overall = box.find(box.post("cat"));
        assertThat(overall.result().state()).isEqualTo(REJECTED);
        assertThat(overall.result().reason()).isEqualTo("the pool already has 3 posts waiting");
        assertThat(overall.cause()).isEqualTo("full");

        box.attempt(AttemptResult.Kind.FAILED);
        assertThat(box.state(box.post("ann"))).isEqualTo(WAITING);
    }

    @Test
    void mutingStopsOneAgentsWaitingAndNewPostsUntilItEnds() {
        String waiting = box.post("ann");
        String other = box.post("bob");
        box.pool.set(Key.MUTED, Map.of("ann", "posts in a loop"));
        String fresh = box.post("ann");

        assertThat(box.attempt(AttemptResult.Kind.SENT)).isEqualTo(other);
        for (String id : List.of(waiting, fresh)) {
            assertThat(box.results(id)).containsExactly("rejected");
            assertThat(box.find(id).result().reason()).endsWith("posts in a loop");
        }
        box.pool.delete(Key.MUTED);
        assertThat(box.state(box.post("ann"))).isEqualTo(WAITING);
    }
}
