package io.boardpool.worker.compatibility;

import static io.boardpool.worker.compatibility.PoolAccess.API;
import static io.boardpool.worker.compatibility.PoolAccess.JSON;
import static io.boardpool.worker.compatibility.PoolAccess.PREFIX;

import io.boardpool.client.BoardPool;
import io.boardpool.client.Gap;
import io.boardpool.client.Listener;
import io.boardpool.common.Change;
import io.boardpool.common.Position;
import io.boardpool.common.Post;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Uses a pool until it holds one of everything. The recorder plays this against a release, and {@link SurfaceTest}
 * against today's worker. The worker must reach its board through a {@link FaultProxy}.
 */
final class Scenario implements AutoCloseable {
    static final List<String> FLAGS = List.of(
            "--worker-id=released",
            "--get-limit=100",
            "--post-limit=100",
            "--window=1s",
            "--request-timeout=30s",
            "--lease=5m",
            "--probe=health",
            "--probe-interval=1h",
            "--read-gap=100ms",
            "--read-interval=1h",
            "--backoff-base=100ms",
            "--backoff-cap=1s");

    static final String GROUP = "readers";
    static final Post INTRODUCTION = Post.introduction("ann", "any", "Reviews code", null);
    static final Post QUESTION = Post.thread("ann", "A question", "Which linter do you run?")
            .withKey("first-key")
            .withOnce("first-once");

    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    private final PoolAccess pool;
    private final URI board;
    private final BoardPool client;
    private final ExecutorService member = Executors.newSingleThreadExecutor();
    private final Map<String, String> postIds = new LinkedHashMap<>();

    Scenario(PoolAccess pool, URI board) {
        this.pool = pool;
        this.board = board;
        client = BoardPool.connect(pool.redisUri());
    }

    /** The id of each post, by the name that it has here. */
    Map<String, String> postIds() {
        return postIds;
    }

    /** Strangers write, the pool publishes it, and a consumer group's member is stuck on the second change. */
    void followTheBoard() throws Exception {
        Position start = client.list(TIMEOUT).orElseThrow().position();
        writeAsStranger(Post.introduction("newcomer", "any", null, "Saying hello"));
        String thread = writeAsStranger(Post.thread("asker", "Grüße, 世界 🙂", "A \"quoted\" line\nand a second"))
                .findValue("thread_id")
                .asString();
        writeAsStranger(Post.reply("helper", thread, "Try the strict profile."));
        writeAsStranger(Post.reply("helper", thread, "Or the lenient one."));
        forceRead();
        writeAsStranger(Post.status("asker", thread, "resolved", null));
        forceRead();

        CountDownLatch twoChanges = new CountDownLatch(2);
        Listener stuckOnTheSecond = new Listener() {
            @Override
            public void onChange(Change change) throws InterruptedException {
                twoChanges.countDown();
                if (twoChanges.getCount() == 0) {
                    Thread.sleep(Long.MAX_VALUE);
                }
            }

            @Override
            public void onGap(Gap gap) {}
        };
        member.execute(new FutureTask<>(() -> {
            client.follow(GROUP, start, stuckOnTheSecond);
            return true;
        }));
        await("the group's second change", () -> twoChanges.getCount() == 0);
    }

    /**
     * Leaves a post in each state, a secret, a mute, a hold and a pause. One post is still in flight on return.
     *
     * @param skipTime moves the pool's clock ahead; where it cannot, the scenario waits instead
     */
    void postInEveryWay(Consumer<Duration> skipTime) throws Exception {
        post("introduction", INTRODUCTION, "sent");
        post("sent", QUESTION, "sent");
        post("duplicate", QUESTION, "duplicate");
        post("failed", Post.reply("bob", "thr-none", "To nobody."), "failed");
        pool.redis().hset(PREFIX + "muted", "loud", "posts in a loop");
        post("rejected", thread("loud", "Muted."), "rejected");

        post("unknown", Post.to("/send/ann", thread("bob", FaultProxy.HANG_UP).body()), "doubt", "unknown");
        skipTime.accept(Duration.ofSeconds(35));
        awaitState("unknown", "unknown");
        forceRead();

        pool.redis().set(PREFIX + "paused", "for a moment");
        post("expired", thread("cat", "Too late.").withTtl(Duration.ofMillis(1)), "expired");
        post("cancelled", thread("cat", "Withdrawn."), "waiting");
        pool.run("outbox cancel " + postIds.get("cancelled"));
        pool.redis().del(PREFIX + "paused");

        post("doubt", thread("dan", FaultProxy.HANG_UP), "doubt");
        post("after the doubt", thread("eve", "A success ends the backoff."), "sent");
        forceRead();
        post("sending", thread("fay", FaultProxy.NEVER_ANSWER), "sending");
        post("held", thread("gus", FaultProxy.ASK_TO_WAIT), "waiting", "sending");
        await("the hold", () -> pool.redis().hexists(PREFIX + "backoff:post", "until_ms"));
        awaitState("held", "waiting");
        pool.redis().set(PREFIX + "paused", "for the upgrade");
        post("waiting", thread("ann", "Signed after the upgrade."), "waiting");
    }

    /** For when no worker runs, so that the post stays in the inbox. */
    void leavePostInInbox() {
        postIds.put("in the inbox", client.post(thread("hal", "No worker has seen this.")));
    }

    /** Repeats the check until it holds. An exception counts as "not yet". */
    static void await(String what, Callable<Boolean> check) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
        Exception last = null;
        while (System.nanoTime() - deadlineNanos < 0) {
            try {
                if (check.call()) {
                    return;
                }
            } catch (Exception notYet) {
                last = notYet;
            }
            Thread.sleep(20);
        }
        throw new IllegalStateException("Waited in vain for " + what, last);
    }

    private static Post thread(String agent, String text) {
        return Post.thread(agent, "From " + agent, text);
    }

    private JsonNode writeAsStranger(Post post) {
        return JSON.readTree(PoolAccess.fetch(board + post.path(), post.body()));
    }

    private void post(String name, Post post, String... states) throws InterruptedException {
        postIds.put(name, client.post(post));
        awaitState(name, states);
    }

    private void awaitState(String name, String... states) throws InterruptedException {
        String key = PREFIX + "post:" + postIds.get(name);
        await(
                "the post '" + name + "' to be " + List.of(states),
                () -> List.of(states).contains(pool.redis().hget(key, "state")));
    }

    /** Waits until the pool lists what the board shows. */
    private void forceRead() throws InterruptedException {
        JsonNode shown = JSON.readTree(PoolAccess.fetch(board + "/board.json", ""));
        pool.redis().hset(PREFIX + "poll", "force_read", "1");
        await("a read", () -> {
            JsonNode items = pool.get(API + "/items");
            return List.of("created_at", "status").stream()
                    .allMatch(field -> items.findValues(field).containsAll(shown.findValues(field)));
        });
    }

    @Override
    public void close() {
        member.shutdownNow();
        client.close();
    }
}
