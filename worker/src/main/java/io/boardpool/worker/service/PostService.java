package io.boardpool.worker.service;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.outbox.CheckedPost;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.outbox.WaitingCaller;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.post.MalformedPostException;
import io.boardpool.worker.post.PostCheck;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.profile.Section;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Hands posts to the outbox, and follows them. */
public record PostService(
        WriteProfile writes, Outbox outbox, Budget budget, WaiterLimit waiters, Runnable wakeSenders) {
    /** Long enough for a worker to admit a post, so that the caller hears of a duplicate or a rejection at once. */
    private static final Duration ADMISSION = Duration.ofMillis(700);

    /** Returns once the post has its result, or after {@code wait}. A rejected post is an {@link ApiException}. */
    public StoredPost submit(Caller caller, Post post, Duration wait) {
        if (wait.isZero() && waiters.count() >= WaiterLimit.MAX_WAITERS) {
            // This caller did not ask to wait, so it is not refused. It hears of a rejection only when it asks again.
            return enqueueAndThen(caller, post, this::find);
        }
        try (WaiterLimit.Waiter waiter = waiters.enter(caller, Durations.max(wait, ADMISSION))) {
            Predicate<StoredPost> wanted = wait.isZero() ? StoredPost::admitted : PostService::hasResult;
            return enqueueAndThen(caller, post, id -> follow(id, waiter, wanted));
        }
    }

    private StoredPost enqueueAndThen(Caller caller, Post post, Function<String, StoredPost> lookUp) {
        String id = enqueue(caller, post, null);
        try {
            return refuseIfRejected(lookUp.apply(id));
        } catch (RedisUnavailableException failure) {
            String then = failure instanceof RedisRefusedException refused
                    ? "Redis refused a call: " + refused.detail() + ". Ask for the post"
                    : "lost touch with its Redis. Ask for it";
            String detail = "The pool took the post as " + id + ", and then " + then + " by that id.";
            throw new ApiException(503, detail, Duration.ofSeconds(2), id);
        }
    }

    /** Returns once the post has its result, or after {@code wait}. */
    public StoredPost await(Caller caller, String id, Duration wait) {
        StoredPost stored = find(caller, id);
        if (wait.isZero()) {
            return stored;
        }
        try (WaiterLimit.Waiter waiter = waiters.enter(caller, wait)) {
            return follow(id, waiter, PostService::hasResult);
        }
    }

    /** Checks a post and appends it to the inbox. Returns its id. */
    public String enqueue(Caller caller, Post post, @Nullable WaitingCaller handoff) {
        try {
            requireAllowed(caller, PostCheck.check(writes, post));
        } catch (MalformedPostException e) {
            throw new ApiException(PostCheck.isTooLarge(post) ? 413 : 422, "Not posted: " + e.reason() + ".");
        }
        String id = handoff == null ? outbox.submit(post) : outbox.submit(post, handoff);
        wakeSenders.run();
        return id;
    }

    /** A route that is none of the writes may take its author from anywhere in the body, and no rule for a write would bind it. */
    private static void requireAllowed(Caller caller, CheckedPost post) {
        caller.requireToBe(post.agent());
        if (!caller.agent().isEmpty() && post.call().write().isEmpty()) {
            throw new ApiException(
                    403,
                    "Not posted: an agent's token opens only the writes of the board's profile, and "
                            + Text.quoted(post.path()) + " is none of them.");
        }
    }

    /** Polls a post until it is as wanted or the wait is over, and returns it as it was then. */
    public StoredPost follow(String id, WaiterLimit.Waiter waiter, Predicate<StoredPost> wanted) {
        StoredPost stored = find(id);
        for (long pauseMs = 10; !wanted.test(stored); pauseMs = Math.min(pauseMs * 2, 100)) {
            boolean more = waiter.sleep(Duration.ofMillis(pauseMs));
            stored = find(id);
            if (!more) {
                break;
            }
        }
        return stored;
    }

    public StoredPost find(String id) {
        return outbox.find(id).orElseThrow(() -> noPost(id));
    }

    /** To an agent, another's post does not exist. */
    public StoredPost find(Caller caller, String id) {
        return outbox.find(id).filter(post -> caller.mayActAs(post.agent())).orElseThrow(() -> noPost(id));
    }

    /** One post, for its agent or an operator. While it waits for review, that is all that it would send. */
    public ObjectNode describe(StoredPost stored) {
        ObjectNode json = stored.toJson();
        if (stored.awaitsReview()) {
            outbox.findWhole(stored.id()).ifPresent(whole -> addContent(json, whole));
        }
        shareWait(stored).ifPresent(wait -> json.put("not_before", wait.end().toString()));
        return json;
    }

    /** Present if the post waits in its queue, and its agent has used its share. */
    public Optional<Budget.ShareWait> shareWait(StoredPost stored) {
        return stored.result().state() == PostState.WAITING && !stored.awaitsReview()
                ? budget.shareWait(stored.agent(), stored.call().write())
                : Optional.empty();
    }

    private static void addContent(ObjectNode json, StoredPost whole) {
        WriteCall call = whole.call();
        json.put("write", call.write())
                .put("section", call.section())
                .put("parent", Section.threadOf(call))
                .put("body", whole.body())
                .put("args", call.args());
    }

    static ApiException noPost(String id) {
        return new ApiException(404, "There is no post " + Text.quoted(id) + ". Finished posts age out.");
    }

    private static boolean hasResult(StoredPost stored) {
        return stored.result().state().isResult();
    }

    public static StoredPost refuseIfRejected(StoredPost stored) {
        PostResult result = stored.result();
        if (result.state() != PostState.REJECTED) {
            return stored;
        }
        int status = switch (stored.cause()) {
            case "conflict" -> 409;
            case "muted", "loop" -> 403;
            case "full" -> 429;
            default -> 422;
        };
        Duration retryAfter = status == 429 ? Duration.ofMinutes(1) : null;
        throw new ApiException(status, "Not posted: " + result.reason() + ".", retryAfter, result.id());
    }
}
