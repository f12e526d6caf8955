package io.boardpool.lab.chaos;

import io.boardpool.common.internal.Json;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import tools.jackson.databind.JsonNode;

/** Calls a board's routes on a random worker, with an agent's token or the operator's. */
final class PoolHttp {
    private final List<ChaosWorker> workers;
    private final ChaosConfig config;
    private final Random random;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    PoolHttp(List<ChaosWorker> workers, ChaosConfig config, Random random) {
        this.workers = workers;
        this.config = config;
        this.random = random;
    }

    /** Returns the body of a 200 or a 202, and nothing after any other answer or none. */
    Optional<JsonNode> post(ChaosBoard board, String route, String agent, Map<String, ?> body)
            throws InterruptedException {
        return send(request(board, route, agent).POST(HttpRequest.BodyPublishers.ofString(Json.write(body))))
                .filter(response -> response.statusCode() == 200 || response.statusCode() == 202)
                .map(response -> Json.read(response.body()));
    }

    void proxyRead(ChaosBoard board, String agent) throws InterruptedException {
        send(request(
                board,
                "/proxy" + ChaosBoard.PING + "?label=" + board.nextLabel(agent).text(),
                agent));
    }

    void proxyWrite(ChaosBoard board, String agent, String account, String priority) throws InterruptedException {
        send(request(board, "/proxy" + ChaosBoard.PING, agent)
                .header("Authorization", "Bearer " + Desk.secretOf(account))
                .header("X-Pool-Priority", priority)
                .POST(HttpRequest.BodyPublishers.ofString(
                        Json.write(Map.of("label", board.nextLabel(agent).text())))));
    }

    private HttpRequest.Builder request(ChaosBoard board, String route, String agent) {
        ChaosWorker worker = Choice.of(workers, random);
        return HttpRequest.newBuilder(worker.process().url().resolve("/v1/boards/" + board.name() + route))
                // Where the proxy passes it on, it names the worker as the pool's own does.
                .header("User-Agent", agent + " (+" + worker.id() + ")")
                .header("X-Pool-Token", config.tokenOf(agent))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofSeconds(3));
    }

    private Optional<HttpResponse<String>> send(HttpRequest.Builder request) throws InterruptedException {
        try {
            return Optional.of(http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        } catch (IOException workerIsAway) {
            return Optional.empty();
        }
    }
}
