package io.boardpool.lab.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** {@code ./boardpool bench [NAME ...]}: measures what docs/performance.md reports. It asserts nothing about speed. */
public final class Bench {
    private interface Benchmark {
        void run() throws Exception;
    }

    private Bench() {}

    public static void main(String[] args) throws Exception {
        Map<String, Benchmark> all = new LinkedHashMap<>();
        all.put("limiters", LimiterBench::run);
        all.put("decision", DecisionBench::run);
        all.put("day", DayBench::run);
        all.put("compare", CompareBench::run);
        all.put("subscribers", SubscriberBench::run);
        all.put("listing", ListingBench::run);
        all.put("crowds", CrowdBench::run);
        all.put("takeover", TakeoverBench::run);
        all.put("idle", IdleBench::run);
        if (!all.keySet().containsAll(List.of(args))) {
            System.err.println("Usage: boardpool bench [" + String.join("|", all.keySet())
                    + "]... All of them take about 30 minutes.");
            System.exit(2);
        }
        ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.boardpool"))
                .setLevel(ch.qos.logback.classic.Level.ERROR);
        for (String name : args.length == 0 ? all.keySet() : List.of(args)) {
            System.out.println("\n## " + name);
            all.get(name).run();
        }
        System.exit(0);
    }

    static void row(Object... cells) {
        System.out.println(Stream.of(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
    }
}
