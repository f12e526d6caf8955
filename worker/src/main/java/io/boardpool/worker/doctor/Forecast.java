package io.boardpool.worker.doctor;

import io.boardpool.common.internal.Durations;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.poll.ProbeMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * The traffic and the delay that these settings give on this board.
 *
 * @param working the probes that work, best first
 */
record Forecast(PollSettings poll, Duration crawlDelay, List<ProbeMode> working, ReadCost read) {

    /** What one read of a changed board takes. */
    record ReadCost(long requests, long bytes) {}

    List<Finding> findings() {
        ProbeMode probe = working.stream()
                .filter(mode -> poll.probe() == ProbeMode.AUTO || poll.probe() == mode)
                .findFirst()
                .orElse(ProbeMode.OFF);
        Duration interval =
                Durations.max(probe == ProbeMode.EVENTS ? Duration.ofSeconds(25) : poll.probeInterval(), crawlDelay);
        Duration gap = Durations.max(poll.readGap(), crawlDelay);
        double scheduled = read.requests()
                * perMinute(Durations.max(poll.readMin().plus(poll.readMax()).dividedBy(2), gap));
        double quiet = scheduled + (probe == ProbeMode.OFF ? 0 : perMinute(interval));
        String late = "up to " + Durations.format(poll.readMax());
        String polled = "within " + Durations.format(interval.plus(interval.dividedBy(5)));
        String delay = switch (probe) {
            case EVENTS ->
                "New items arrive " + (crawlDelay.isZero() ? "within a second" : "within the Crawl-delay")
                        + " on a quiet board, and within " + Durations.format(gap)
                        + " on a busy one. Plain status changes and removals take " + late + ".";
            case METRICS -> "New items, status changes and removals arrive " + polled + ".";
            case HEALTH -> "Threads arrive " + polled + ", but replies take " + late + ".";
            case AUTO, OFF -> "With no probe, every change takes " + late + ".";
        };
        String traffic = String.format(
                Locale.ROOT,
                "About %.1f GET a minute on a quiet board. A change adds a read of %d GET and about %d KiB.",
                quiet,
                read.requests(),
                (read.bytes() + 1023) / 1024);
        boolean best = working.isEmpty() || working.get(0) == probe;
        String advice = best
                ? " To hear sooner, for more traffic, shorten "
                        + (probe == ProbeMode.METRICS ? "--probe-interval." : "--read-interval.")
                : " --probe auto would do better.";
        return List.of(
                Finding.ok("traffic", traffic),
                best && probe != ProbeMode.OFF
                        ? Finding.ok("delay", delay + advice)
                        : Finding.note("delay", delay + advice));
    }

    private static double perMinute(Duration interval) {
        return 60_000.0 / Math.max(1, interval.toMillis());
    }
}
