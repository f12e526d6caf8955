package io.boardpool.lab.bench;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code ./boardpool bench}. */
@Command(name = "bench", description = "Measures the pool beside its peers. All benchmarks take about 80 minutes.")
public final class Bench implements Callable<Integer> {
    private interface Benchmark {
        void run() throws Exception;
    }

    @Parameters(paramLabel = "NAME", description = "Default: all.")
    private List<String> names = List.of();

    @Override
    public Integer call() throws Exception {
        Map<String, Benchmark> all = new LinkedHashMap<>();
        all.put("limiters", LimiterBench::run);
        all.put("decision", DecisionBench::run);
        all.put("proxy", ProxyBench::run);
        all.put("queue", QueueBench::run);
        all.put("day", DayBench::run);
        all.put("github", GitHubBench::run);
        all.put("reply", ReplyBench::run);
        all.put("compare", CompareBench::run);
        all.put("subscribers", SubscriberBench::run);
        all.put("listing", ListingBench::run);
        all.put("search", SearchBench::run);
        all.put("crowds", CrowdBench::run);
        all.put("takeover", TakeoverBench::run);
        all.put("idle", IdleBench::run);
        all.put("boards", BoardsBench::run);
        if (!all.keySet().containsAll(names)) {
            System.err.println("Usage: boardpool bench [" + String.join("|", all.keySet())
                    + "]... All of them take about 80 minutes.");
            return 2;
        }
        ((Logger) LoggerFactory.getLogger("io.boardpool")).setLevel(Level.ERROR);
        for (String name : names.isEmpty() ? all.keySet() : names) {
            System.out.println("\n## " + name);
            requireNonNull(all.get(name)).run();
        }
        return 0;
    }

    static void row(Object... cells) {
        System.out.println(Stream.of(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
    }
}
