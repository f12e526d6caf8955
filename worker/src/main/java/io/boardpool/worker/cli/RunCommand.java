package io.boardpool.worker.cli;

import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.server.EmbeddedRedis;
import io.boardpool.coordinator.server.NoRedisException;
import io.boardpool.worker.run.Worker;
import io.boardpool.worker.run.WorkerSettings;
import java.net.BindException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "run",
        description = "Runs a worker. Start several: they share one budget, and one of them polls.",
        footer = "%nEach flag is also BOARDPOOL_<FLAG> in the environment. Times have units: 300ms, 2s, 15m, 7d.")
final class RunCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

    @Mixin
    private RunOptions options;

    @Mixin
    private PoolOptions pool;

    @Override
    public Integer call() {
        WorkerSettings settings = options.settings(System.getenv());
        UsageException.require(
                !pool.isEmbedded() || System.getenv("KUBERNETES_SERVICE_HOST") == null,
                "--redis is missing. In Kubernetes each pod would get a budget of its own, so name the Redis that all share.");
        Redis redis = pool.open();
        EmbeddedRedis embedded = pool.isEmbedded()
                ? EmbeddedRedis.startOrJoin(settings.stateDirectory().resolve("redis"), pool.embeddedPort())
                : null;
        Worker worker = new Worker(settings, redis, () -> revive(embedded));
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> {
                            try (embedded;
                                    redis) {
                                worker.close();
                            }
                        },
                        "shutdown"));
        if (embedded != null) {
            LOG.info("Using the embedded Redis: {}", embedded.cliCommand());
        }
        try {
            worker.start();
        } catch (BindException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
        throw new UsageException(worker.awaitRefusal());
    }

    private static void revive(@Nullable EmbeddedRedis embedded) {
        try {
            if (embedded != null) {
                embedded.ensureRunning();
            }
        } catch (NoRedisException e) {
            throw new RedisUnavailableException(String.valueOf(e.getMessage()), e);
        }
    }
}
