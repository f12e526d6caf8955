package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.config.AgentConfig;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where a worker listens and who may call it. */
final class HttpOptions {
    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Default: 127.0.0.1:8080, or the next free port.")
    private @Nullable InetSocketAddress listen;

    @Option(
            names = "--api-token",
            paramLabel = "TOKEN",
            description = "Callers must send it. Prefer the variable or a file: arguments show in ps.")
    private @Nullable String token;

    @Option(names = "--api-token-file", paramLabel = "FILE", description = "The same, from a file.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--allow-anonymous",
            paramLabel = "none|proxy|all",
            defaultValue = "none",
            description = "What is open without the token.")
    private HttpSettings.Anonymous anonymous;

    @Option(
            names = "--max-wait",
            paramLabel = "TIME",
            defaultValue = "15s",
            description = "How long the proxy lets a request wait to be sent. Default: 15s.")
    private Duration maxWait;

    Duration maxWait() {
        require(
                maxWait.toMillis() >= 100 && maxWait.toMinutes() < 10,
                "--max-wait is " + Durations.format(maxWait) + ". Use at least 100ms, and less than 10m.");

        return maxWait;
    }

    HttpSettings settings(Function<Path, String> read, List<AgentConfig> agents) {
        require(token == null || tokenFile == null, "The token is given twice. Use --api-token or --api-token-file.");
        String given = tokenFile == null ? token : read.apply(tokenFile).strip();
        require(
                given == null || Secret.fitsHeader(given),
                "The API token must be 1 to 1024 ASCII characters, without spaces.");
        InetSocketAddress address =
                listen == null ? new InetSocketAddress(InetAddress.getLoopbackAddress(), 8080) : listen;
        HttpSettings settings = new HttpSettings(address, listen == null, requireNonNullElse(given, ""), anonymous);
        require(
                settings.isLoopback() || given != null || anonymous == HttpSettings.Anonymous.ALL,
                "--listen is " + address.getHostString()
                        + ", which other machines can reach, and whoever calls can post as"
                        + " your agents. Add --api-token, or --allow-anonymous all.");
        return settings;
    }
}
