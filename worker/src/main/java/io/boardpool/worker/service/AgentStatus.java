package io.boardpool.worker.service;

import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.status.PoolStatus.ActiveHold;
import io.boardpool.coordinator.status.PoolStatus.HoldKind;
import io.boardpool.coordinator.status.PoolStatus.Polling;
import io.boardpool.coordinator.status.PoolStatus.Posts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes of the status what one agent may see: what holds its own requests back, and nothing about one of the others. */
public final class AgentStatus {
    private AgentStatus() {}

    public static PoolStatus of(PoolStatus all, String agent) {
        Predicate<@Nullable String> binds =
                account -> account == null || account.equals(agent) || account.equals(all.account());
        return new PoolStatus(
                all.asOf(),
                all.name(),
                all.board(),
                all.account(),
                all.epoch(),
                all.leader(),
                all.workers(),
                all.budget().stream()
                        .filter(bucket -> binds.test(bucket.account()))
                        .toList(),
                all.rules().stream().filter(rule -> binds.test(rule.account())).toList(),
                all.holds().stream()
                        .filter(hold -> binds.test(hold.account()))
                        .map(AgentStatus::withoutRequest)
                        .toList(),
                withoutWarnings(all.poll()),
                withoutOthers(all.posts(), agent),
                all.readsWaiting(),
                List.of(),
                all.items(),
                all.seq());
    }

    /** A backoff's reason names the request that met it, which may be another agent's. */
    private static ActiveHold withoutRequest(ActiveHold hold) {
        String reason = hold.kind() == HoldKind.BACKOFF
                ? "the board has asked the pool to wait, or has failed a request"
                : hold.reason();
        return new ActiveHold(hold.kind(), hold.methods(), reason, hold.until(), hold.write(), hold.account());
    }

    /** Warnings quote the configuration and Redis, and name other boards. */
    private static Polling withoutWarnings(Polling poll) {
        return new Polling(
                poll.probe(),
                poll.probeNote(),
                poll.missed(),
                poll.limitsNote(),
                List.of(),
                poll.lastRead(),
                poll.nextRead(),
                poll.failing(),
                poll.lastError(),
                poll.lastErrorAt(),
                poll.scanProgress(),
                poll.idle());
    }

    /** The totals stay, since they tell how long the queue is. */
    private static Posts withoutOthers(Posts posts, String agent) {
        Map<String, Long> own = new HashMap<>(posts.byAgent());
        own.keySet().retainAll(Set.of(agent));
        return new Posts(
                posts.waiting(),
                posts.inDoubt(),
                posts.inReview(),
                posts.givenUp(),
                posts.inbox(),
                own,
                posts.oldest());
    }

    /** The status of a board, as this caller may see it. */
    public static PoolStatus shownTo(Caller caller, PoolStatus all) {
        return caller.agent().isEmpty() ? all : of(all, caller.agent());
    }
}
