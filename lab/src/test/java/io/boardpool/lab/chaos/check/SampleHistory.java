package io.boardpool.lab.chaos.check;

import io.boardpool.lab.chaos.check.BoardHistory.Break;
import io.boardpool.lab.chaos.check.BoardHistory.Entries;
import io.boardpool.lab.chaos.check.BoardHistory.Hit;
import io.boardpool.lab.chaos.check.BoardHistory.Hold;
import io.boardpool.lab.chaos.check.BoardHistory.Label;
import io.boardpool.lab.chaos.check.BoardHistory.Listing;
import io.boardpool.lab.chaos.check.BoardHistory.Reservation;
import io.boardpool.lab.chaos.check.BoardHistory.Submission;
import io.boardpool.lab.chaos.check.BoardHistory.Verdict;
import io.boardpool.lab.chaos.check.History.Limit;
import io.boardpool.lab.chaos.check.History.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A small clean history for a test to damage. The board {@code main} has two epochs and four posts: ada's 1 and the
 * reviewed neo's 2 were sent, ada's 3 failed, and neo's 4 was rejected. The board {@code api} is only proxied.
 */
final class SampleHistory {
    static final String OPEN =
            "{\"thread_id\": \"t\", \"agent_id\": \"host\", \"status\": \"open\", \"created_at\": \"2020-01-01T00:00:00Z\"}";
    static final String CLOSED = OPEN.replace("open", "closed");
    private static final String PATH = "/thread/t/reply";
    static final Label ONE = label("ada", 1);
    static final Label TWO = label("neo", 2);
    static final Label THREE = label("ada", 3);
    static final Label FOUR = label("neo", 4);

    final List<History.Injection> faults = new ArrayList<>(
            Stream.of("reload-limits reload-shares reload-board reload-broken redis-old-snapshot redis-empty redis-kill"
                            .concat(" slot-move failover-planned failover-kill")
                            .split(" ", -1))
                    .map(kind -> new History.Injection(100, kind, ""))
                    .toList());
    final List<Version> versions = list(version(0, 2, 1));
    final List<History.Pause> pauses = list();
    final List<Hit> hits = list(get(1000, label("eve", 5)), get(1100, Label.NONE), post(1200, ONE), post(1300, TWO));
    final List<Hit> apiHits = list(get(1000, new Label("eve", "api", 1)), post(1100, new Label("eve", "api", 2)));
    final List<String> replies = list(reply(ONE, 1), reply(TWO, 2));
    final List<Submission> submissions = list(submission(ONE), submission(TWO), submission(THREE), submission(FOUR));
    final List<Verdict> verdicts = list(new Verdict(TWO, true, 1250), new Verdict(FOUR, false, 1250));
    final List<Reservation> reservations = list(new Reservation("t", "ada", 3000, 3010, 6000));
    final List<Break> breaks = list(loss(0, 0));
    final List<Hold> holds = list(new Hold("backoff:get", "GET", 2000, 3000));
    final List<Listing> listings = list(listing("a", 1, OPEN), listing("b", 1, OPEN, reply(ONE, 1)));
    final List<Map<String, String>> requests = list(request(990, "GET", 200, 20));
    final List<Map<String, String>> changes = list(
            event("a", 1, 5, "baseline", "{}"),
            event("a", 2, 5, "added", reply(ONE, 1)),
            event("b", 1, 1, "baseline", "{}"),
            event("b", 2, 2, "added", reply(TWO, 2)),
            event("b", 3, 2, "changed", CLOSED));
    final List<Map<String, String>> results =
            list(result(ONE, "sent"), result(TWO, "sent"), result(THREE, "failed"), result(FOUR, "cancelled"));
    final List<String> otherThreads = list();
    final List<String> incidents = list();
    String redis = "forgetful";

