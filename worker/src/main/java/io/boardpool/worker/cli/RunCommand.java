package io.boardpool.worker.cli;

import io.boardpool.worker.board.BoardHttpClient;
import io.boardpool.worker.run.ProcessResources;
import io.boardpool.worker.run.Worker;
import io.boardpool.worker.run.WorkerSettings;
import java.net.BindException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Runs a worker. Start several: they share each board's budget, and one of them polls it.",
        footer = "%nEach flag is also BOARDPOOL_<FLAG> in the environment. Times have units: 300ms, 2s, 15m, 7d.")
final class RunCommand implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

    @Mixin
    RunOptions options;

    @Mixin
    PoolOptions pool;

    enum LogFormat {
        TEXT,
        JSON
    }

    @Option(names = "--log-format", paramLabel = "text|json", defaultValue = "text", description = "Default: text.")
    private LogFormat logFormat;

    @Override
    public void run() {
        SettingsFiles files = settings(System.getenv());
        WorkerSettings settings = files.first();
        if (logFormat == LogFormat.JSON) {
            JsonLog.use(settings.board().identity().id());
        }

        RedisChoice redis = RedisChoice.open(pool, settings.board().stateDirectory());
        ProcessResources process = ProcessResources.over(redis.redis(), new BoardHttpClient(settings.proxies()));
        Worker worker = new Worker(process, settings, files, redis::restartEmbedded);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(worker, redis), "shutdown"));
        if (redis.embedded() != null) {
            LOG.info("Using the embedded Redis: {}", redis.embedded().cliCommand());
        }
        try {
            worker.start();
        } catch (BindException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
        throw new UsageException(worker.refusal().join());
    }

    SettingsFiles settings(Map<String, String> environment) {
        return new SettingsFiles(
                inputs -> options.settings(environment, pool.served(inputs), pool.isEmbedded(), inputs));
    }

    private static void stop(Worker worker, RedisChoice redis) {
        try (redis) {
            worker.close();
        }
    }
}
