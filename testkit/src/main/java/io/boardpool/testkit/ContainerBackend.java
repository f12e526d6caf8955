package io.boardpool.testkit;

import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import io.boardpool.local.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.DockerImageName;

/** Redis in a container. A killed container is started again and not replaced, so it keeps what it saved. */
final class ContainerBackend implements Backend {
    private static final int INNER_PORT = 6379;
    private static final String READY = "Ready to accept connections";

    private final int port;
    private final List<String> arguments;
    private @Nullable GenericContainer<?> container;

    ContainerBackend(int port, List<String> arguments) {
        this.port = port;
        this.arguments = arguments;
    }

    @Override
    public void start() {
        if (container == null) {
            container = create();
            container.start();
            return;
        }
        GenericContainer<?> stopped = container;
        long before = timesReady(stopped);
        stopped.getDockerClient().startContainerCmd(stopped.getContainerId()).exec();
        await().atMost(Duration.ofSeconds(30)).until(() -> timesReady(stopped) > before);
    }

    private GenericContainer<?> create() {
        GenericContainer<?> created = new GenericContainer<>(DockerImageName.parse(RedisServer.DOCKER_IMAGE));
        created.setCommand(
                Stream.concat(Stream.of("redis-server", "--save", "", "--appendonly", "no"), arguments.stream())
                        .toArray(String[]::new));
        created.addExposedPort(INNER_PORT);
        // Docker's own choice of port would be on every interface, and another one after each restart.
        PortBinding binding =
                new PortBinding(Ports.Binding.bindIpAndPort("127.0.0.1", port), ExposedPort.tcp(INNER_PORT));
        created.withCreateContainerCmdModifier(
                command -> command.getHostConfig().withPortBindings(binding));
        created.setWaitStrategy(Wait.forLogMessage(".*" + READY + ".*", 1));
        return created;
    }

    private static long timesReady(GenericContainer<?> container) {
        return container.getLogs().lines().filter(line -> line.contains(READY)).count();
    }

    @Override
    public void kill() {
        GenericContainer<?> running = container;
        if (running != null && running.isRunning()) {
            running.getDockerClient().killContainerCmd(running.getContainerId()).exec();
            await().until(() -> !running.isRunning());
        }
    }

    @Override
    public void discard() {
        if (container != null) {
            container.stop();
            container = null;
        }
    }
}
