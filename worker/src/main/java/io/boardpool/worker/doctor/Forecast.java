package io.boardpool.worker.doctor;

import io.boardpool.common.internal.Durations;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.poll.Probe;
import io.boardpool.worker.poll.ProbeMode;
import io.boardpool.worker.poll.ReadChecks;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The traffic and the delay that these settings give on this board.
 *
 * @param working the probes that work, best first
 */
record Forecast(ReadChecks checks, PollSettings poll, Duration crawlDelay, List<Probe> working, ReadCost read) {

    /** What one read of a changed board takes. */
    record ReadCost(long requests, long bytes) {}

    List<Finding> findings() {
        Optional<Probe> probe = working.stream()
                .filter(each ->
                        poll.probe() == ProbeMode.AUTO || poll.probe().word().equals(each.name()))
                .findFirst();
        return List.of(traffic(probe), delay(probe));
    }

    private Finding traffic(Optional<Probe> probe) {
        Duration betweenReads =
                Durations.max(poll.readMin().plus(poll.readMax()).dividedBy(2), poll.gap(crawlDelay));
        double quiet = read.requests() * perMinute(betweenReads)
                + probe.map(this::probesPerMinute).orElse(0.0);
        return Finding.ok(
                "traffic",
                String.format(
                        Locale.ROOT,
                        "About %.1f GET a minute on a quiet board. A change adds a read of %d GET and about %d KiB.",
                        quiet,
                        read.requests(),
                        (read.bytes() + 1023) / 1024));
    }

    private Finding delay(Optional<Probe> probe) {
        String unprobed = "With no probe, every change takes up to " + Durations.format(poll.readMax()) + ".";
        ReadChecks.Delay delay = probe.map(used -> checks.delay(used, poll, crawlDelay))
                .orElse(new ReadChecks.Delay(unprobed, "--read-interval"));
        boolean best = working.stream().findFirst().equals(probe);
        String text = delay.text()
                + (best
                        ? " To hear sooner, for more traffic, shorten " + delay.flag() + "."
                        : " --probe auto would do better.");
        return best && probe.isPresent() ? Finding.ok("delay", text) : Finding.note("delay", text);
    }

    private double probesPerMinute(Probe probe) {
        return perMinute(
                Durations.max(probe.longPoll().isZero() ? poll.probeInterval() : probe.longPoll(), crawlDelay));
    }

    private static double perMinute(Duration interval) {
        return 60_000.0 / Math.max(1, interval.toMillis());
    }
}