    History history() {
        ObjectNode thread = (ObjectNode) History.JSON.readTree(CLOSED);
        thread.set("replies", History.JSON.readTree(replies.toString()));
        BoardHistory main = new BoardHistory(
                "main",
                true,
                hits,
                Stream.concat(Stream.of(thread), otherThreads.stream().map(History.JSON::readTree))
                        .toList(),
                List.of(),
                submissions,
                verdicts,
                reservations,
                breaks,
                holds,
                listings,
                requests,
                changes,
                results);
        BoardHistory api = new BoardHistory(
                "api", false, apiHits, List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(),
                List.of(), List.of(), List.of(), List.of());
        History.Setup setup =
                new History.Setup(1, redis, 1000, 500, List.of("neo"), Map.of("bob", List.of("api")), 0, 10_000);
        return new History(setup, faults, versions, pauses, List.of(main, api), incidents);
    }

    /** Makes it the history of another kind of Redis, which never broke and so has one epoch. */
    void withoutBreaks(String kind) {
        redis = kind;
        breaks.clear();
        listings.remove(1);
        changes.subList(2, 5).clear();
        append("added", reply(TWO, 2));
        append("changed", CLOSED);
    }

    /** {@code main} allows so many reads a second, and each agent so many writes. */
    static Version version(long atMs, int reads, int share) {
        return new Version(
                atMs,
                Map.of(
                        "main",
                        List.of(
                                new Limit(List.of("read"), reads, 1000, false),
                                new Limit(List.of("write"), 2, 1000, false),
                                new Limit(List.of("read", "write"), 8, 5000, false),
                                new Limit(List.of("thread"), 1, 4000, true)),
                        "api",
                        List.of(new Limit(List.of("read", "write"), 2, 1000, false))),
                Map.of(
                        "*", List.of(new Limit(List.of("write"), share, 1000, false)),
                        "eve", List.of(new Limit(List.of("read"), 1, 1000, false))));
    }

    /** A break between the two epochs, which lost the posts with these numbers: after the first, up to the second. */
    static Break loss(int after, int last) {
        return new Break(4000, true, Map.of("inbox", new Entries("10-" + after, "10-" + last)));
    }

    /** Puts one more reply on the board, and appends its event. */
    void publish(String reply) {
        replies.add(reply);
        append("added", reply);
    }

    void append(String type, String data) {
        Map<String, String> last = changes.get(changes.size() - 1);
        changes.add(event(History.text(last, "epoch"), History.number(last, "seq") + 1, 5, type, data));
    }

    static Label label(String agent, int number) {
        return new Label(agent, "main", number);
    }

    static Hit get(long atMs, Label label) {
        return new Hit(atMs * 1_000_000, atMs, "w", "", "GET", pathOf("GET") + "?label=" + label.text(), "");
    }

    static Hit post(long atMs, Label label) {
        return new Hit(atMs * 1_000_000, atMs, "w", label.agent(), "POST", PATH, label.text());
    }

    static Hit thread(long atMs, String account) {
        return new Hit(atMs * 1_000_000, atMs, "w", account, "POST", "/thread", "");
    }

    static String reply(Label label, int second) {
        return "{\"agent_id\": \"%s\", \"body\": \"%s\", \"created_at\": \"2020-01-01T00:00:0%sZ\"}"
                .formatted(label.agent(), label.text(), second);
    }

    static Submission submission(Label label) {
        return submission(label, "normal", "");
    }

    static Submission submission(Label label, String priority, String once) {
        return new Submission("10-" + label.number(), label, label.agent(), "t", priority, once);
    }

    static Map<String, String> result(Label label, String state) {
        return Map.of(
                "entry", "5000-" + label.number(), "id", "10-" + label.number(), "key", label.text(), "state", state);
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
                (epoch.equals("a") ? "3000-" : "5000-") + seq,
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

    static Listing listing(String epoch, long seq, String... data) {
        String form = "{\"collection\": \"%s\", \"parent\": \"t\", \"data\": %s}";
        return new Listing(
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
