package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.BoardHistory.Reservation;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import tools.jackson.databind.JsonNode;

/** Writers that compete for the newest question on one board. One that gets it answers, often too late, or does not. */
final class Takers {
    private final ChaosBoard board;
    private final PoolHttp http;
    private final Posters posters;
    private final Random random;
    private volatile String question = "";

    Takers(ChaosBoard board, PoolHttp http, Posters posters, Random random) {
        this.board = board;
        this.http = http;
        this.posters = posters;
        this.random = random;
        ask();
    }

    void ask() {
        question = board.forum().openThread("host", "A question", "Who answers this?");
    }

    void take(String writer) throws InterruptedException {
        String thread = question;
        long askedMs = System.currentTimeMillis();
        Optional<JsonNode> taken =
                http.post(board, "/take", Cast.OPERATOR, Map.of("agent", writer, "thread", thread, "ttl", "2s"));
        if (taken.isEmpty()) {
            return;
        }
        long fromMs = System.currentTimeMillis();
        long untilMs = Instant.parse(taken.get().path("until").asString()).toEpochMilli();
        Thread.sleep(random.nextInt(500, 4_000));
        // A reply ends the reservation, so it is certain only until now.
        board.reservations.add(
                new Reservation(thread, writer, askedMs, fromMs, Math.min(untilMs, System.currentTimeMillis())));
        if (random.nextInt(3) > 0) {
            posters.append(writer, thread, "normal", taken.get().path("once").asString());
        }
    }
}
