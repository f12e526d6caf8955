package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The boards and agents of every run, with their limits. */
final class Cast {
    static final Duration REQUEST_TIMEOUT = Duration.ofMillis(1_500);
    static final Duration WINDOW = Duration.ofSeconds(2);

    static final String COMES_AND_GOES = "extra";
    static final String SHARED_ACCOUNT = "desk-bot";
    static final String REVIEWED = "newcomer";
    static final List<String> WITH_TOKENS = List.of("ann", "bob", REVIEWED);
    static final Map<String, List<String>> CONFINED = Map.of("bob", List.of("old", "desk", "api"));

    /** The name under which the holder of the pool's token calls the proxy. No share binds it. */
    static final String OPERATOR = "operator";

    enum Kind {
        RENDEZVOUS_0_2,
        RENDEZVOUS_0_3,
        DESK,
        PLAIN
    }

    /** A limit whose {@code max} a reload switches between two values. */
    record Line(String kinds, int tight, int loose, Duration per, boolean eachAccount) {
        History.Limit limit(boolean isTight) {
            return new History.Limit(
                    List.of(kinds.split(",", -1)), isTight ? tight : loose, per.toMillis(), eachAccount);
        }
    }

    /** On the two rendezvous boards, the first two lines become {@code get_limit} and {@code post_limit}. */
    record Board(String name, Kind kind, List<Line> lines) {
        boolean isRendezvous() {
            return kind == Kind.RENDEZVOUS_0_2 || kind == Kind.RENDEZVOUS_0_3;
        }
    }

    // A quarantine lasts twice a board's longest short window, so those are kept to 3 s. No share's window is longer.
    static final List<Board> BOARDS = List.of(
            new Board(
                    "old",
                    Kind.RENDEZVOUS_0_2,
                    List.of(all("read", 6, 8, 2), all("write", 3, 4, 2), all("read,write", 14, 17, 3))),
            new Board(
                    "new",
                    Kind.RENDEZVOUS_0_3,
                    List.of(
                            all("read", 6, 8, 2),
                            all("write", 3, 4, 2),
                            all("thread", 1, 2, 3),
                            each("write", 1, 2, 1))),
            new Board(
                    "desk",
                    Kind.DESK,
                    List.of(
                            all("read", 5, 6, 1),
                            all("write", 3, 4, 2),
                            all("read,write", 16, 19, 3),
                            each("reply", 1, 2, 1))),
            new Board(
                    COMES_AND_GOES,
                    Kind.DESK,
                    List.of(all("read", 5, 7, 1), all("write", 3, 5, 3), all("thread", 1, 2, 2))),
            // Its window of 6 minutes is one whose tokens the workers restore from their disks.
            new Board(
                    "api",
                    Kind.PLAIN,
                    List.of(all("read", 2, 3, 1), all("read,write", 6, 9, 3), each("write", 3, 3, 360))));

    static final Map<String, List<Line>> SHARES = Map.of(
            "ann",
            List.of(all("read", 1, 2, 3), all("write", 1, 2, 3)),
            "bob",
            List.of(all("read,write", 2, 3, 3), all("thread", 1, 1, 3)),
            REVIEWED,
            List.of(all("write", 1, 2, 2)),
            "*",
            List.of(all("write", 1, 2, 2)),
            OPERATOR,
            List.of());

    private Cast() {}

    private static Line all(String kinds, int tight, int loose, int seconds) {
        return new Line(kinds, tight, loose, Duration.ofSeconds(seconds), false);
    }

    private static Line each(String kinds, int tight, int loose, int seconds) {
        return new Line(kinds, tight, loose, Duration.ofSeconds(seconds), true);
    }
}
