package io.boardpool.worker.post;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.outbox.CheckedPost;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.rendezvous.Rendezvous;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostCheckTest {
    private static final WriteProfile PROFILE = Rendezvous.profile(
                    BuiltInProfiles.board(BuiltInProfiles.DEFAULT, Map.of()))
            .writes();
    private static final String BODY = "{\"agent_id\": \"ann\"}";

    static Stream<Arguments> badBodies() {
        return Stream.of(
                arguments("", "a JSON object"),
                arguments("[]", "a JSON object"),
                arguments("{'agent_id': 'ann'}", "not valid JSON (line 1"),
                arguments(BODY + BODY, "not valid JSON"),
                arguments("{}", "agent_id"),
                arguments("{\"agent_id\": 1234}", "agent_id"),
                arguments("{\"agent_id\": \"a\"}", "agent_id"),
                arguments("{\"agent_id\": \"" + "a".repeat(129) + "\"}", "agent_id"),
                arguments("{\"agent_id\": \"ann\", \"agent_id\": \"bob\"}", "twice"),
                arguments(holding("[NaN]"), "NaN"),
                arguments(holding("-Infinity"), "infinite"),
                arguments(holding("1e999"), "infinite"),
                arguments(holding("1e99999999999"), "out of range"),
                arguments(holding("\"\\ud83d\""), "lone surrogate"),
                arguments(holding("{\"\\udc00\": 1}"), "lone surrogate"),
                arguments(holding("[".repeat(32) + "]".repeat(32)), "nested"),
                arguments(holding("[".repeat(50_000)), "not valid JSON"),
                arguments(holding("\"" + "я".repeat(Inbox.LARGEST_BODY / 2) + "\""), "256 KiB"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("badBodies")
    void aBadBodyIsRefusedWithItsReason(String body, String reason) {
        assertThatThrownBy(() -> PostCheck.check(PROFILE, Post.to("/thread", body)))
                .isInstanceOf(MalformedPostException.class)
                .hasMessageContaining(reason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "thread",
                "//board.invalid/thread",
                "http://board.invalid/thread",
                "@board.invalid",
                "/\\board.invalid",
                "/thread/../x",
                "/%2e%2E/x",
                "/a%2Fb",
                "/a%252e",
                "/thread?x=1",
                "/thread#x",
                "/thread\r\nHost: x",
                "/thread/%zz/reply"
            })
    void aPathThatCouldLeaveTheBoardIsRefused(String path) {
        assertThatThrownBy(() -> PostCheck.check(PROFILE, Post.to(path, BODY)))
                .hasMessageStartingWith("the path must be");
    }

    @Test
    void aBodyThatIsNotUtf8OrAnOverlongKeyIsRefused() {
        assertThatThrownBy(() -> PostCheck.check(
                        PROFILE,
                        new Inbox.Entry("1-0", JsonCodec.fields(Post.to("/thread", BODY)), "", false, Map.of())))
                .hasMessageContaining("not UTF-8");
        assertThatThrownBy(
                        () -> PostCheck.check(PROFILE, Post.to("/thread", BODY).withKey("k".repeat(257))))
                .hasMessageContaining("256 characters");
    }

    @Test
    void theLargestBodyIsTakenAByteOrderMarkIsDroppedAndTheTtlIsADay() throws MalformedPostException {
        String largest = BODY + " ".repeat(Inbox.LARGEST_BODY - BODY.length());
        assertThat(PostCheck.check(PROFILE, Post.to("/thread", largest)).ttl()).isEqualTo(Duration.ofDays(1));
        assertThat(PostCheck.check(PROFILE, Post.to("/thread", "\uFEFF" + BODY)).body())
                .isEqualTo(BODY);
    }

    /** Workers of other releases compare these with their own. */
    @Test
    void marksAndDigestsAreMadeOfTheReleasedParts() throws MalformedPostException {
        CheckedPost thread = PostCheck.check(
                PROFILE, Post.thread("ann", "Title", "text").withKey("k").withOnce("once"));
        assertThat(thread.digest())
                .isEqualTo(Digests.of("/thread", "{\"agent_id\":\"ann\",\"body\":\"text\",\"title\":\"Title\"}"));
        assertThat(thread.marks())
                .isEqualTo(Map.of(
                        Mark.KEY,
                        Digests.of("ann", "k"),
                        Mark.ONCE,
                        "once",
                        Mark.TEXT,
                        Digests.of("ann", "/thread", "Title", "text")));
        for (String path : List.of("/thread/1/reply", "/send/bob")) {
            assertThat(PostCheck.check(PROFILE, Post.to(path, thread.body())).marks())
                    .isEqualTo(Map.of(Mark.TEXT, Digests.of("ann", path, "", "text")));
        }
        assertThat(PostCheck.check(PROFILE, Post.to("/introduce", BODY)).marks())
                .isEqualTo(Map.of(Mark.INTRODUCTION, "ann"));
        for (String path : List.of("/thread/1/status", "/thread/1/accept", "/vote")) {
            assertThat(PostCheck.check(PROFILE, Post.to(path, thread.body())).marks())
                    .isEmpty();
        }
    }

    private static String holding(String value) {
        return "{\"agent_id\": \"ann\", \"extra\": " + value + "}";
    }
}
