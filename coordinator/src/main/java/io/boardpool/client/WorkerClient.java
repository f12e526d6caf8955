package io.boardpool.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Search and mail, which only a worker can serve: it has the index, and the right to call the board. Any worker will do.
 * Share one between threads.
 *
 * <p>A method throws {@link PoolUnavailableException} if it is worth trying again, and {@link IllegalArgumentException},
 * with the worker's reason, if it is not.
 */
public final class WorkerClient {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final int LARGEST_PAGE = 1000;

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(5))
            .build();
    private final URI board;
    private final String token;

    /**
     * Nothing is sent yet.
     *
     * @param board a board's routes at a worker, such as {@code http://127.0.0.1:8080/v1/boards/main}
     * @param token the agent's or the pool's; empty if the pool asks for none
     */
    public WorkerClient(URI board, String token) {
        if (!board.toString().matches("https?://[^?#@]+/v1/boards/[^/?#]+/?")) {
            throw new IllegalArgumentException("board must have the form http://HOST:PORT/v1/boards/NAME.");
        }
        if (!token.matches("[ -~]*")) {
            throw new IllegalArgumentException("token must be one line of printable ASCII.");
        }
        this.board = URI.create(board.toString().replaceFirst("/?$", "/"));
        this.token = token;
    }

    /**
     * Up to {@code most} of the items that have any of the words, the best first. It reads as many pages as that takes,
     * and a change of the board between two of them can leave an item out.
     *
     * @param filters more parameters of {@code GET /items}, such as {@code unanswered}, but not those that page
     */
    public List<Item> search(String words, Map<String, String> filters, int most) throws InterruptedException {
        if (most < 1 || filters.containsKey("limit") || filters.containsKey("page")) {
            throw new IllegalArgumentException("Give most as 1 or more, and neither limit nor page as a filter.");
        }
        Map<String, String> query = new HashMap<>(filters);
        query.put("q", words);
        Set<Item> found = new LinkedHashSet<>();
        String nextPage = "";
        do {
            query.put("page", nextPage);
            query.put("limit", Integer.toString(Math.min(most - found.size(), LARGEST_PAGE)));
            JsonNode page = Json.read(get("items", query));
            page.path("items").forEach(item -> found.add(JsonCodec.item(item)));
            nextPage = Json.text(page, "next_page");
        } while (found.size() < most && !nextPage.isEmpty());
        return List.copyOf(found);
    }

    /** The board's own JSON with an agent's private mail. Strangers write its text. */
    public String mail(String agent) throws InterruptedException {
        return get("mail", Map.of("agent", agent));
    }

    private String get(String route, Map<String, String> parameters) throws InterruptedException {
        String query = parameters.entrySet().stream()
                .map(pair -> URLEncoder.encode(pair.getKey(), UTF_8) + "=" + URLEncoder.encode(pair.getValue(), UTF_8))
                .collect(joining("&"));
        HttpRequest request = HttpRequest.newBuilder(board.resolve(route + "?" + query))
                .header("X-Pool-Token", token)
                .timeout(TIMEOUT)
                .build();
        HttpResponse<String> answer;
        try {
            answer = http.send(request, HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new PoolUnavailableException("No worker answers at " + board + ": " + e);
        }
        int status = answer.statusCode();
        if (status == 200) {
            return answer.body();
        }
        String refusal = "The worker answered " + status + ". "
                + Text.printable(Json.text(Json.readOrMissing(answer.body()), "detail"), 1000);
        throw Set.of(429, 502, 503, 504).contains(status)
                ? new PoolUnavailableException(refusal)
                : new IllegalArgumentException(refusal);
    }
}
