package io.boardpool.lab.chaos.check;

import java.util.ArrayList;
import java.util.List;

/** The verdict on a history. */
public record CheckReport(List<String> summary, List<String> violations) {
    private static final int MOST_SHOWN = 20;

    public boolean passed() {
        return violations.isEmpty();
    }

    public String text() {
        List<String> lines = new ArrayList<>(summary);
        lines.add("violations  " + violations.size());
        violations.stream().limit(MOST_SHOWN).forEach(violation -> lines.add("  " + violation));
        if (violations.size() > MOST_SHOWN) {
            lines.add("  and " + (violations.size() - MOST_SHOWN) + " more");
        }
        return String.join("\n", lines);
    }
}
