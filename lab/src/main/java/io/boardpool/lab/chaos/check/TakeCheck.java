package io.boardpool.lab.chaos.check;

import io.boardpool.lab.chaos.check.BoardHistory.Reservation;
import java.util.ArrayList;
import java.util.List;

/** No two agents hold one thread at once, unless Redis forgot the first reservation. */
final class TakeCheck {
    private TakeCheck() {}

    static List<String> violations(BoardHistory board) {
        List<String> violations = new ArrayList<>();
        List<Reservation> all = board.reservations();
        for (int i = 0; i < all.size(); i++) {
            for (Reservation earlier : all.subList(0, i)) {
                if (clash(earlier, all.get(i), board)) {
                    violations.add("take: %s and %s both held %s"
                            .formatted(earlier.agent(), all.get(i).agent(), earlier.thread()));
                }
            }
        }
        return violations;
    }

    private static boolean clash(Reservation one, Reservation other, BoardHistory board) {
        long bothFromMs = Math.max(one.fromMs(), other.fromMs());
        return one.thread().equals(other.thread())
                && !one.agent().equals(other.agent())
                && bothFromMs < Math.min(one.untilMs(), other.untilMs())
                && board.breaksBetween(Math.min(one.askedMs(), other.askedMs()), bothFromMs).stream()
                        .noneMatch(BoardHistory.Break::forgot);
    }
}
