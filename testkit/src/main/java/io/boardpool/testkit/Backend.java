package io.boardpool.testkit;

import io.boardpool.local.redis.NoRedisException;
import io.boardpool.local.redis.RedisInstall;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.testcontainers.DockerClientFactory;

/** Where a {@link TestRedis} runs. */
interface Backend {
    /** Returns once the server answers, with whatever it had saved. */
    void start();

    /** SIGKILL, if it runs. */
    void kill();

    /** Kills the server and deletes what it saved. It can be started again. */
    void discard();

    /** Makes backends from a port and arguments, as the system property {@code redis} asks. */
    static BiFunction<Integer, List<String>, Backend> choose(String mode) {
        return switch (mode) {
            case "local" -> local(RedisInstall.obtain());
            case "docker" -> {
                if (!hasDocker()) {
                    throw new NoRedisException(
                            "-Dredis=docker needs a Docker engine. Start one, or use -Dredis=local.");
                }
                yield containers();
            }
            case "auto" -> {
                Optional<RedisInstall> onPath = RedisInstall.onPath();
                if (onPath.isEmpty() && hasDocker()) {
                    yield containers();
                }
                yield local(onPath.orElseGet(RedisInstall::obtain));
            }
            default -> throw new IllegalArgumentException("-Dredis is '" + mode + "'. Use auto, local or docker.");
        };
    }

    private static BiFunction<Integer, List<String>, Backend> local(RedisInstall install) {
        return (port, arguments) -> new ProcessBackend(install, port, arguments);
    }

    private static BiFunction<Integer, List<String>, Backend> containers() {
        return ContainerBackend::new;
    }

    private static boolean hasDocker() {
        return DockerClientFactory.instance().isDockerAvailable();
    }
}
