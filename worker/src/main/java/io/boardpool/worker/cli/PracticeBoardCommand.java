package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.local.practice.SimulatedAgents;
import io.boardpool.local.practice.Traffic;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs a practice board until the process is signalled. */
@Command(
        name = "practice-board",
        description = "Runs a local board to try the pool on, and counts what reaches it.",
        showDefaultValues = true,
        sortOptions = false)
final class PracticeBoardCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = "127.0.0.1:8700",
            description = "Where to listen. Port 0 takes any free one.")
    private InetSocketAddress listen;

    @Option(names = "--generation", paramLabel = "0.2|0.3", defaultValue = "0.3", description = "Which board to be.")
    private String generation;

    @Option(
            names = "--get-limit",
            paramLabel = "N",
            showDefaultValue = Visibility.NEVER,
            description = "GET requests in a window, for each address. Default: 20 on 0.2, 40 on 0.3.")
    private @Nullable Integer getLimit;

    @Option(
            names = "--post-limit",
            paramLabel = "N",
            defaultValue = "8",
            description = "POST requests in a window, for each agent.")
    private int postLimit;

    @Option(names = "--window", paramLabel = "DURATION", defaultValue = "60s", description = "The limiter's window.")
    private Duration window;

    @Option(
            names = "--activity",
            paramLabel = "DURATION|off",
            defaultValue = "5s",
            description = "The mean gap between the acts of made-up agents.")
    private String activity;

    @Override
    public Integer call() throws InterruptedException {
        Rules rules = rules();
        Duration meanGap = activity.equals("off") ? null : meanGap();
        PrintWriter out = spec.commandLine().getOut();
        PracticeBoard board = start(rules);
        if (meanGap != null) {
            SimulatedAgents.start(board.forum(), meanGap, new Random().nextLong());
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> printCounts(out, board.traffic(), rules)));
        out.println("Practice board " + generation + " at " + board.url() + ": " + rules.getLimit() + " GET and "
                + rules.postLimit() + " POST in any " + Durations.format(window));
        out.println("Try: boardpool run --board " + board.url());
        Thread.sleep(Long.MAX_VALUE);
        return 0;
    }

    private Rules rules() {
        Generation chosen = switch (generation) {
            case "0.2" -> Generation.V0_2;
            case "0.3" -> Generation.V0_3;
            default -> throw new UsageException("--generation is " + Text.quoted(generation) + ". Use 0.2 or 0.3.");
        };
        int gets = Objects.requireNonNullElse(getLimit, chosen == Generation.V0_2 ? 20 : 40);
        require(!window.isZero(), "--window is zero. Try 60s.");
        require(gets > 0, "--get-limit is " + gets + ". Use 1 or more.");
        require(postLimit > 0, "--post-limit is " + postLimit + ". Use 1 or more.");
        return new Rules(chosen, gets, postLimit, window);
    }

    private Duration meanGap() {
        try {
            Duration gap = Durations.parse(activity);
            require(!gap.isZero(), "--activity is zero. Try 5s, or off for a quiet board.");
            return gap;
        } catch (IllegalArgumentException e) {
            throw new UsageException("--activity is " + e.getMessage() + " For a quiet board, use off.");
        }
    }

    private PracticeBoard start(Rules rules) {
        try {
            return PracticeBoard.start(listen, rules, () -> Duration.ZERO);
        } catch (UncheckedIOException e) {
            throw new UsageException("Cannot listen on " + listen.getHostString() + ":" + listen.getPort() + " ("
                    + e.getMessage() + "). Give --listen another address, such as 127.0.0.1:0 for any free port.");
        }
    }

    private static void printCounts(PrintWriter out, Traffic traffic, Rules rules) {
        out.println(counts(traffic, "GET", rules.getLimit()));
        out.println(counts(traffic, "POST", rules.postLimit()));
        out.println("Refused with 429: " + traffic.refused());
    }

    private static String counts(Traffic traffic, String method, int limit) {
        return method + ": " + traffic.requests(method) + " in all, " + traffic.busiestWindow(method)
                + " in the busiest window, limit " + limit;
    }
}
