package io.boardpool.coordinator.work;

import static java.util.Comparator.comparing;

import io.boardpool.common.Item;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.StreamIds;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.outbox.CheckedPost;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where a post stands on the board, and so which replies are others' answers to it. A duplicate stands where the post
 * that it repeats does.
 *
 * @param asker the agent of the post that was asked for; empty while that is in the inbox
 * @param sharedAccount signs the posts of agents without a secret; or empty
 * @param inThread the pool's posts in the same thread
 * @param nowMs Redis's clock
 */
public record PostPlace(String asker, String sharedAccount, OwnPost post, List<OwnPost> inThread, long nowMs) {
    private static final Script LOCATE = Script.load("work/locate");

    /** After this long, a sent reply that the pool's copy lacks counts as hidden or removed, and no longer as unread. */
    private static final Duration READ_WITHIN = Duration.ofMinutes(1);

    /** A text that is not known is empty. */
    public record OwnPost(
            PostState state,
            String agent,
            String account,
            String thread,
            boolean opensThread,
            String item,
            String excerpt,
            long sentMs) {
        private static OwnPost of(Fields post) {
            return new OwnPost(
                    StoredPost.stateOf(post),
                    post.textOr("agent", ""),
                    post.textOr("account", ""),
                    post.textOr("in_thread", ""),
                    post.has("opens"),
                    post.textOr("item", ""),
                    post.textOr("excerpt", ""),
                    post.numberOr("claimed_ms", 0));
        }

        private boolean looksLikeEarlier(OwnPost other) {
            return item.isEmpty()
                    && other.state == PostState.SENT
                    && !other.opensThread
                    && other.sentMs < sentMs
                    && other.account.equals(account)
                    && other.excerpt.equals(excerpt);
        }

        /** Without an id, a reply is known by its account and the start of its text, and by the account alone while it is being sent. */
        private boolean mayHaveMade(Item reply) {
            if (opensThread) {
                return false;
            }
            if (!item.isEmpty()) {
                return item.equals(reply.id());
            }
            return account.equalsIgnoreCase(reply.agent())
                    && (state == PostState.SENDING
                            || state == PostState.DOUBT
                            || excerpt.strip()
                                    .equals(Text.printable(reply.text(), CheckedPost.EXCERPT)
                                            .strip()));
        }
    }

    /**
     * Empty if there is no such post, or it has aged out. Call it after taking the board's copy, so that it knows each of
     * the asker's own replies in that copy.
     */
    public static Optional<PostPlace> of(BoardRedis redis, String postId) {
        return Optional.of(postId)
                .filter(StreamIds::isValid)
                .map(id -> redis.run(LOCATE, new ScriptArgs().with("id", id)))
                .filter(reply -> reply.either("found", "missing"))
                .map(reply -> new PostPlace(
                        reply.fields().textOr("asker", ""),
                        reply.fields().textOr("shared_account", ""),
                        OwnPost.of(reply.fields()),
                        reply.rows().stream().map(OwnPost::of).toList(),
                        reply.fields().requiredNumber("now")));
    }

    /** Present if the post has its result, and nobody can reply to it. */
    public Optional<String> whyNoReplies() {
        if (post.state() == PostState.SENT && post.thread().isEmpty()) {
            return Optional.of("This post has opened or joined no thread that the pool knows the id of.");
        }
        if (post.state() != PostState.SENT && post.state().isResult()) {
            return Optional.of(
                    "This post has the state " + post.state().word() + ", so the pool knows of no replies to it.");
        }
        return Optional.empty();
    }

    /** What others have replied since the post, oldest first. */
    public List<Entry> repliesIn(BoardSnapshot board) {
        if (post.state() != PostState.SENT) {
            return List.of();
        }
        List<Entry> all = board.repliesTo(post.thread()).stream()
                .sorted(comparing(Entry::createdAt))
                .toList();
        return (post.opensThread() ? all : after(all))
                .stream().filter(reply -> !isAskers(reply.item())).toList();
    }

    private List<Entry> after(List<Entry> all) {
        List<Integer> alike = IntStream.range(0, all.size())
                .filter(i -> post.mayHaveMade(all.get(i).item()))
                .boxed()
                .toList();
        // Without ids, the account's earlier replies that start with the same words look like this one.
        return alike.stream()
                .skip(inThread.stream().filter(post::looksLikeEarlier).count())
                .min(comparing(i -> Math.abs(msAfterPost(all.get(i)))))
                .map(own -> all.subList(own + 1, all.size()))
                .orElseGet(() -> nowMs - post.sentMs() < READ_WITHIN.toMillis()
                        ? List.of()
                        : all.stream().filter(reply -> msAfterPost(reply) >= 0).toList());
    }

    private long msAfterPost(Entry reply) {
        return Timestamps.parse(reply.item().created())
                .map(time -> time.toEpochMilli() - post.sentMs())
                .orElse(0L);
    }

    private boolean isAskers(Item reply) {
        boolean hasOwnAccount =
                sharedAccount.isEmpty() || (post.account().equals(asker) && !asker.equalsIgnoreCase(sharedAccount));
        return (hasOwnAccount && reply.agent().equals(asker))
                || inThread.stream().anyMatch(own -> own.agent().equals(asker) && own.mayHaveMade(reply));
    }
}
