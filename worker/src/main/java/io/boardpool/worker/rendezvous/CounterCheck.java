package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.Pager;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Asks {@code /metrics} in place of a scheduled scan. Its counters show the status changes and removals that no event
 * tells of. Any answer but one that matches the stored items calls for the scan.
 */
final class CounterCheck implements Pager {
    private final Start start;
    private boolean answered;
    private boolean matches;

    CounterCheck(Start start) {
        this.start = start;
    }

    @Override
    public Optional<Page> next() {
        return answered ? Optional.empty() : Optional.of(new Page(CounterProbe.METRICS.route(), Map.of()));
    }

    @Override
    public String accept(Outcome.Answered answer) {
        answered = true;
        matches = !answer.age().isCached()
                && CounterProbe.METRICS.read(answer).filter(this::matchesItems).isPresent();
        return "";
    }

    /** A repeated introduction moves only the time. */
    private boolean matchesItems(JsonNode counters) {
        String updatedAt = Timestamps.plain(Json.text(counters, CounterProbe.UPDATED_AT));
        return updatedAt.equals(Timestamps.plain(start.state().copy().updatedAt()))
                && ProbeExpectations.match(counters, start.diff().index());
    }

    @Override
    public boolean skip(int status) {
        answered = true;
        return true;
    }

    @Override
    public Coverage coverage() {
        return matches ? Coverage.COUNTERS_MATCH : Coverage.AMBIGUOUS;
    }

    @Override
    public Summary summary() {
        return new Summary("", new PollUpdate(), false, false);
    }
}
