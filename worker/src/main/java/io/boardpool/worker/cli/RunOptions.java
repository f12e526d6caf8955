package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.atLeast;
import static io.boardpool.worker.cli.UsageException.parsing;
import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.TrustedCertificates;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.ReplyLimit;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.GatewaySettings;
import io.boardpool.worker.board.Proxies;
import io.boardpool.worker.config.AgentConfig;
import io.boardpool.worker.config.BoardConfig;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.config.LimitReader;
import io.boardpool.worker.config.ProfileFile;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.poll.ProbeMode;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.rendezvous.Rendezvous;
import io.boardpool.worker.run.BoardSettings;
import io.boardpool.worker.run.Profile;
import io.boardpool.worker.run.WorkerSettings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that make a worker's settings. Related ones are checked together. */
final class RunOptions {
    enum ColdStart {
        GO,
        WAIT
    }

    @Option(
            names = "--board",
            paramLabel = "URL",
            description = "The board's base URL. Required, unless --config has it.")
    private @Nullable BoardUrl board;

    @Option(
            names = "--board-ca-file",
            paramLabel = "FILE",
            description = "A private certificate authority for the board, in PEM form.")
    private @Nullable Path boardCaFile;

    @Option(names = "--worker-id", paramLabel = "ID", description = "Default: the host name and the pid.")
    private @Nullable String workerId;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Default: boardpool in the user's state directory.")
    private @Nullable Path stateDir;

    @Option(
            names = "--history",
            paramLabel = "TIME",
            defaultValue = BuiltInProfiles.HISTORY_DAYS + "d",
            description =
                    "How far back a collection with since is read. Default: " + BuiltInProfiles.HISTORY_DAYS + "d.")
    private Duration history;

    @Option(
            names = "--lease",
            paramLabel = "TIME",
            defaultValue = "15s",
            description = "How long a dead leader keeps the lock. Default: 15s.")
    private Duration lease;

    @Option(
            names = "--request-timeout",
            paramLabel = "TIME",
            defaultValue = "10s",
            description = "For a whole request; a long poll gets its wait on top. Default: 10s.")
    private Duration requestTimeout;

    @Option(
            names = "--max-waiting-per-agent",
            paramLabel = "N",
            defaultValue = "100",
            description = "One agent's waiting posts. Default: 100.")
    private int maxWaitingPerAgent;

    @Option(
            names = "--max-waiting",
            paramLabel = "N",
            defaultValue = "10000",
            description = "All waiting posts. Default: 10000.")
    private int maxWaiting;

    @Option(
            names = "--max-replies-per-thread",
            paramLabel = "MAX/PER",
            description = "Replies of all agents in one thread, such as 3/1h. Default: no limit.")
    private @Nullable String maxRepliesPerThread;

    @Option(
            names = "--secrets-file",
            paramLabel = "FILE",
            description = "Agents' secrets, as boardpool secrets export writes them.")
    private @Nullable Path secretsFile;

    @Option(
            names = "--max-body",
            paramLabel = "SIZE",
            defaultValue = "64MiB",
            description = "The largest response, after decompression. Default: 64MiB.")
    private Values.Size maxBody;

    @Option(
            names = "--changes-retention",
            paramLabel = "TIME",
            defaultValue = "7d",
            description = "How long the stream keeps an event. Default: 7d.")
    private Duration changesRetention;

    @Option(
            names = "--cold-start",
            paramLabel = "go|wait",
            defaultValue = "go",
            description = "Whether to sit out a quarantine on an empty Redis. Default: go.")
    private ColdStart coldStart;

    @Option(
            names = "--redis-durable",
            arity = "0..1",
            fallbackValue = "true",
            paramLabel = "true|false",
            description =
                    "Your word that Redis loses no write that it acknowledged. Its restart then costs no quarantine.")
    private boolean redisDurable;

    @Option(
            names = "--contact",
            paramLabel = "TEXT",
            description = "A URL or an address for the board's owner, sent in the User-Agent.")
    private @Nullable String contact;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Mixin
    private ProfileOptions profiles;

    @Mixin
    private LimitOptions limits;

    @Mixin
    private PollOptions polling;

    @Mixin
    private HttpOptions http;

    /** The embedded Redis is durable, whatever {@code --redis-durable} says. */
    WorkerSettings settings(Map<String, String> environment, ServedConfig served, boolean embedded, InputFiles inputs) {
        Map<String, BoardSettings> all = new LinkedHashMap<>();
        Map<String, String> namesByUrl = new HashMap<>();
        served.boards().forEach((name, config) -> {
            BoardSettings settings = settingsOf(environment, config, embedded, inputs);
            String twin = namesByUrl.putIfAbsent(settings.url(), name);
            if (twin != null) {
                throw FileSettings.aboutBoard(
                        config,
                        name + " has the same url as " + twin
                                + ", which would give that board two budgets. Make them sections of one board.");
            }
            all.put(name, settings);
        });
        if (served.hasAllBoards()) {
            List<String> writes = all.values().stream()
                    .flatMap(settings -> settings.declared().spec().writes().keySet().stream())
                    .distinct()
                    .toList();
            served.agents().forEach(agent -> agent.checkLimits(writes));
        }
        return new WorkerSettings(
                http.settings(inputs::read, served.agents()),
                Proxies.of(environment),
                all,
                AgentConfig.fleetOf(served.agents()));
    }

