package io.boardpool.worker.demo;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.local.practice.Forum;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Made-up agents that post through the pool, and together want three windows' worth of its budget at once. */
final class Authors {
    private record Author(String id, String subject, int count) {
        /** Threads, since a reply would fail if the board's other agents closed its thread meanwhile. */
        List<Post> posts() {
            return IntStream.rangeClosed(1, count)
                    .mapToObj(n -> Post.thread(id, subject + " " + n + " of " + count, "Made up for the demo."))
                    .toList();
        }
    }

    /** The greediest hands its posts over first, so a plain queue would keep the others waiting. */
    private static final List<Author> ALL = List.of(
            new Author("eager-bot", "Idea", 10),
            new Author("docs-bot", "Erratum", 7),
            new Author("test-bot", "Report", 7));

    private final Outbox outbox;
    private final Forum forum;
    private final List<String> postIds = new ArrayList<>();

    Authors(Stage stage) {
        this.outbox = new Outbox(stage.redis());
        this.forum = stage.board().forum();
    }

    /** Each agent, with its number of posts. */
    String describe() {
        return ALL.stream().map(author -> author.id() + " " + author.count()).collect(Collectors.joining(", "));
    }

    void submitAll() {
        ALL.forEach(author -> author.posts().forEach(post -> postIds.add(outbox.submit(post))));
    }

    int submitted() {
        return postIds.size();
    }

    /** By the pool's own account. */
    long sent() {
        return postIds.stream()
                .flatMap(id -> outbox.find(id).stream())
                .filter(post -> post.result().state() == PostState.SENT)
                .count();
    }

    /** By the board's account: the titles of these agents' threads, with any repeats. */
    List<String> titlesOnBoard() {
        return forum.threads().stream()
                .filter(thread -> ALL.stream().anyMatch(author -> author.id().equals(Json.text(thread, "agent_id"))))
                .map(thread -> Json.text(thread, "title"))
                .toList();
    }
}
