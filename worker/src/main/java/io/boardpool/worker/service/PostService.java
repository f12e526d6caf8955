package io.boardpool.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.PostReport;
import io.boardpool.coordinator.outbox.WaitingCaller;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.post.MalformedPostException;
import io.boardpool.worker.post.PostCheck;
import io.boardpool.worker.post.WriteProfile;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Hands posts to the outbox, and follows them. */
public final class PostService {
    /** Long enough for a worker to admit a post, so that the caller hears of a duplicate or a rejection at once. */
    private static final Duration ADMISSION = Duration.ofMillis(700);

    private final WriteProfile writes;
    private final Outbox outbox;
    private final WaiterLimit waiters;
    private final Runnable wakeSenders;

    public PostService(WriteProfile writes, Outbox outbox, WaiterLimit waiters, Runnable wakeSenders) {
        this.writes = writes;
        this.outbox = outbox;
        this.waiters = waiters;
        this.wakeSenders = wakeSenders;
    }

    /** Returns once the post has its result, or after {@code wait}. A rejected post is a {@link ApiException}. */
    public PostReport submit(Caller caller, Post post, Duration wait) {
        if (wait.isZero() && waiters.isFull()) {
            // This caller did not ask to wait, so it needs no seat. It only hears of a rejection later.
            return enqueueAndThen(post, this::find);
        }
        try (WaiterLimit.Wait waiting = waiters.enter(caller, Durations.max(wait, ADMISSION))) {
            Predicate<PostReport> wanted = wait.isZero()
                    ? PostReport::admitted
                    : report -> report.result().state().isResult();
            return enqueueAndThen(post, id -> follow(id, waiting, wanted));
        }
    }

    private PostReport enqueueAndThen(Post post, Function<String, PostReport> look) {
        String id = enqueue(post, null);
        try {
            return refuseIfRejected(look.apply(id));
        } catch (RedisUnavailableException failure) {
            String then = failure instanceof RedisRefusedException refused
                    ? "Redis refused a call: " + refused.detail() + ". Ask for the post"
                    : "lost touch with its Redis. Ask for it";
            throw new ApiException(
                    503,
                    "The pool took the post as " + id + ", and then " + then + " by that id.",
                    Duration.ofSeconds(2),
                    id);
        }
    }

    public PostReport find(Caller caller, String id, Duration wait) {
        if (wait.isZero()) {
            return find(id);
        }
        try (WaiterLimit.Wait waiting = waiters.enter(caller, wait)) {
            return follow(id, waiting, report -> report.result().state().isResult());
        }
    }

    /** The oldest posts that are unfinished or kept for a person; only this agent's, unless it is empty. */
    public Outbox.Page open(String agent, int limit) {
        return outbox.open(agent, limit);
    }

    /** Checks a post and appends it to the inbox. Returns its id. */
    public String enqueue(Post post, @Nullable WaitingCaller handoff) {
        try {
            PostCheck.check(writes, post);
        } catch (MalformedPostException e) {
            throw new ApiException(
                    post.body().getBytes(UTF_8).length > Inbox.LARGEST_BODY ? 413 : 422,
                    "Not posted: " + e.reason() + ".");
        }
        String id = handoff == null ? outbox.submit(post) : outbox.submit(post, handoff);
        wakeSenders.run();
        return id;
    }

    /** Looks at a post until it is as wanted or the seat's time is up, and returns it as it was then. */
    public PostReport follow(String id, WaiterLimit.Wait waiting, Predicate<PostReport> wanted) {
        PostReport report = find(id);
        for (long pauseMs = 10; !wanted.test(report); pauseMs = Math.min(pauseMs * 2, 100)) {
            boolean more = waiting.rest(Duration.ofMillis(pauseMs));
            report = find(id);
            if (!more) {
                break;
            }
        }
        return report;
    }

    public PostReport find(String id) {
        return outbox.find(id)
                .orElseThrow(() ->
                        new ApiException(404, "There is no post " + Text.quoted(id) + ". Finished posts age out."));
    }

    public static PostReport refuseIfRejected(PostReport report) {
        PostResult result = report.result();
        if (result.state() != PostState.REJECTED) {
            return report;
        }
        int status = switch (report.cause()) {
            case "conflict" -> 409;
            case "muted" -> 403;
            case "full" -> 429;
            default -> 422;
        };
        throw new ApiException(
                status,
                "Not posted: " + result.reason() + ".",
                status == 429 ? Duration.ofMinutes(1) : null,
                result.id());
    }
}
