package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Redis in a container, through the {@code docker} command. A container is removed when its server ends. */
final class DockerProgram extends RedisProgram {
    private static final Logger LOG = LoggerFactory.getLogger(DockerProgram.class);
    private static final Duration LIMIT = Duration.ofSeconds(15);

    private final boolean rootless;

    DockerProgram(boolean rootless) {
        this.rootless = rootless;
    }

    /** Present if an engine answers and has the image, or can pull it. */
    static Optional<RedisProgram> ifUsable() {
        try {
            // Unlike "docker info", this fails in every version of the client when there is no engine.
            String image = Shell.run(LIMIT, "docker", "images", "--quiet", RedisServer.DOCKER_IMAGE);
            if (image.lines().noneMatch(line -> line.matches("\\p{XDigit}+"))) {
                LOG.info("No Redis on the PATH; pulling {}", RedisServer.DOCKER_IMAGE);
                Shell.run(Duration.ofMinutes(5), "docker", "pull", "--quiet", RedisServer.DOCKER_IMAGE);
            }
            return Optional.of(
                    new DockerProgram(Shell.run(LIMIT, "docker", "info").contains("rootless")));
        } catch (IOException e) {
            LOG.debug("Docker is not usable: {}", e.getMessage());
            return Optional.empty();
        }
    }

    @Override
    List<String> startCommand(Path directory, int port, boolean detach, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("docker", "run", "--rm", "--detach=" + detach));
        command.addAll(List.of("--name", container(port), "--publish", "127.0.0.1:" + port + ":6379"));
        // The same path inside as outside, so that the directory that the server reports is one that we can use.
        command.addAll(List.of("--volume", directory + ":" + directory));
        // The data must stay the user's. Under a rootless engine, the container's root is that user.
        if (!rootless) {
            Object user = Files.getAttribute(directory, "unix:uid");
            command.addAll(List.of("--user", user + ":" + Files.getAttribute(directory, "unix:gid")));
        }
        command.addAll(List.of("--entrypoint", "redis-server", RedisServer.DOCKER_IMAGE));
        command.addAll(List.of("--protected-mode", "no", "--dir", directory.toString()));
        command.addAll(arguments);
        return command;
    }

    @Override
    void cleanUp(int port) {
        try {
            Shell.run(LIMIT, "docker", "rm", "--force", "--volumes", container(port));
        } catch (IOException e) {
            LOG.debug("{} was not removed: {}", container(port), e.getMessage());
        }
    }

    @Override
    String cliCommand(int port) {
        return "docker exec -i " + container(port) + " redis-cli";
    }

    private static String container(int port) {
        return "boardpool-redis-" + port;
    }
}
