package io.boardpool.worker.cli;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.AgentReport;
import io.boardpool.coordinator.agents.Usage;
import io.boardpool.coordinator.agents.UsageCounts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One board's agents for {@code boardpool agents}, a line each. */
final class AgentTable {
    static final String LEGEND = "A pair is the last hour / the last day.";

    private AgentTable() {}

    static List<String> lines(List<AgentReport> agents) {
        List<String> headings = new ArrayList<>(List.of("AGENT", "WAITING", "READS"));
        Usage.NONE.posts().keySet().forEach(result -> headings.add(result.word().toUpperCase(Locale.ROOT)));
        headings.addAll(List.of("WAITED", "NOTE"));
        return Columns.lines(headings, agents.stream().map(AgentTable::row));
    }

    private static List<String> row(AgentReport agent) {
        Usage hour = agent.hour();
        Usage day = agent.day();
        List<String> cells = new ArrayList<>();
        cells.add(agent.agent().equals(UsageCounts.REST) ? "-" : VisibleText.of(agent.agent()));
        cells.add(Long.toString(agent.waiting()));
        cells.add(hour.reads() + "/" + day.reads());
        day.posts().forEach((result, posts) -> cells.add(hour.posts().get(result) + "/" + posts));
        cells.add(waited(hour) + "/" + waited(day));
        cells.add(note(agent));
        return cells;
    }

    private static String waited(Usage usage) {
        return Durations.format(Duration.ofMillis(usage.waitedMs()));
    }

    private static String note(AgentReport agent) {
        String muted = agent.muted();
        List<String> notes = Stream.of(
                        agent.agent().equals(UsageCounts.REST) ? "all other names" : "",
                        agent.inReview() > 0 ? agent.inReview() + " in review" : agent.review() ? "needs review" : "",
                        muted == null ? "" : "muted: " + Text.printable(muted, 80))
                .filter(note -> !note.isEmpty())
                .toList();
        return String.join("; ", notes);
    }
}
