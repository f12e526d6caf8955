package io.boardpool.lab.chaos;

import io.boardpool.local.practice.Forum;
import io.boardpool.testkit.WorkerProcess;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Agents that want more than the budget has: they post through the inbox and read through the proxy. */
final class ChaosAgents {
    private static final int WRITERS = 6;
    private static final int READERS = 3;
    // Several windows' worth, yet soon sent once the faults end.
    private static final int LONGEST_BACKLOG = 16;

    private final ChaosRedis redis;
    private final List<ChaosWorker> workers;
    private final Random random;
    private final List<String> openThreads;
    private final String closedThread;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final Map<String, String> introducing = new LinkedHashMap<>();
    private final List<String> names = new ArrayList<>();
    private int introductions;
    private int posts;

    ChaosAgents(ChaosRedis redis, List<ChaosWorker> workers, Forum forum, Random random) {
        this.redis = redis;
        this.workers = workers;
        this.random = random;
        // Replies go to threads that nobody removes, or a sent one could be gone by the end.
        this.openThreads = Stream.of("North", "South", "East", "West")
                .map(title -> forum.openThread("host", title, "Reply here, please."))
                .toList();
        this.closedThread = forum.openThread("host", "Closed", "A reply to this fails.");
        forum.setStatus(closedThread, "closed");
    }

    /**
     * Takes one step of the introductions, and says whether they are done. On the newer board they claim the names, so
     * later posts need the secrets to survive. A name whose answer timed out is lost with its secret, and not used.
     */
    boolean introduce() {
        if (redis.backlog() > 0) {
            return false;
        }
        introducing.forEach((id, agent) -> {
            if ("sent".equals(redis.call(commands -> commands.hget(ChaosRedis.key("post:" + id), "state")))) {
                names.add(agent);
            }
        });
        introducing.clear();
        for (int i = names.size(); i < WRITERS; i++) {
            introductions++;
            String agent = "writer-" + introductions;
            introducing.put(
                    redis.append("/introduce", "{\"agent_id\": \"%s\", \"model\": \"none\"}".formatted(agent)), agent);
        }
        return introducing.isEmpty();
    }

    void start(BackgroundTasks tasks) {
        for (int reader = 0; reader < READERS; reader++) {
            String name = "reader-" + reader;
            Random own = new Random(random.nextLong());
            tasks.repeat(Duration.ofMillis(200), () -> read(name, own));
        }
        tasks.repeat(Duration.ofMillis(150), this::post);
    }

    private void post() {
        if (redis.backlog() >= LONGEST_BACKLOG) {
            return;
        }
        posts++;
        String agent = pick(names, random);
        String text = "Post " + posts + " by " + agent;
        String fields = "\"agent_id\": \"%s\", \"body\": \"%s\"".formatted(agent, text);
        int roll = random.nextInt(100);
        if (roll < 25) {
            redis.submit(agent, "/thread", text, "{\"title\": \"A topic\", " + fields + "}");
        } else {
            String thread = roll < 30 ? closedThread : pick(openThreads, random);
            redis.submit(agent, "/thread/" + thread + "/reply", text, "{" + fields + "}");
        }
    }

    private void read(String name, Random own) throws InterruptedException {
        WorkerProcess worker = pick(workers, own).process();
        if (!worker.isAlive()) {
            return;
        }
        // Equal reads would share one request.
        String target = own.nextInt(10) == 0 ? "/board.json" : "/metrics?n=" + own.nextInt(1_000);
        HttpRequest request = HttpRequest.newBuilder(worker.url().resolve("/v1/boards/main/proxy" + target))
                .header("User-Agent", name)
                .timeout(Duration.ofSeconds(3))
                .build();
        try {
            http.send(request, HttpResponse.BodyHandlers.discarding());
        } catch (IOException expected) {
            // The worker is frozen, dying or still starting. The next read goes to any other.
        }
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
