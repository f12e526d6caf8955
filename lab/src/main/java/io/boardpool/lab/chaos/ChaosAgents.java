package io.boardpool.lab.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Sets to work all who use the pool. On every board they want more than its budget has. */
final class ChaosAgents {
    private final List<ChaosBoard> boards;
    private final PoolHttp http;
    private final Random random;
    private final Map<ChaosBoard, Posters> posters = new LinkedHashMap<>();

    ChaosAgents(List<ChaosBoard> boards, PoolHttp http, Random random) {
        this.boards = boards;
        this.http = http;
        this.random = random;
        boards.stream()
                .filter(ChaosBoard::isPolled)
                .forEach(board -> posters.put(board, new Posters(board, http, random)));
    }

    /** Takes one step of the introductions, and says whether they are done. */
    boolean introduce() {
        return posters.values().stream().allMatch(Posters::introduce);
    }

    /** The reviews must go on after the agents have stopped, until the pool has settled. */
    void startReviewing(BackgroundTasks tasks) {
        posters.keySet()
                .forEach(board -> tasks.repeat(Duration.ofSeconds(1), new Reviewer(board, http, random)::review));
    }

    void start(BackgroundTasks tasks) {
        for (ChaosBoard board : boards) {
            // Two, since each is often stuck at a worker that has a fault.
            for (int reader = 0; reader < 2; reader++) {
                tasks.repeat(Duration.ofMillis(200), () -> http.proxyRead(board, Cast.OPERATOR));
            }
            tasks.repeat(Duration.ofMillis(600), () -> http.proxyRead(board, Choice.of(List.of("ann", "bob"), random)));
            if (!board.isPolled()) {
                tasks.repeat(Duration.ofMillis(300), () -> proxyWrite(board));
            }
        }
        posters.forEach((board, its) -> {
            tasks.repeat(Duration.ofMillis(600), its::postByToken);
            tasks.repeat(Duration.ofMillis(700), its::postByInbox);
            if (!board.name().equals(Cast.COMES_AND_GOES)) {
                Takers takers = new Takers(board, http, its, random);
                tasks.repeat(Duration.ofSeconds(10), takers::ask);
                its.writers().forEach(writer -> tasks.repeat(Duration.ofMillis(1_500), () -> takers.take(writer)));
            }
        });
    }

    /** An account soon uses up its long window. So a new one comes every 3 s, and the last ten go on trying. */
    private void proxyWrite(ChaosBoard board) throws InterruptedException {
        List<String> agents = new ArrayList<>(Cast.WITH_TOKENS);
        agents.addAll(List.of(Cast.OPERATOR, Cast.OPERATOR));
        String account = "account-" + (System.currentTimeMillis() / 3_000 - random.nextInt(10));
        http.proxyWrite(board, Choice.of(agents, random), account, Choice.of(Posters.PRIORITIES, random));
    }
}
