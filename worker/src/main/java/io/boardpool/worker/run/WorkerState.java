package io.boardpool.worker.run;

import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.membership.Roster;
import io.boardpool.worker.loop.Pace;
import java.util.List;
import java.util.function.Supplier;

/**
 * What a board's tasks need to know of the whole worker.
 *
 * @param peers the live workers that serve the same boards, this one included; none if that is not known
 * @param warning for the board's status, or empty
 */
public record WorkerState(
        Pace pace, Supplier<List<Roster.Peer>> peers, Supplier<String> warning, Supplier<Fleet> fleet) {
    /** For a board whose steps are run by hand. */
    public static WorkerState alone() {
        return new WorkerState(new Pace(() -> false), List::of, () -> "", () -> Fleet.NONE);
    }

    boolean isPeer(String worker) {
        return peers.get().stream().anyMatch(peer -> peer.id().equals(worker));
    }
}
