package io.boardpool.worker.poll;

import io.boardpool.common.Position;
import io.boardpool.common.internal.Json;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A complete read of one section, with what is needed to store its steps and to go on from them. */
final class Scan {
    /** What a scan has found waits this many pages at most, so that the events of a small board come in one order. */
    private static final int MOST_PAGES_HELD = 8;

    /**
     * One stored step.
     *
     * @param from where the stream stood when the scan began
     * @param seen what the pages since the last step showed, and {@code place} is the pager's
     */
    record Step(long beganMs, long copyMs, Position from, int pages, BoardDiff.Seen seen, JsonNode place) {
        /** Empty if any is damaged. */
        static List<Step> parse(List<String> notes) {
            return Json.readList("[" + String.join(",", notes) + "]", Step.class, Step::isComplete);
        }

        private boolean isComplete() {
            return Stream.of(from, seen, place).allMatch(Objects::nonNull)
                    && Stream.of(seen.threads(), seen.fields()).allMatch(Objects::nonNull);
        }
    }

    final Read read;
    final Position from;

    /** Whether the stored state no longer has the probe's value as the reason for it. */
    boolean tookTrigger;

    /** The events that it has published so far. */
    long changes;

    long loggedMs;
    private int steps;
    private int savedPages;

    Scan(Read read, Position from) {
        this.read = read;
        this.from = from;
    }

    /** Goes on after stored steps, which the read's diff and pager have been given. */
    Scan(Read read, List<Step> saved) {
        this(read, saved.get(0).from());
        Step last = saved.get(saved.size() - 1);
        read.resumeAfter(last.pages(), last.copyMs());
        steps = saved.size();
        savedPages = last.pages();
        tookTrigger = true;
    }

    int steps() {
        return steps;
    }

    boolean hasUnsavedPages() {
        return read.pages() > savedPages;
    }

    /** A first scan makes no events, and so has no order to keep. */
    boolean isTimeToSave(boolean loaded) {
        return !loaded || !read.diff.hasEdits() || read.pages() - savedPages >= MOST_PAGES_HELD;
    }

    String takeStep() {
        steps++;
        savedPages = read.pages();
        return Json.write(new Step(
                read.attempt.beganMs(), read.copyMs(), from, savedPages, read.diff.takeSeen(), read.pager.takePlace()));
    }

    String progress(boolean loaded) {
        return (loaded ? "scanning: " : "loading: ")
                + read.pages()
                + (read.pages() == 1 ? " page, " : " pages, ")
                + read.pager.progress();
    }
}
