package io.boardpool.coordinator.feed;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Sums the named sections up in the board's own fields of {@code poll}, which the status, the outbox and operators read.
 */
public final class SectionSummary {
    /** As many as {@code feed/poll.lua} lists at most. */
    private static final int DOUBTS_LISTED = 200;

    private SectionSummary() {}

    /** The fields that are out of date. */
    public static PollUpdate of(PollState board, List<PollState> sections) {
        PollUpdate summary = new PollUpdate();
        // A section that cannot be read must not keep the posts of the others in doubt.
        sections.stream()
                .filter(section -> !section.schedule().failures().failing()
                        && section.schedule().blocked().isEmpty())
                .filter(section -> !hasFailed(section) || mayHoldDoubt(section))
                .map(section -> section.copy().completeReadMs())
                .min(Long::compare)
                .filter(ms -> ms > 0)
                .ifPresent(ms -> summary.add(board.copy().completeAt(ms)));
        for (String field : List.of("last_success_ms", "news_failures", "news_failing", "read_failing")) {
            summary.set(
                    field,
                    highest(sections, field)
                            .map(section -> text(section, field))
                            .orElse(""));
        }
        sections.stream()
                .flatMap(section -> section.copy().clockOffsetMs().stream())
                .min(Long::compare)
                .ifPresent(ms -> summary.add(board.copy().setClockOffset(ms)));
        // A scan counts as one failure while it runs.
        summary.set(
                "read_failures",
                highest(sections, "read_failures")
                        .filter(section -> section.schedule().failures().count() > 1)
                        .map(section -> text(section, "read_failures"))
                        .orElse(""));
        highest(sections, "last_error_at_ms")
                .ifPresent(section -> summary.set("last_error", named(section, "last_error"))
                        .set("last_error_at_ms", text(section, "last_error_at_ms")));
        for (String field : List.of("scan_progress", "odd_warning", "cache_warning", "blocked")) {
            summary.set(
                    field,
                    sections.stream()
                            .filter(section -> section.hash().has(field))
                            .limit(3)
                            .map(section -> named(section, field))
                            .collect(Collectors.joining("; ")));
        }
        sections.stream()
                .flatMapToLong(section -> section.schedule().dueAtMs().stream())
                .min()
                .ifPresent(ms -> summary.add(board.schedule().scheduleAt(ms)));
        summary.fields().entrySet().removeIf(field -> field.getValue().equals(text(board, field.getKey())));
        return summary;
    }

    /** A scan counts as one failure while it runs. */
    private static boolean hasFailed(PollState section) {
        return section.news().failures().count() > 1
                || section.schedule().failures().count() > 1;
    }

    private static boolean mayHoldDoubt(PollState section) {
        return section.doubts().size() >= DOUBTS_LISTED
                || section.doubts().stream()
                        .anyMatch(post -> post.textOr("section", "").equals(section.section()));
    }

    /** Of the sections that have the field. */
    private static Optional<PollState> highest(List<PollState> sections, String field) {
        return sections.stream()
                .filter(section -> section.hash().has(field))
                .max(Comparator.comparing(section -> section.hash().numberOr(field, 0)));
    }

    private static String named(PollState section, String field) {
        return section.section() + ": " + text(section, field);
    }

    private static String text(PollState state, String field) {
        return state.hash().textOr(field, "");
    }
}
