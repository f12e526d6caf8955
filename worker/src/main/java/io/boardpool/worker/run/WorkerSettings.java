package io.boardpool.worker.run;

import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.board.Proxies;
import java.util.Map;

/**
 * All that a worker is told, already checked.
 *
 * @param boards by name, in the order of the configuration; at least one
 */
public record WorkerSettings(HttpSettings http, Proxies proxies, Map<String, BoardSettings> boards, Fleet fleet) {
    /** The first board. All have the same state directory, and the same id and version in their {@link WorkerIdentity}. */
    public BoardSettings board() {
        return boards.values().iterator().next();
    }
}
