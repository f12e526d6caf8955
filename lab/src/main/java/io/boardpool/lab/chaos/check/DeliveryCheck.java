package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;

import io.boardpool.lab.chaos.check.BoardHistory.Hit;
import io.boardpool.lab.chaos.check.BoardHistory.Label;
import io.boardpool.lab.chaos.check.BoardHistory.Submission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Each post is on the board once or reported, no report is untrue, and each agent's posts keep their order. */
final class DeliveryCheck {
    private static final Set<String> NOT_ON_BOARD = Set.of("failed", "rejected", "expired", "cancelled", "duplicate");

    private record Copy(String author, String parent, Instant madeAt) {}

    /** The posts that keep their order. Threads have a lane of their own only where a limit or a share names a write. */
    private record Lane(String agent, String priority, boolean threads) {}

    private final BoardHistory board;
    private final History.Setup setup;
    private final Versions versions;
    private final Set<Hit> lateHits;
    private final Map<Label, List<Copy>> copies = new HashMap<>();
    private final Map<String, List<Map<String, String>>> resultsById;
    private final Map<String, List<Map<String, String>>> resultsByKey;

    DeliveryCheck(BoardHistory board, History.Setup setup, Versions versions, Set<Hit> lateHits) {
        this.versions = versions;
        this.board = board;
        this.setup = setup;
        this.lateHits = lateHits;
        this.resultsById = board.results().stream().collect(Collectors.groupingBy(result -> text(result, "id")));
        this.resultsByKey = board.results().stream().collect(Collectors.groupingBy(it -> it.getOrDefault("key", "")));
        for (JsonNode thread : board.threads()) {
            addCopy(thread, "");
            thread.path("replies").forEach(reply -> addCopy(reply, ItemMaps.text(thread, "thread_id")));
        }
    }

    List<String> violations() {
        List<String> violations = new ArrayList<>();
        Map<Lane, Submission> previous = new HashMap<>();
        Map<String, Submission> byOnce = new HashMap<>();
        for (Submission post : board.submissions()) {
            String where = "post: %s (%s) ".formatted(post.id(), post.label().text());
            problem(post).ifPresent(problem -> violations.add(where + problem));
            if (copies(post).isEmpty() || isLate(post)) {
                continue;
            }
            // A reviewed post joins its queue when it is approved, and an unanswered one at an unknown time.
            if (!post.id().isEmpty() && !setup.reviewed().contains(post.label().agent())) {
                Submission earlier = previous.put(laneOf(post), post);
                if (earlier != null && firstMadeAt(post).isBefore(firstMadeAt(earlier))) {
                    violations.add(where + "overtook " + earlier.id());
                }
            }
            if (!post.once().isEmpty() && !isLost(post)) {
                Submission rival = byOnce.put(post.once(), post);
                if (rival != null) {
                    violations.add(where + "is on the board with the same once as " + rival.id());
                }
            }
        }
        return violations;
    }

    /** The last state reported, or else what became of it. */
    String outcome(Submission post) {
        List<Map<String, String>> results = results(post);
        if (!results.isEmpty()) {
            return text(results.get(results.size() - 1), "state");
        }
        if (post.id().isEmpty()) {
            return "never acknowledged";
        }
        return copies(post).isEmpty() ? "neither sent nor reported" : "on the board without a result";
    }

    /** How many posts have no result because Redis lost them. */
    long excused() {
        return board.submissions().stream()
                .filter(post -> isLost(post) && results(post).isEmpty())
                .count();
    }

    private Optional<String> problem(Submission post) {
        List<Copy> found = copies(post);
        List<String> states =
                results(post).stream().map(result -> text(result, "state")).toList();
        if (found.size() > 1 + lateArrivals(post)) {
            return Optional.of("is on the board " + found.size() + " times");
        }
        if (!found.stream()
                .allMatch(it -> it.author().equals(post.author()) && it.parent().equals(post.parent()))) {
            return Optional.of("is in the wrong place, or under another name");
        }
        if (found.isEmpty() && states.contains("sent")) {
            return Optional.of("was reported as sent, and is not on the board");
        }
        if (!found.isEmpty() && !isLate(post) && results(post).stream().anyMatch(this::deniesIt)) {
            return Optional.of("was reported as " + states + ", and is on the board");
        }
        if (results(post).stream().anyMatch(result -> "401".equals(result.get("status")))) {
            return Optional.of("went out without its agent's secret");
        }
        if (states.contains("cancelled")
                && board.verdicts().stream().noneMatch(it -> it.label().equals(post.label()) && !it.approved())) {
            return Optional.of("was cancelled, though nobody asked for that");
        }
        return states.isEmpty() && !post.id().isEmpty() && !isLost(post)
                ? Optional.of("has no result")
                : Optional.empty();
    }

    private Lane laneOf(Submission post) {
        String agent = post.label().agent();
        boolean byKind = versions.all().stream()
                .flatMap(version ->
                        Stream.concat(version.limitsOf(board.name()).stream(), version.shareOf(agent).stream()))
                .anyMatch(limit -> !Set.of("read", "write").containsAll(limit.kinds()));
        return new Lane(agent, post.priority(), byKind && post.parent().isEmpty());
    }

    /** If Redis lost such a result, the post may be sent after all. */
    private boolean deniesIt(Map<String, String> result) {
        return NOT_ON_BOARD.contains(text(result, "state")) && !board.lost("results", text(result, "entry"));
    }

    private boolean isLost(Submission post) {
        return !post.id().isEmpty() && board.lost("inbox", post.id());
    }

    private Instant firstMadeAt(Submission post) {
        return copies(post).get(0).madeAt();
    }

    private boolean isLate(Submission post) {
        return lateArrivals(post) > 0;
    }

    private long lateArrivals(Submission post) {
        return lateHits.stream().filter(hit -> hit.label().equals(post.label())).count();
    }

    private List<Copy> copies(Submission post) {
        return copies.getOrDefault(post.label(), List.of());
    }

    private List<Map<String, String>> results(Submission post) {
        return post.id().isEmpty()
                ? resultsByKey.getOrDefault(post.label().text(), List.of())
                : resultsById.getOrDefault(post.id(), List.of());
    }

    private void addCopy(JsonNode item, String parent) {
        copies.computeIfAbsent(Label.in(ItemMaps.text(item, "body")), label -> new ArrayList<>())
                .add(new Copy(ItemMaps.text(item, "agent_id"), parent, ItemMaps.madeAt(item)));
    }
}
