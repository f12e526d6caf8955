package io.boardpool.lab.chaos;

import io.boardpool.common.internal.Json;
import io.boardpool.lab.chaos.check.BoardHistory.Label;
import io.boardpool.lab.chaos.check.BoardHistory.Submission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** The agents that post on one board, beyond its budget. Those with a token use HTTP, and the writers use the inbox. */
final class Posters {
    static final List<String> PRIORITIES = List.of("urgent", "normal", "normal", "normal", "bulk");

    private static final int WRITERS = 3;
    // Several windows' worth, yet soon sent once the faults end.
    static final int LONGEST_BACKLOG = 12;

    private final ChaosBoard board;
    private final PoolHttp http;
    private final Random random;
    private final List<String> openThreads;
    private final String closedThread;
    private final Map<String, String> introducing = new LinkedHashMap<>();
    private final List<String> writers = new ArrayList<>();
    private int introductions;

    Posters(ChaosBoard board, PoolHttp http, Random random) {
        this.board = board;
        this.http = http;
        this.random = random;
        // Replies go to threads that nobody removes, or a sent one could be gone by the end.
        this.openThreads = Stream.of("North", "South", "East", "West")
                .map(title -> board.forum().openThread("host", title, "Reply here, please."))
                .toList();
        this.closedThread = board.forum().openThread("host", "Closed", "A reply to this fails.");
        board.forum().setStatus(closedThread, "closed");
    }

    /**
     * Takes one step of the introductions, and says whether they are done. On the newer board they claim the names, so
     * later posts need the secrets to survive. A name whose answer timed out is lost with its secret, and not used.
     */
    boolean introduce() {
        BoardKeys keys = board.keys();
        if (keys.backlog() > 0) {
            return false;
        }
        introducing.forEach((id, agent) -> {
            if ("sent".equals(keys.call(redis -> redis.hget(keys.key("post:" + id), "state")))) {
                writers.add(agent);
            }
        });
        introducing.clear();
        for (int i = writers.size(); i < WRITERS; i++) {
            introductions++;
            String agent = "writer-" + introductions;
            if (board.role().kind() == Cast.Kind.RENDEZVOUS_0_3) {
                String body = Json.write(Map.of("agent_id", agent, "model", "none"));
                introducing.put(keys.append(Map.of("path", "/introduce", "body", body)), agent);
            } else {
                writers.add(agent);
            }
        }
        return introducing.isEmpty();
    }

    List<String> writers() {
        return List.copyOf(writers);
    }

    void postByToken() throws InterruptedException {
        if (board.keys().backlog() >= LONGEST_BACKLOG) {
            return;
        }
        Label label = board.nextLabel(Choice.of(Cast.WITH_TOKENS, random));
        String parent = anyParent();
        String priority = Choice.of(PRIORITIES, random);
        Map<String, Object> post = new HashMap<>(fields(label, parent, priority));
        post.put("args", arguments(label, parent));
        if (Reviewer.ignores(label)) {
            post.put("ttl", "8s");
        }
        String id = http.post(board, "/posts", label.agent(), post)
                .map(answer -> answer.path("id").asString())
                .orElse("");
        board.submissions.add(new Submission(id, label, board.authorOf(label.agent()), parent, priority, ""));
    }

    void postByInbox() {
        if (board.keys().backlog() < LONGEST_BACKLOG) {
            append(Choice.of(writers, random), anyParent(), Choice.of(PRIORITIES, random), "");
        }
    }

    /** Synchronized, so that the history has the inbox's order. */
    synchronized void append(String writer, String parent, String priority, String once) {
        Label label = board.nextLabel(writer);
        Map<String, String> entry = new HashMap<>(fields(label, parent, priority));
        entry.put("args", Json.write(arguments(label, parent)));
        if (!once.isEmpty()) {
            entry.put("once", once);
        }
        String id = board.keys().append(entry);
        board.submissions.add(new Submission(id, label, board.authorOf(writer), parent, priority, once));
    }

    /** Empty for a new thread. */
    private String anyParent() {
        int roll = random.nextInt(100);
        if (roll < 20) {
            return "";
        }
        return roll < 25 ? closedThread : Choice.of(openThreads, random);
    }

    private static Map<String, String> fields(Label label, String parent, String priority) {
        String write = parent.isEmpty() ? "thread" : "reply";
        return Map.of("write", write, "agent", label.agent(), "key", label.text(), "priority", priority);
    }

    private static Map<String, String> arguments(Label label, String parent) {
        return parent.isEmpty()
                ? Map.of("title", "A topic", "text", label.text())
                : Map.of("parent", parent, "text", label.text());
    }
}
