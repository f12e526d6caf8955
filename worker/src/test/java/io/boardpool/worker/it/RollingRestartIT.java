package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.testkit.WorkerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Replaces workers as a Deployment does: a new one gets ready, then an old one leaves the Service and gets SIGTERM. */
class RollingRestartIT extends ProcessTestBase {
    private static final List<String> AGENTS = List.of("ann-bot", "bob-bot", "cat-bot");
    private static final int MAX_ROUNDS = 2000;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> load = new ArrayList<>();
    private final List<WorkerProcess> service = new CopyOnWriteArrayList<>();
    private final AtomicInteger turn = new AtomicInteger();
    private final List<String> titles = new CopyOnWriteArrayList<>();
    private final AtomicInteger posts = new AtomicInteger();
    private final AtomicInteger reads = new AtomicInteger();
    private final List<JsonNode> followed = new CopyOnWriteArrayList<>();
    private volatile String cursor;
    private volatile boolean loading = true;

    private interface Round {
        void run(int number) throws InterruptedException;
    }

    @AfterEach
    void stopTheLoad() {
        threads.shutdownNow();
    }

    @Test
    void replacingThreeWorkersUnderLoadLosesNothingAndDrawsNo429() throws Exception {
        // Slow answers, so that SIGTERM finds posts that the board has taken and not yet confirmed.
        pool.board.intercept((arrival, board) -> {
            Answer answer = board.get();
            sleep(arrival.method().equals("POST") ? 400 : 50);
            return answer;
        });
        List<WorkerProcess> old = new ArrayList<>(List.of(start("old-1"), start("old-2"), start("old-3")));
        old.forEach(this::addOnceReady);
        pool.awaitChanges(1);
        cursor = call("/items", "").path("cursor").asString();

        AGENTS.forEach(agent -> repeat(number -> post(agent, agent + " " + number)));
        repeat(this::readThroughTheProxy);
        repeat(this::openAStrangersThread);
        repeat(number -> follow());
        while (!old.isEmpty()) {
            addOnceReady(start("new-" + old.size()));
            awaitProgress();
            String leader = pool.leader();
            WorkerProcess next = old.stream()
                    .filter(worker -> worker.id().equals(leader))
                    .findFirst()
                    .orElse(old.get(0));
            old.remove(next);
            service.remove(next);
            assertThat(next.terminate().exitCode()).isEqualTo(128 + 15);
        }
        awaitProgress();
        loading = false;
        for (Future<?> loop : load) {
            loop.get(90, TimeUnit.SECONDS);
        }
        pool.awaitRead();
        long published = pool.redis().xlen(pool.key(Key.CHANGES)) - 1;
        eventually("the follower to catch up").until(() -> follow() >= published);

        assertThat(pool.board.traffic().refused()).as("429s").isZero();
        assertThat(pool.forum.threads())
                .extracting(thread -> Json.text(thread, "title"))
                .containsExactlyInAnyOrderElementsOf(titles);
        // The board would hide a second send behind its Idempotency-Key.
        assertThat(pool.arrivals("/thread")).hasSize(posts.get());
        assertThat(pool.entries(Key.REQUESTS))
                .as("posts, each of whose answers a worker stayed to record")
                .filteredOn(request -> request.get("method").equals("POST"))
                .hasSize(posts.get())
                .allSatisfy(request -> assertThat(request.get("status")).startsWith("20"));
        assertThat(followed)
                .extracting(change -> change.at("/data/title").asString())
                .containsExactlyInAnyOrderElementsOf(titles);
        assertThat(followed)
                .extracting(change -> change.path("seq").asInt())
                .isEqualTo(IntStream.rangeClosed(2, titles.size() + 1).boxed().toList());
    }

    /** With long timeouts, since one that a stalled machine reached would turn the rollout into a crash. */
    private WorkerProcess start(String id) {
        return pool.launch(id, "--lease=5m", "--request-timeout=30s", "--max-wait=60s");
    }

    private void addOnceReady(WorkerProcess worker) {
        HttpRequest probe =
                HttpRequest.newBuilder(worker.url().resolve("/readyz")).build();
        eventually(worker.id() + " to be ready")
                .failFast(worker.id() + " ended", () -> !worker.isAlive())
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() ->
                        http.send(probe, HttpResponse.BodyHandlers.discarding()).statusCode() == 200);
        service.add(worker);
    }

    private void repeat(Round round) {
        load.add(threads.submit(() -> {
            for (int number = 0; loading && number < MAX_ROUNDS; number++) {
                round.run(number);
            }
            return null;
        }));
    }

    private void awaitProgress() {
        int posted = posts.get();
        int read = reads.get();
        int seen = followed.size();
        eventually("posts, reads and changes to go on").until(() -> {
            for (Future<?> loop : load) {
                if (loop.isDone()) {
                    loop.get();
                }
            }
            return posts.get() >= posted + 8 && reads.get() >= read + 8 && followed.size() > seen;
        });
    }

    private void post(String agent, String title) throws InterruptedException {
        Post post = Post.thread(agent, title, "Sent during a rollout.");
        ObjectNode json =
                Json.object().put("path", post.path()).put("body", post.body()).put("key", title.replace(' ', '-'));
        String id = call("/posts", Json.write(json)).path("id").asString();
        assertThat(call("/posts/" + id + "?wait=60", "").path("state").asString())
                .isEqualTo("sent");
        titles.add(title);
        posts.incrementAndGet();
    }

    /** The pool answers the first itself. The second is new each time, and so costs a permit. */
    private void readThroughTheProxy(int number) throws InterruptedException {
        assertThat(call("/proxy/board.json", "").has("threads")).isTrue();
        call("/proxy/search?q=word" + number, "");
        reads.incrementAndGet();
    }

    private void openAStrangersThread(int number) {
        pool.forum.openThread("stranger", "stranger " + number, "text");
        titles.add("stranger " + number);
        sleep(500);
    }

    private int follow() throws InterruptedException {
        JsonNode batch = call("/changes?wait=1&cursor=" + cursor, "");
        batch.path("changes").forEach(followed::add);
        cursor = batch.path("cursor").asString();
        return followed.size();
    }

    /** Asks the next worker. Only one that has left the Service may fail to finish, and then another is asked. */
    private JsonNode call(String target, String body) throws InterruptedException {
        while (true) {
            List<WorkerProcess> workers = List.copyOf(service);
            WorkerProcess worker = workers.get(turn.getAndIncrement() % workers.size());
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(worker.url() + "/v1/boards/main" + target))
                    .timeout(Duration.ofSeconds(90));
            if (!body.isEmpty()) {
                request.header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(body));
            }
            try {
                HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
                boolean left = !service.contains(worker);
                if (left && response.statusCode() == 503) {
                    continue;
                }
                assertThat(response.statusCode())
                        .as("%s at %s: %s", target, worker.id(), response.body())
                        .isIn(200, 202);
                JsonNode json = Json.read(response.body());
                boolean waitCutShort = left
                        && target.startsWith("/posts/")
                        && !Json.text(json, "state").equals("sent");
                if (!waitCutShort) {
                    return json;
                }
            } catch (IOException e) {
                assertThat(service).as("%s at %s: %s", target, worker.id(), e).doesNotContain(worker);
            }
        }
    }

    private static void sleep(long millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }
}
