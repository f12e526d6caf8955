package io.boardpool.lab.chaos.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A small clean history for a test to damage: two epochs, two sent posts and a failed one, with limits of 2 a second. */
final class SampleHistory {
    static final String OPEN =
            "{\"thread_id\": \"t\", \"agent_id\": \"host\", \"status\": \"open\", \"created_at\": \"2020-01-01T00:00:00Z\"}";
    static final String CLOSED = OPEN.replace("open", "closed");
    static final String PATH = "/thread/t/reply";

    final List<History.Injection> faults = list(new History.Injection(100, "kill", "w"));
    final List<History.Hit> hits =
            list(hit(1000, "GET", ""), hit(1100, "GET", ""), hit(1200, "POST", "one"), hit(1300, "POST", "two"));
    final List<String> replies = list(reply("one", 1), reply("two", 2));
    final List<History.Submission> submissions = list(post("one"), post("two"), post("three"));
    final List<History.Loss> losses = list();
    final List<History.Hold> holds = list(new History.Hold("backoff:get", "GET", 2000, 3000));
    final List<History.Listing> listings = list(listing("a", 1, OPEN), listing("b", 1, OPEN, reply("one", 1)));
    final List<Map<String, String>> requests = list(request(990, "GET", 200, 20));
    final List<Map<String, String>> changes = list(
            event("a", 1, 5, "baseline", "{}"),
            event("a", 2, 5, "added", reply("one", 1)),
            event("b", 1, 1, "baseline", "{}"),
            event("b", 2, 2, "added", reply("two", 2)),
            event("b", 3, 2, "changed", CLOSED));
    final List<Map<String, String>> results =
            list(result("one", "sent"), result("two", "sent"), result("three", "failed"));
    final List<String> incidents = list();

    History history() {
        ObjectNode thread = (ObjectNode) History.JSON.readTree(CLOSED);
        thread.set("replies", History.JSON.readTree(replies.toString()));
        History.Setup setup = new History.Setup(1, "0.2", 2, 2, 1000, 500, 0, 10_000);
        return new History(
                setup,
                faults,
                hits,
                List.of(thread),
                List.of(),
                submissions,
                losses,
                holds,
                listings,
                requests,
                changes,
                results,
                incidents);
    }

    /** Puts one more reply on the board, and appends its event. */
    void publish(String reply) {
        replies.add(reply);
        append("added", reply);
    }

    void append(String type, String data) {
        changes.add(event("b", History.number(changes.get(changes.size() - 1), "seq") + 1, 2, type, data));
    }

    static History.Hit hit(long atMs, String method, String text) {
        return new History.Hit(atMs * 1_000_000, atMs, "w", method, pathOf(method), "{\"body\": \"" + text + "\"}");
    }

    static String reply(String text, int second) {
        return "{\"agent_id\": \"ada\", \"body\": \"%s\", \"created_at\": \"2020-01-01T00:00:0%sZ\"}"
                .formatted(text, second);
    }

    static History.Submission post(String text) {
        return new History.Submission(text, "ada", PATH, text);
    }

    static Map<String, String> result(String id, String state) {
        return Map.of("entry", "5000-0", "id", id, "state", state);
    }

    static Map<String, String> request(long grantedMs, String method, int status, long tookMs) {
        return Map.of(
                "entry",
                (grantedMs + tookMs) + "-0",
                "worker",
                "w",
                "caller",
                "ada",
                "method",
                method,
                "path",
                pathOf(method),
                "status",
                String.valueOf(status),
                "granted_ms",
                String.valueOf(grantedMs),
                "took_ms",
                String.valueOf(tookMs),
                "error",
                "");
    }

    static Map<String, String> event(String epoch, long seq, int fence, String type, String data) {
        return Map.of(
                "entry",
                "5000-" + seq,
                "epoch",
                epoch,
                "seq",
                String.valueOf(seq),
                "fence",
                String.valueOf(fence),
                "type",
                type,
                "collection",
                collectionOf(data),
                "parent",
                "t",
                "data",
                data);
    }

    static History.Listing listing(String epoch, long seq, String... data) {
        String form = "{\"collection\": \"%s\", \"parent\": \"t\", \"data\": %s}";
        return new History.Listing(
                epoch,
                seq,
                Stream.of(data)
                        .map(item -> form.formatted(collectionOf(item), item))
                        .toList());
    }

    private static String collectionOf(String data) {
        return data.contains("thread_id") ? "threads" : "replies";
    }

    private static String pathOf(String method) {
        return method.equals("GET") ? "/metrics" : PATH;
    }

    @SafeVarargs
    private static <T> List<T> list(T... elements) {
        return new ArrayList<>(List.of(elements));
    }
}
