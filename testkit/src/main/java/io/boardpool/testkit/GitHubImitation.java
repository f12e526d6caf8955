package io.boardpool.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/**
 * The issues of the repository {@code acme/api}, written from GitHub's documentation, on the practice board's server.
 * As GitHub does, it names later pages and a moved issue by the repository's id. Every caller counts as one user.
 */
public final class GitHubImitation implements AutoCloseable {
    private static final String BY_NAME = "/repos/acme/api/issues";
    private static final String BY_ID = "/repositories/1/issues";
    private static final Pattern ROUTE =
            Pattern.compile("(" + BY_NAME + "|" + BY_ID + ")(?:/([0-9]{1,9}))?(/comments)?");
    private static final long FIRST_COMMENT_ID = 5_000_000_000L;

    /** A request, and the status of its answer. */
    public record Exchange(Arrival request, int status) {}

    /** An issue, or a comment on one. */
    private record Entry(long id, int issue, String author, String body, Instant created, Instant updated) {}

    private final PracticeBoard server = PracticeBoard.start(new Rules(Generation.V0_3, 1, 1, Duration.ofSeconds(1)));
    private final GitHubLimits limits;
    private final List<Entry> issues = new ArrayList<>();
    private final List<Entry> comments = new ArrayList<>();
    private final List<Exchange> exchanges = new ArrayList<>();

    public GitHubImitation(GitHubLimits limits) {
        this.limits = limits;
        server.intercept(
                (arrival, own) -> arrival.target().equals("/robots.txt") ? Answer.text(404, "") : serve(arrival));
    }

    public URI url() {
        return server.url();
    }

    /** Returns the issue's number. */
    public synchronized int open(String author, String body, Instant at) {
        int number = issues.size() + 1;
        issues.add(new Entry(number, number, author, body, at, at));
        return number;
    }

    /** Returns the comment's id. It moves the issue's {@code updated_at}. */
    public synchronized long comment(int issue, String author, String body, Instant at) {
        Entry old = issues.get(issue - 1);
        issues.set(issue - 1, new Entry(issue, issue, old.author(), old.body(), old.created(), at));
        long id = FIRST_COMMENT_ID + comments.size();
        comments.add(new Entry(id, issue, author, body, at, at));
        return id;
    }

    /** All requests but those for robots.txt, in order. */
    public synchronized List<Exchange> exchanges() {
        return List.copyOf(exchanges);
    }

    private synchronized Answer serve(Arrival request) {
        Answer answer = limits.charge(
                limits.refusal(request.method().equals("POST"), request.at()).orElseGet(() -> route(request)));
        exchanges.add(new Exchange(request, answer.status()));
        return answer;
    }

    private Answer route(Arrival request) {
        Matcher route = ROUTE.matcher(URI.create(request.target()).getPath());
        int issue = route.matches() && route.group(2) != null ? Integer.parseInt(route.group(2)) : 0;
        boolean ofComments = route.matches() && route.group(3) != null;
        boolean isPost = request.method().equals("POST");
        if (!route.matches() || issue > issues.size() || isPost != (issue > 0 && ofComments)) {
            return Answer.json(404, "{\"message\": \"Not Found\"}");
        }
        String base = "http://" + request.headers().get("host");
        if (isPost) {
            long id = comment(issue, "bot", Json.text(Json.read(request.body()), "body"), Instant.now());
            return Answer.json(201, Json.write(json(comments.get(comments.size() - 1), base)))
                    .withHeader("Location", base + BY_NAME + "/comments/" + id);
        }
        if (issue == 0) {
            return page(request, base, ofComments);
        }
        return route.group(1).equals(BY_NAME)
                ? Answer.text(301, "").withHeader("Location", base + BY_ID + "/" + issue)
                : conditional(request, Json.write(json(issues.get(issue - 1), base)));
    }

    /** Issues come newest first, and comments oldest first. */
    private Answer page(Arrival request, String base, boolean ofComments) {
        String query = request.target().replaceFirst("^[^?]*\\??", "");
        Map<String, String> parameters = new HashMap<>();
        for (String pair : query.split("&", -1)) {
            String[] parts = URLDecoder.decode(pair, UTF_8).split("=", 2);
            parameters.put(parts[0], parts[parts.length - 1]);
        }
        Instant since = Instant.parse(parameters.getOrDefault("since", Instant.EPOCH.toString()));
        int size = Math.min(Integer.parseInt(parameters.getOrDefault("per_page", "30")), 100);
        int page = Integer.parseInt(parameters.getOrDefault("page", "1"));
        List<Entry> all = new ArrayList<>(ofComments ? comments : issues);
        all.removeIf(entry -> entry.updated().isBefore(since));
        if (!ofComments) {
            Collections.reverse(all);
        }
        List<ObjectNode> shown = all.stream()
                .skip((page - 1L) * size)
                .limit(size)
                .map(entry -> json(entry, base))
                .toList();
        Answer answer = conditional(request, Json.write(shown));
        String next = base + BY_ID + (ofComments ? "/comments?" : "?") + query.replaceFirst("&page=[0-9]+", "")
                + "&page=" + (page + 1);
        return page * size < all.size() ? answer.withHeader("Link", "<" + next + ">; rel=\"next\"") : answer;
    }

    private static Answer conditional(Arrival request, String body) {
        String etag = '"' + Digests.of(request.target(), body) + '"';
        boolean unchanged = etag.equals(request.headers().get("if-none-match"));
        return (unchanged ? new Answer(304, Map.of(), "") : Answer.json(200, body)).withHeader("ETag", etag);
    }

    private static ObjectNode json(Entry entry, String base) {
        ObjectNode json = Json.object().put("id", entry.id());
        if (entry.id() < FIRST_COMMENT_ID) {
            json.put("number", entry.issue())
                    .put("title", "Issue " + entry.issue())
                    .put("state", "open")
                    .put("locked", false);
        } else {
            json.put("issue_url", base + BY_NAME + "/" + entry.issue());
        }
        json.putObject("user").put("login", entry.author());
        return json.put("body", entry.body())
                .put(
                        "created_at",
                        entry.created().truncatedTo(ChronoUnit.SECONDS).toString())
                .put(
                        "updated_at",
                        entry.updated().truncatedTo(ChronoUnit.SECONDS).toString());
    }

    @Override
    public void close() {
        server.close();
    }
}
