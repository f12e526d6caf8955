package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Interceptor;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The steps that tests of polling take on a pool. */
public final class PollSteps {
    public static final String PAGE_ONE = "/board.json?limit=500&offset=0";
    public static final String PAGE_TWO = "/board.json?limit=500&offset=500";

    /** The status of each answer to /board.json. */
    public final List<Integer> pageStatuses = new CopyOnWriteArrayList<>();

    private final TestPool pool;

    /** A probe falls due long before the scheduled read, so that a test can move the clock to it alone, but later than any wait ends. */
    public PollSteps(TestPool pool) {
        this.pool = pool.with("--probe-interval=2m");
        onPages((arrival, page) -> page.get());
    }

    /** A leader whose first read has worked. */
    public SteppedWorker load(String... flags) {
        SteppedWorker worker = pool.stepped(flags).lead();
        assertThat(worker.awaitRead()).isEmpty();
        return worker;
    }

    /** Intercepts /board.json and no other route. */
    public void onPages(Interceptor interceptor) {
        pool.on("/board.json", (arrival, own) -> {
            Answer answer = interceptor.answer(arrival, own);
            pageStatuses.add(answer.status());
            return answer;
        });
    }

    /** The path and query of every request, in order. */
    public List<String> targets() {
        return pool.arrivals().stream().map(Arrival::target).toList();
    }

    public long requests(String prefix) {
        return targets().stream().filter(target -> target.startsWith(prefix)).count();
    }

    /** A field of the {@code poll} hash, or the empty string. */
    public String field(String name) {
        return pool.field(Key.POLL, name);
    }

    /** Moves the clock past a time in the {@code poll} hash, unless that is missing or has passed. */
    public void advanceTo(String field) {
        pool.clock.advancePast(pool.number(Key.POLL, field));
    }

    public Duration until(String field) {
        return Duration.ofMillis(pool.number(Key.POLL, field) - pool.clock.nowMs());
    }
}
