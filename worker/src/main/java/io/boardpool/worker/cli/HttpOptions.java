package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.api.AgentTokens;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.config.AgentConfig;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
            description =
                    "Callers must send it, or an agent's own. Prefer the variable or a file: arguments show in ps.")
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
        HttpSettings settings =
                new HttpSettings(address, listen == null, requireNonNullElse(given, ""), tokensOf(agents), anonymous);
        if (!settings.agents().isEmpty()) {
            checkBesideAgents(settings);
        }
        require(
                settings.isLoopback() || given != null || anonymous == HttpSettings.Anonymous.ALL,
                "--listen is " + address.getHostString()
                        + ", which other machines can reach, and whoever calls can post as"
                        + " your agents. Add --api-token, or --allow-anonymous all.");
        return settings;
    }

    private static AgentTokens tokensOf(List<AgentConfig> agents) {
        Map<String, AgentTokens.Grant> grants = new HashMap<>();
        for (AgentConfig agent : agents) {
            AgentTokens.Grant grant =
                    new AgentTokens.Grant(agent.name(), agent.boards().map(Set::copyOf));
            agent.tokenSha256().ifPresent(digest -> grants.put(digest, grant));
        }
        return new AgentTokens(grants);
    }

    private static void checkBesideAgents(HttpSettings settings) {
        require(
                !settings.token().isEmpty(),
                "An agent has a token_sha256 and the pool has no token, so a caller without any could act as that agent."
                        + " Start the worker with --api-token-file or --api-token.");
        require(
                settings.anonymous() == HttpSettings.Anonymous.NONE,
                "An agent has a token_sha256, and --allow-anonymous would let a caller without a token act as that agent."
                        + " Start the worker without that flag.");
        settings.agents().grantOf(settings.token()).ifPresent(grant -> {
            throw new UsageException("The token of " + Text.quoted(grant.agent())
                    + " is the pool's own, which would make it the operator. Make another with boardpool token.");
        });
    }
}
