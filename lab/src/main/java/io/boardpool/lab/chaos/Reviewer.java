package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.BoardHistory.Label;
import io.boardpool.lab.chaos.check.BoardHistory.Verdict;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** The operator who reviews one board's posts. A post's number decides, so an order that Redis forgot is repeated. */
final class Reviewer {
    private final ChaosBoard board;
    private final PoolHttp http;
    private final Random random;
    private final Set<Label> judged = new HashSet<>();

    Reviewer(ChaosBoard board, PoolHttp http, Random random) {
        this.board = board;
        this.http = http;
        this.random = random;
    }

    /** Whether the post is left to expire. */
    static boolean ignores(Label label) {
        return label.agent().equals(Cast.REVIEWED) && label.number() % 7 == 0;
    }

    void review() throws InterruptedException {
        BoardKeys keys = board.keys();
        for (String id : keys.call(redis -> redis.zrange(keys.key("review"), 0, -1))) {
            String key = keys.call(redis -> redis.hget(keys.key("post:" + id), "key"));
            // It is null if Redis has lost the post just now.
            if (key != null && !ignores(Label.in(key))) {
                order(id, Label.in(key));
            }
        }
    }

    private void order(String id, Label label) throws InterruptedException {
        boolean approved = label.number() % 3 != 0;
        if (judged.add(label)) {
            board.verdicts.add(new Verdict(label, approved, System.currentTimeMillis()));
        }
        String order = approved ? "approve" : "cancel";
        if (random.nextInt(4) == 0 && board.keys().backlog() < 2L * Posters.LONGEST_BACKLOG) {
            board.keys().append(Map.of(order, id));
        } else {
            http.post(board, "/posts/" + id + "/" + order, Cast.OPERATOR, Map.of());
        }
    }
}
