package io.boardpool.worker.cli;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.RedisServerInfo;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.board.BoardHttpClient;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.doctor.Doctor;
import io.boardpool.worker.doctor.DoctorRequests;
import io.boardpool.worker.doctor.Finding;
import io.boardpool.worker.run.BoardSettings;
import io.boardpool.worker.run.WorkerSettings;
import io.boardpool.worker.state.CheckpointFiles;
import io.boardpool.worker.state.StateDirectory;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        description =
                "Tries a profile, its board and a Redis, within the budget, and says what to expect and what to change.",
        footer = "%nIt takes the flags of run, and judges those settings. It exits with 1 if it finds a problem.")
final class DoctorCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private RunOptions options;

    @Mixin
    private PoolOptions pool;

    private boolean problems;

    @Override
    public Integer call() {
        WorkerSettings worker = options.settings(
                System.getenv(),
                ServedConfig.withoutAgents(pool.board(), pool.config()),
                pool.isEmbedded(),
                new InputFiles());
        BoardSettings settings = worker.board();
        try (RedisChoice choice = RedisChoice.open(pool, settings.stateDirectory())) {
            BoardRedis redis = new BoardRedis(choice.redis(), pool.board());
            Budget budget =
                    new Budget(redis, settings.rateLimits(), settings.identity().id());
            Backoff backoff = new Backoff(redis, settings.poll().backoff());
            BoardHttpClient client = new BoardHttpClient(worker.proxies()).trusting(settings.trust());
            Gateway gateway = new Gateway(client, settings.gateway(), budget, backoff::record, permit -> {});
            DoctorRequests requests = new DoctorRequests(
                    gateway, redis.ticker(), spec.commandLine().getErr()::println);
            Doctor doctor = new Doctor(settings, requests, this::print);
            if (doctor.examineRedis(RedisServerInfo.read(redis))) {
                StateDirectory directory = new StateDirectory(settings.stateDirectory(), redis.name(), settings.url());
                Membership membership = new Membership(redis, settings.identity(), settings.rateLimits());
                redis.useEpoch(membership.joinWithoutBinding(new CheckpointFiles(directory).load()));
                doctor.examineBoard();
            }
        }
        return problems ? 1 : 0;
    }

    private void print(Finding finding) {
        problems |= finding.level() == Finding.Level.PROBLEM;
        String level = finding.level().name().toLowerCase(Locale.ROOT);
        PrintWriter out = spec.commandLine().getOut();
        out.printf("%-8s %-12s %s%n", level, finding.topic(), Text.printable(finding.text(), 600));
    }
}
