package io.boardpool.worker.run;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.election.Election;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.state.SessionKeeper;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This worker's place among a board's workers: the steps that join, beat, elect and leave. */
final class MembershipSteps {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipSteps.class);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(400);

    /** The status calls a worker silent after 5 s. */
    private static final Duration LONGEST_OWN_BEAT = Duration.ofSeconds(3);

    /** How long a successor has to take the lock, once it knows. */
    private static final Duration TIME_TO_TAKE_OVER = Duration.ofSeconds(3);

    /** What the latest heartbeat showed. */
    enum State {
        UNTRIED,
        JOINED,
        REDIS_AWAY,
        REFUSED
    }

    private final SessionKeeper session;
    private final Membership membership;
    private final Election election;
    private final BoardTasks tasks;
    private final WorkerState worker;
    private final AtomicReference<@Nullable String> successor = new AtomicReference<>();

    private final AtomicBoolean termWasMissed = new AtomicBoolean();

    private volatile State state;
    private volatile String refusal = "";
    private volatile boolean hasJoined;

    MembershipSteps(
            SessionKeeper session,
            Membership membership,
            Election election,
            BoardTasks tasks,
            WorkerState worker,
            State state) {
        this.session = session;
        this.membership = membership;
        this.election = election;
        this.tasks = tasks;
        this.worker = worker;
        this.state = state;
    }

    State state() {
        return state;
    }

    Optional<String> refusal() {
        return state == State.REFUSED ? Optional.of(refusal) : Optional.empty();
    }

    void noteRenaming() {
        membership.noteRenaming();
    }

    /** For the leader's tasks. One that gets no term sleeps, and the next successful renewal wakes it. */
    Optional<Term> termOrWake() {
        Optional<Term> term = election.term();
        if (term.isEmpty()) {
            termWasMissed.set(true);
        }
        return term;
    }

    /** Whether this board's secrets and holds are in Redis, so that its tasks may send. */
    boolean mayWork() {
        return hasJoined && state != State.REFUSED;
    }

    /**
     * Joins the board's pool if need be, and shows this worker as alive.
     *
     * @throws JoinRefusedException if this worker does not belong on this Redis
     */
    void beat() {
        try {
            session.beat();
        } catch (JoinRefusedException e) {
            refusal = String.valueOf(e.getMessage());
            state = State.REFUSED;
            throw e;
        } catch (RedisUnavailableException e) {
            state = State.REDIS_AWAY;
            throw e;
        }
        boolean resumed = !hasJoined || state != State.JOINED;
        hasJoined = true;
        state = State.JOINED;
        if (resumed) {
            tasks.repeating().filter(task -> task != tasks.beating()).forEach(task -> task.wake());
        }
    }

    /** Returns when to call again. A refusal is logged unless {@code quietly}, and each only once. */
    Duration beatOnce(boolean quietly) {
        Optional<String> before = refusal();
        try {
            beat();
        } catch (JoinRefusedException e) {
            if (!quietly && !refusal().equals(before)) {
                LOG.warn("{} Nothing is sent meanwhile; trying again.", e.getMessage());
            }
            return SECOND;
        }
        Pace pace = worker.pace();
        // A leader shows its peers as alive whenever it renews the lease.
        return Durations.min(
                pace.unlessWatched(SECOND),
                pace.scaledByBoards(SECOND, isLedByPeer() ? Pace.LONGEST : LONGEST_OWN_BEAT));
    }

    /** Returns when to call again. A leader that is not {@code healthy} gives way. */
    Duration electOnce(boolean healthy) {
        boolean led = election.term().isPresent();
        boolean wasLedByPeer = isLedByPeer();
        String next = successor.getAndSet(null);
        Duration latest;
        try {
            if (next != null) {
                handOverNow(next);
            }
            latest = election.electOnce(healthy);
        } finally {
            boolean leads = election.term().isPresent();
            if (led != leads || (leads && termWasMissed.getAndSet(false))) {
                tasks.polling().wake();
                tasks.showing().wake();
                // The leader's heartbeat stores its limits and warnings for the status.
                tasks.beatSoon();
            } else if (wasLedByPeer && !isLedByPeer()) {
                tasks.beatSoon();
            }
        }
        Pace pace = worker.pace();
        Duration own = election.term().isPresent()
                ? pace.scaledByBoards(SECOND, Pace.LONGEST)
                : Durations.min(pace.unlessWatched(LOOK_INTERVAL), pace.scaledByBoards(LOOK_INTERVAL, Pace.LONGEST));
        return Durations.min(own, latest);
    }

    /** Has the election's next step pass the lead to that worker. */
    void handOver(String to) {
        successor.set(to);
        tasks.electing().wake();
    }

    /** For when the election's task has stopped. */
    void handOverNow(String to) {
        election.handOver(to, TIME_TO_TAKE_OVER.plus(worker.pace().delayOfNotice()));
    }

    /** Takes this worker off the board's list, once nothing beats any more. Returns whether it was the last there. */
    boolean leave() {
        try {
            if (state == State.JOINED) {
                // This copies the time of the last writes to the state directory.
                session.beat();
            }
            return hasJoined && membership.leave();
        } catch (RedisUnavailableException | JoinRefusedException e) {
            LOG.debug("Could not sign off; the others will notice the silence.", e);
            return false;
        }
    }

    private boolean isLedByPeer() {
        return worker.isPeer(election.leader());
    }
}
