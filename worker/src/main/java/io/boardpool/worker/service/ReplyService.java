package io.boardpool.worker.service;

import io.boardpool.common.Item;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.work.PostPlace;
import io.boardpool.coordinator.work.ReplyCursor;
import java.time.Duration;
import java.util.function.Predicate;

/** The long poll on what others reply to a post. */
public record ReplyService(BoardRedis redis, ItemService items, ChangeHub hub, WaiterLimit waiters) {
    /**
     * What comes with the replies.
     *
     * @param state that of the post, or of the one that it repeats
     * @param thread empty until it is known
     */
    public record PageInfo(String cursor, String state, String thread) {}

    /**
     * Fills a page as soon as there is a reply after the cursor, or else returns when the wait is over. The caller must
     * be one that may see the post.
     *
     * @param cursor empty for all replies since the post
     */
    public PageInfo await(Caller caller, String postId, String cursor, Duration wait, PageSink<Item> page) {
        ReplyCursor from = ApiException.parsing(400, "cursor is ", () -> ReplyCursor.parse(cursor));
        Predicate<PageInfo> hasNews = info -> !info.cursor().equals(from.text());
        PageInfo first = look(postId, from, page);
        return hasNews.test(first) || wait.isZero()
                ? first
                : hub.awaitNews(waiters, caller, wait, () -> look(postId, from, page), hasNews)
                        .orElse(first);
    }

    private PageInfo look(String postId, ReplyCursor from, PageSink<Item> page) {
        return items.read(board -> {
            PostPlace place = PostPlace.of(redis, postId).orElseThrow(() -> PostService.noPost(postId));
            place.whyNoReplies().ifPresent(why -> {
                throw new ApiException(409, why, null, postId);
            });
            ReplyCursor next = from.advance(place.repliesIn(board), page::offer);
            return new PageInfo(
                    next.text(), place.post().state().word(), place.post().thread());
        });
    }
}
