package io.boardpool.worker.post;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.SENDING;
import static io.boardpool.worker.TestWorker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.outbox.PostReport;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Interceptor;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.TestWorker;
import io.boardpool.worker.rendezvous.Rendezvous;
import io.boardpool.worker.state.SecretMirror;
import io.boardpool.worker.state.StateDirectory;
import io.lettuce.core.Range;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A worker that sends posts to a practice board. Time passes by moving deadlines, never by waiting. */
public final class Posting implements AutoCloseable {
    public final PracticeBoard board;
    public final Forum forum;
    public final TestWorker worker;
    public final Outbox outbox;
    private final Dispatcher dispatcher;

    /** Returns once the worker leads and has published the baseline. */
    public Posting(Generation generation, Path state) {
        board = PracticeBoard.start(new Rules(generation, 10_000, 10_000, Duration.ofMinutes(1)));
        forum = board.forum();
        worker = TestWorker.start(board.url(), state).lead();
        worker.pollUntil(() -> !worker.changes().isEmpty());

        BoardRedis redis = worker.redis;
        outbox = new Outbox(redis);
        SecretMirror secretMirror = new SecretMirror(
                new Secrets(redis),
                new StateDirectory(state, redis.name(), board.url().toString()),
                List.of());
        BackoffPolicy policy = new TestWorker.Setup().backoff;
        PostClaims dispatch = new PostClaims(redis, worker.budget, policy, "worker");
        dispatcher = new Dispatcher(
                Rendezvous.PROFILE.writes(),
                new Inbox(redis),
                new Inbox.Bounds(100, 10_000),
                dispatch,
                new Sender(Rendezvous.PROFILE.writes(), worker.gateway, dispatch, secretMirror),
                worker.scheduler.newTask("post"),
                worker.group);
    }

    /** Intercepts posts, and no reads. */
    public void onPosts(Interceptor interceptor) {
        board.intercept(
                (arrival, own) -> arrival.method().equals("POST") ? interceptor.answer(arrival, own) : own.get());
    }

    public void behave() {
        onPosts((arrival, own) -> own.get());
    }

    public void dispatchUntil(BooleanSupplier done) {
        eventually().until(() -> {
            dispatcher.dispatchOnce();
            return done.getAsBoolean();
        });
    }

    /** Submits a post, and dispatches until it has a result or is in doubt. */
    public PostResult send(Post post) {
        return finish(outbox.submit(post));
    }

    public PostResult finish(String id) {
        dispatchUntil(() -> result(id).state().isResult() || result(id).state() == DOUBT);
        return result(id);
    }

    /** Dispatches until that attempt is over, whatever came of it. */
    PostResult awaitAttempt(String id, int number) {
        dispatchUntil(() -> {
            PostReport post = outbox.find(id).orElseThrow();
            return post.attempts() >= number && post.result().state() != SENDING;
        });
        return result(id);
    }

    /** Sends a post whose answer is lost, before or after the board has acted on it. */
    String lose(Post post, boolean arrives) {
        onPosts((arrival, own) -> {
            if (arrives) {
                Answer unused = own.get();
            }
            return Answer.hangUp();
        });
        PostResult result = send(post);
        assertThat(result.state()).isEqualTo(DOUBT);
        behave();
        endHolds();
        return result.id();
    }

    /** Leads and reads again, as a worker does in a new epoch once the quarantine is over. */
    void relead() {
        worker.commands().del(key(Key.QUARANTINE));
        worker.pollUntil(() -> worker.lead().hash(Key.POLL).containsKey("complete_read_ms"));
    }

    void endHolds() {
        worker.commands().del(key(Key.BACKOFF_GET), key(Key.BACKOFF_POST));
    }

    /** Ends the shared holds and the post's own wait. */
    void endWait(String id) {
        endHolds();
        worker.commands().hset(key(Key.POST) + id, "not_before_ms", "1");
        worker.commands().zadd(key(Key.TURNS), 1, result(id).agent());
    }

    /** Lets the window of every doubt pass, and polls until they are settled. The scheduled read stays an hour away. */
    void readBack() {
        endHolds();
        worker.pollAWhile();
        long due = Long.parseLong(worker.hash(Key.POLL).get("complete_read_ms")) + 1;
        for (String id : worker.commands().zrange(key(Key.DOUBTS), 0, -1)) {
            worker.commands().hset(key(Key.POST) + id, "check_after_ms", Long.toString(due));
            worker.commands().zadd(key(Key.DOUBTS), (double) due, id);
        }
        worker.pollUntil(() -> worker.commands().zcard(key(Key.DOUBTS)) == 0);
    }

    public PostResult result(String id) {
        return outbox.find(id).orElseThrow().result();
    }

    public List<Arrival> posts() {
        return board.traffic().arrivals().stream()
                .filter(arrival -> arrival.method().equals("POST"))
                .toList();
    }

    public String key(Key key) {
        return worker.redis.key(key);
    }

    /** All of the pool's streams and hashes but {@code secrets}, as one text. */
    String allButSecrets() {
        StringBuilder all = new StringBuilder();
        for (String key : worker.commands().keys("*" + worker.redis.name() + "*")) {
            String type = worker.commands().type(key);
            if (type.equals("stream")) {
                all.append(worker.commands().xrange(key, Range.unbounded()));
            } else if (type.equals("hash") && !key.equals(key(Key.SECRETS))) {
                all.append(worker.commands().hgetall(key));
            }
        }
        return all.toString();
    }

    @Override
    public void close() {
        board.close();

        worker.close();
    }
}
