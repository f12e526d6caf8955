package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Each post is on the board once or reported, no report is untrue, and each agent's posts keep their order. */
final class DeliveryCheck {
    private static final Set<String> NOT_ON_BOARD = Set.of("failed", "rejected", "expired", "cancelled", "duplicate");

    private record Copy(String agent, String path, Instant madeAt) {}

    private final History history;
    private final Set<History.Hit> lateHits;
    private final Map<String, List<Copy>> copiesByText = new HashMap<>();
    private final Map<String, List<Map<String, String>>> resultsById;
    private final Set<History.Submission> lost = new HashSet<>();

    DeliveryCheck(History history, Set<History.Hit> lateHits) {
        this.history = history;
        this.lateHits = lateHits;
        this.resultsById = history.results().stream().collect(Collectors.groupingBy(result -> text(result, "id")));
        history.losses().forEach(loss -> lost.addAll(history.submissions().subList(loss.from(), loss.to())));
        for (JsonNode thread : history.threads()) {
            addCopy(thread, "/thread");
            thread.path("replies")
                    .forEach(reply -> addCopy(reply, "/thread/" + ItemMaps.text(thread, "thread_id") + "/reply"));
        }
    }

    List<String> violations() {
        List<String> violations = new ArrayList<>();
        Map<String, History.Submission> previous = new HashMap<>();
        for (History.Submission post : history.submissions()) {
            String where = "post: %s (%s) ".formatted(post.id(), post.text());
            problem(post).ifPresent(problem -> violations.add(where + problem));
            if (!copies(post).isEmpty() && !isLate(post)) {
                History.Submission earlier = previous.put(post.agent(), post);
                if (earlier != null && firstMadeAt(post).isBefore(firstMadeAt(earlier))) {
                    violations.add("post: %s overtook %s".formatted(post.id(), earlier.id()));
                }
            }
        }
        return violations;
    }

    /** The last state reported, or else what became of it. */
    String outcome(History.Submission post) {
        List<Map<String, String>> results = results(post);
        if (!results.isEmpty()) {
            return text(results.get(results.size() - 1), "state");
        }
        return copies(post).isEmpty() ? "neither sent nor reported" : "on the board without a result";
    }

    /** How many posts have no result because Redis lost them. */
    long excused() {
        return lost.stream().filter(post -> results(post).isEmpty()).count();
    }

    private Optional<String> problem(History.Submission post) {
        List<Copy> copies = copies(post);
        List<String> states =
                results(post).stream().map(result -> text(result, "state")).toList();
        if (copies.size() > 1 + lateArrivals(post)) {
            return Optional.of("is on the board " + copies.size() + " times");
        }
        if (!copies.stream()
                .allMatch(it -> it.agent().equals(post.agent()) && it.path().equals(post.path()))) {
            return Optional.of("is in the wrong place, or under another name");
        }
        if (copies.isEmpty() && states.contains("sent")) {
            return Optional.of("was reported as sent, and is not on the board");
        }
        if (!copies.isEmpty() && !isLate(post) && states.stream().anyMatch(NOT_ON_BOARD::contains)) {
            return Optional.of("was reported as " + states + ", and is on the board");
        }
        if (results(post).stream().anyMatch(result -> "401".equals(result.get("status")))) {
            return Optional.of("went out without its agent's secret");
        }
        return states.isEmpty() && !lost.contains(post) ? Optional.of("has no result") : Optional.empty();
    }

    private Instant firstMadeAt(History.Submission post) {
        return copies(post).get(0).madeAt();
    }

    private boolean isLate(History.Submission post) {
        return lateArrivals(post) > 0;
    }

    private long lateArrivals(History.Submission post) {
        return lateHits.stream()
                .filter(hit -> hit.body().contains('"' + post.text() + '"'))
                .count();
    }

    private List<Copy> copies(History.Submission post) {
        return copiesByText.getOrDefault(post.text(), List.of());
    }

    private List<Map<String, String>> results(History.Submission post) {
        return resultsById.getOrDefault(post.id(), List.of());
    }

    private void addCopy(JsonNode item, String path) {
        copiesByText
                .computeIfAbsent(ItemMaps.text(item, "body"), text -> new ArrayList<>())
                .add(new Copy(ItemMaps.text(item, "agent_id"), path, ItemMaps.madeAt(item)));
    }
}