    private BoardSettings settingsOf(
            Map<String, String> environment, Optional<BoardConfig> config, boolean embedded, InputFiles inputs) {
        List<String> sources = new ArrayList<>(
                List.of(config.map(own -> own.board().spelling()).orElse("")));
        Function<Path, String> read = file -> {
            sources.add(inputs.read(file));
            return inputs.read(file);
        };
        ProfileFile profile = profiles.file(config, read);
        try (FileSettings files = new FileSettings(command)) {
            files.applyDefaults(profile.defaults());
            config.ifPresent(files::apply);
            return files.checking(
                    () -> settingsOf(environment, config, profile.spec(), files, embedded, read, sources));
        }
    }

    /** Checks a profile's defaults without a board. */
    void checkDefaults(ProfileFile profile) {
        FileSettings files = new FileSettings(command);
        files.applyDefaults(profile.defaults());
        files.checking(() -> {
            check();
            limits.check(profile.spec());
            http.maxWait();
            return polling.settings(files::isSet);
        });
    }

    /** {@code read} adds the text of each file to {@code sources}. */
    private BoardSettings settingsOf(
            Map<String, String> environment,
            Optional<BoardConfig> config,
            ProfileSpec spec,
            FileSettings files,
            boolean embedded,
            Function<Path, String> read,
            List<String> sources) {
        BoardUrl url = board;
        if (url == null) {
            config.ifPresent(file -> file.board().refuse(file.name() + " has no url. Add the board's base URL."));
            throw new UsageException(
                    "--board is missing. Give the board's URL; boardpool practice-board starts one to try.");
        }
        if (!spec.nativeName().isEmpty()) {
            parsing("--board is ", () -> {
                Rendezvous.checkUrl(url.toString(), url);
                return url;
            });
        }
        check();
        BoardProfile declared = profiles.board(config, spec, history);
        RateLimitConfig rateLimits = limits.settings(declared, config, files::isSet, requestTimeout);
        Profile profile = ProfileOptions.assemble(declared);
        PollSettings poll = polling.settings(files::isSet);
        require(
                poll.probe() == ProbeMode.AUTO
                        || poll.probe() == ProbeMode.OFF
                        || profile.reads().probes().stream()
                                .anyMatch(probe ->
                                        probe.name().equals(poll.probe().word())),
                "--probe is " + poll.probe().word() + ", but the profile " + spec.name()
                        + " has no such probe. Use auto or off.");
        String id = workerId == null
                ? hostName(environment) + "-" + ProcessHandle.current().pid()
                : workerId;
        String userAgent = "boardpool/" + Version.NUMBER + (contact == null ? "" : " (+" + contact + ")");
        parsing("", () -> Proxies.of(environment).checkedFor(url));
        X509TrustManager trust = boardCaFile == null ? null : trustOf(read.apply(boardCaFile));
        boolean durable = redisDurable || embedded;
        List<Secret> secrets =
                secretsFile == null ? List.of() : SecretsFile.parse(secretsFile, read.apply(secretsFile), "mounted");
        return new BoardSettings(
                profile,
                declared,
                new WorkerIdentity(id, Version.NUMBER, url.toString(), lease, coldStart == ColdStart.WAIT, durable),
                new GatewaySettings(url, userAgent, maxBody.bytes(), declared::answers),
                rateLimits,
                poll,
                new Inbox.Bounds(maxWaitingPerAgent, maxWaiting, replyLimit()),
                secrets,
                changesRetention,
                http.maxWait(),
                stateDir == null ? defaultStateDir(environment) : stateDir,
                trust,
                Digests.of(sources.toArray(String[]::new)));
    }

    private ReplyLimit replyLimit() {
        String given = maxRepliesPerThread;
        return given == null
                ? ReplyLimit.NONE
                : new ReplyLimit(parsing("--max-replies-per-thread is ", () -> LimitReader.rate(given)));
    }

    private static X509TrustManager trustOf(String pem) {
        return parsing("--board-ca-file ", () -> TrustedCertificates.withJvmDefaults(pem));
    }

    private void check() {
        atLeast("--max-waiting-per-agent", maxWaitingPerAgent, 1);
        atLeast("--max-waiting", maxWaiting, 1);
        atLeast("--history", history, Duration.ofSeconds(1));
        atLeast("--lease", lease, Duration.ofMillis(500));
        atLeast("--request-timeout", requestTimeout, Duration.ofMillis(100));
        atLeast("--changes-retention", changesRetention, Duration.ofSeconds(1));
        require(
                requestTimeout.compareTo(Duration.ofHours(1)) <= 0,
                "--request-timeout is over an hour. Use at most 1h.");
        require(
                workerId == null || workerId.matches("[!-~]{1,128}"),
                "--worker-id must be 1 to 128 ASCII characters, without spaces.");
        require(
                contact == null || contact.matches("[ -~&&[^()]]{1,200}"),
                "--contact goes into a header. Use 1 to 200 ASCII characters, without parentheses.");
    }

    private static String hostName(Map<String, String> environment) {
        try {
            String given = environment.get("HOSTNAME");
            return given != null ? given : InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "localhost";
        }
    }

    static Path defaultStateDir(Map<String, String> environment) {
        String xdg = environment.getOrDefault("XDG_STATE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home", "."));
        return (xdg.isEmpty() ? Path.of(home, ".local", "state") : Path.of(xdg)).resolve("boardpool");
    }
}
