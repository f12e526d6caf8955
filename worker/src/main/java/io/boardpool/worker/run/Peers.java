package io.boardpool.worker.run;

import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.election.LeadBalancer;
import io.boardpool.coordinator.membership.Roster;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The worker's one heartbeat, and the handovers that follow from it. Without it, each board still beats and elects. */
final class Peers {
    private static final Logger LOG = LoggerFactory.getLogger(Peers.class);

    private final Roster roster;
    private final LeadBalancer balancer;

    private volatile List<Roster.Peer> current = List.of();
    private List<BoardRuntime> served = List.of();
    private String digest = "none";

    Peers(RedisConnections redis, String worker) {
        roster = new Roster(redis, worker);
        balancer = new LeadBalancer(worker);
    }

    /** This worker included; none while the roster cannot be reached. */
    List<Roster.Peer> current() {
        return current;
    }

    void beat(List<BoardRuntime> boards) {
        // A worker that cannot use some board is no peer of those that can, and so is handed none.
        List<BoardRuntime> joined =
                boards.stream().filter(BoardRuntime::lastHeartbeatWorked).toList();
        List<BoardRuntime> led = joined.stream().filter(BoardRuntime::leads).toList();
        if (joined.isEmpty()) {
            // Such a worker may have met a newer format, and then writes nothing more.
            leave();
            return;
        }
        if (!joined.equals(served)) {
            served = joined;
            digest = Digests.of(joined.stream().map(Peers::describe).sorted().toArray(String[]::new));
        }
        Map<String, Integer> before = counts();
        current = ask(led.size());
        if (!counts().keySet().containsAll(before.keySet())) {
            // Their boards now need this worker's own heartbeats.
            joined.forEach(board -> board.tasks.beatSoon());
        }
        List<String> successors = balancer.afterBeat(counts(), joined.size());
        for (int i = 0; i < Math.min(successors.size(), led.size()); i++) {
            led.get(i).membership.handOver(successors.get(i));
        }
    }

    void leave() {
        if (current.isEmpty()) {
            return;
        }
        current = List.of();
        try {
            roster.leave();
        } catch (RedisUnavailableException e) {
            LOG.debug("Could not leave the roster; the others will notice the silence.", e);
        }
    }

    private List<Roster.Peer> ask(int led) {
        try {
            return roster.beat(digest, led);
        } catch (RedisUnavailableException e) {
            LOG.debug("Could not reach the roster.", e);
            return List.of();
        }
    }

    private Map<String, Integer> counts() {
        return current.stream().collect(Collectors.toMap(Roster.Peer::id, Roster.Peer::led));
    }

    private static String describe(BoardRuntime board) {
        return board.redis().name() + " " + board.settings().rateLimits();
    }
}
