package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.PostClaims.Claim;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An outbox under rules. A post is named "AGENT WRITE NUMBER", and may have a priority after that. The first character of
 * a reply's number is its thread. Agents without a secret post as {@code bot}, and {@code verify} goes first.
 */
public final class TestQueue {
    private final TestBoard board;
    final Node node;
    final PostClaims claims;
    final Map<String, String> names = new HashMap<>();
    final Outbox outbox;
    ReplyLimit replies = ReplyLimit.NONE;

    public TestQueue(TestBoard board, String... rules) {
        this.board = board;
        node = board.worker("worker", TestRules.of(rules));
        node.membership.beat();
        new PublishedRulesStore(node.redis).publish(Map.of(), "for a test");
        claims = new PostClaims(node.redis, node.budget, TestBoard.POLICY, "worker");
        outbox = new Outbox(node.redis);
    }

    public void post(String... posts) {
        for (String name : posts) {
            String[] words = name.split(" ", -1);
            String id = outbox.submit(Post.thread(words[0], "Title", "text"));
            CheckedPost.Handling handling = new CheckedPost.Handling(
                    words[1].equals("verify"),
                    OnDoubt.LOOK,
                    "",
                    false,
                    "bot",
                    words.length > 3 ? JsonCodec.priority(words[3]) : Priority.NORMAL,
                    words[1].equals("reply") ? words[2].substring(0, 1) : "",
                    false);
            CheckedPost post = new CheckedPost(
                    words[0],
                    "/",
                    "{}",
                    "",
                    OutboxSteps.DAY,
                    "",
                    name,
                    Map.of(),
                    new WriteCall(words[1], "{}", "", ""),
                    handling);
            assertThat(inbox().admit(id, post, new Inbox.Bounds(100, 10_000, replies)))
                    .isTrue();
            names.put(id, name);
            nextMillisecond();
        }
    }

    Inbox inbox() {
        return new Inbox(node.redis, () -> board.fleet);
    }

    StoredPost find(String name) {
        return outbox.find(idOf(name)).orElseThrow();
    }

    /** Sends the next post, and returns its name. */
    String sendOne() {
        SendAttempt attempt = claim().orElseThrow();
        report(attempt, Kind.SENT);
        return names.get(attempt.post().id());
    }

    String idOf(String name) {
        return names.keySet().stream()
                .filter(id -> names.get(id).equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** A claim looks at a bounded number of agents, so this asks again while any is due. */
    Optional<SendAttempt> claim() {
        for (int pass = 0; pass < 100; pass++) {
            Claim claim = claims.tryClaim(false);
            if (claim instanceof Claim.Granted granted) {
                return Optional.of(granted.attempt());
            }
            if (!(claim instanceof Claim.Denied denied)
                    || denied.denial().estimate().toMillis() > 1) {
                return Optional.empty();
            }
        }
        throw new AssertionError("The claims never came to rest");
    }

    void report(SendAttempt attempt, Kind kind) {
        nextMillisecond();
        node.finish(attempt.permit(), 200);
        assertThat(claims.record(attempt, new AttemptResult(kind, 200, "{}", "", true), true, new RawResponse("", "")))
                .isTrue();
    }

    List<String> sendAll() {
        List<String> sent = new ArrayList<>();
        for (Optional<SendAttempt> next = claim(); next.isPresent(); next = claim()) {
            report(next.get(), Kind.SENT);
            sent.add(names.get(next.get().post().id()));
        }
        return sent;
    }

    List<String> sendAllAfter(Duration time) {
        board.clock.advance(time);
        return sendAll();
    }

    /** Turns within one millisecond go by name. Moving the clock would visit every key. */
    private void nextMillisecond() {
        long nowMs = board.nowMs();
        while (board.nowMs() == nowMs) {
            Thread.onSpinWait();
        }
    }
}
