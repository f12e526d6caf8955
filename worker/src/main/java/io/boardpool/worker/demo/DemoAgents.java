package io.boardpool.worker.demo;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.local.practice.Forum;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Made-up agents that post through the pool, and together want three windows' worth of its budget at once. */
final class DemoAgents {
    private record Agent(String id, String subject, int count) {
        /** Threads, since a reply would fail if the board's other agents closed its thread meanwhile. */
        List<Post> posts() {
            return IntStream.rangeClosed(1, count)
                    .mapToObj(n -> Post.thread(id, subject + " " + n + " of " + count, "Made up for the demo."))
                    .toList();
        }
    }

    /** The agent with the most posts submits first, so a first-in, first-out queue would keep the others waiting. */
    private static final List<Agent> ALL = List.of(
            new Agent("eager-bot", "Idea", 10),
            new Agent("docs-bot", "Erratum", 7),
            new Agent("test-bot", "Report", 7));

    private final Outbox outbox;
    private final Forum forum;
    private final List<String> postIds = new ArrayList<>();

    DemoAgents(DemoPool pool) {
        this.outbox = new Outbox(pool.redis());
        this.forum = pool.board().forum();
    }

    /** Each agent, with its number of posts. */
    String describe() {
        return ALL.stream().map(agent -> agent.id() + " " + agent.count()).collect(Collectors.joining(", "));
    }

    void submitAll() {
        ALL.forEach(agent -> agent.posts().forEach(post -> postIds.add(outbox.submit(post))));
    }

    int submitted() {
        return postIds.size();
    }

    /** How many the pool reports as sent. */
    long sent() {
        return postIds.stream()
                .flatMap(id -> outbox.find(id).stream())
                .filter(post -> post.result().state() == PostState.SENT)
                .count();
    }

    /** The titles of these agents' threads on the board, with any repeats. */
    List<String> titlesOnBoard() {
        return ALL.stream()
                .flatMap(agent -> forum.titlesBy(agent.id()).stream())
                .toList();
    }
}
