package io.boardpool.lab.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** From the signal to the leader until another worker leads, with the default lease. */
final class TakeoverBench {
    private TakeoverBench() {}

    static void run() throws Exception {
        Bench.row("Signal | Takeover, s");
        try (BenchPool pool = new BenchPool(Generation.V0_3)) {
            Map<String, Process> workers = new HashMap<>();
            Supplier<String> leader =
                    () -> requireNonNullElse(pool.redis.commands().hget(BenchPool.key(Key.LEADER), "worker"), "");
            Random random = new Random(1);
            int started = 0;
            for (boolean kill : List.of(false, true)) {
                Samples seconds = new Samples();
                for (int round = 0; round < (kill ? 3 : 7); round++) {
                    while (workers.size() < 2) {
                        String id = "worker-" + started++;
                        workers.put(id, pool.start(id, "", "--get-limit=1000").process());
                    }
                    Thread.sleep(2000 + random.nextInt(1000));
                    String old = leader.get();
                    Process process = requireNonNull(workers.remove(old));
                    long began = System.nanoTime();
                    if (kill) {
                        process.destroyForcibly();
                    } else {
                        process.destroy();
                    }
                    BenchPool.until(workers.values().iterator().next(), () -> workers.containsKey(leader.get()));
                    seconds.add((System.nanoTime() - began) / 1e9);
                }
                Bench.row(kill ? "SIGKILL" : "SIGTERM", seconds.spread(2));
            }
        }
    }
}
