package io.boardpool.worker.compatibility;

import static io.boardpool.worker.compatibility.PoolAccess.API;
import static io.boardpool.worker.compatibility.PoolAccess.JSON;

import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Records the release whose jar comes first on the class path, into the new folder that the one argument names. It starts
 * {@code redis-server} from the PATH, and the release's practice board and worker.
 */
public final class ReleaseRecorder implements AutoCloseable {
    private final List<Process> processes = new ArrayList<>();

    private ReleaseRecorder() {}

    public static void main(String[] args) throws Exception {
        Path release = Files.createDirectory(Path.of(args[0]));
        // Replies have no ids on 0.2, so their keys are digests that a later release must compute alike.
        for (String generation : List.of("0.2", "0.3")) {
            try (ReleaseRecorder recorder = new ReleaseRecorder()) {
                recorder.record(generation, release);
            }
        }
    }

    private void record(String generation, Path release) throws Exception {
        Path folder = Files.createDirectory(release.resolve("board-" + generation));
        String redisPort = String.valueOf(freePort());
        String redisUri = "redis://127.0.0.1:" + redisPort;
        URI board = URI.create("http://127.0.0.1:" + freePort());
        String listen = "127.0.0.1:" + freePort();
        start(List.of("redis-server", "--bind", "127.0.0.1", "--port", redisPort, "--save", ""));
        startJar(
                List.of("practice-board", "--listen=" + board.getAuthority(), "--generation=" + generation),
                List.of("--activity=off", "--get-limit=100", "--post-limit=100", "--window=1s"));
        Scenario.await(
                "the board", () -> !PoolAccess.fetch(board + "/health", "").isEmpty());

        try (FaultProxy proxy = new FaultProxy(board);
                RedisClient redis = RedisClient.create(redisUri)) {
            Process worker = startJar(
                    List.of(
                            "run",
                            "--board=" + proxy.url(),
                            "--redis=" + redisUri,
                            "--listen=" + listen,
                            "--state-dir=" + folder.resolve("state")),
                    Scenario.FLAGS);
            PoolAccess pool = new PoolAccess(redis.connect().sync(), redisUri, "http://" + listen);
            try (Scenario scenario = new Scenario(pool, board)) {
                scenario.followTheBoard();
                boolean posts = generation.equals("0.3");
                if (posts) {
                    scenario.postInEveryWay(length -> {});
                    // The status hash and the state directory follow Redis once a second.
                    Thread.sleep(2500);
                    for (String list : Surface.LISTS) {
                        Files.write(release.resolve(list + ".txt"), Surface.list(list, pool));
                    }
                }
                ObjectNode answers = answers(pool, scenario).put("board_url", proxy.url());
                // SIGKILL, so that a post stays in flight.
                worker.destroyForcibly().waitFor();
                if (posts) {
                    scenario.leavePostInInbox();
                }
                Files.write(folder.resolve("redis.jsonl"), RedisDump.of(pool.redis()));
                write(folder.resolve("board.json"), JSON.readTree(PoolAccess.fetch(board + "/board.json", "")));
                write(
                        folder.resolve("recording.json"),
                        answers.putPOJO("post_ids", scenario.postIds()).put("ended_ms", System.currentTimeMillis()));
            }
        }
    }

    /** What the release says of its own data. */
    private static ObjectNode answers(PoolAccess pool, Scenario scenario) {
        ObjectNode answers = JSON.createObjectNode().set("listing", pool.get(API + "/items"));
        ObjectNode posts = answers.putObject("posts");
        scenario.postIds().forEach((name, id) -> posts.set(name, pool.get(API + "/posts/" + id)));
        return answers;
    }

    private static void write(Path file, Object json) throws IOException {
        Files.writeString(file, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(json) + "\n");
    }

    private Process startJar(List<String> args, List<String> more) throws IOException {
        List<String> java = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "io.boardpool.worker.cli.Main");
        return start(Stream.of(java, args, more).flatMap(List::stream).toList());
    }

    private Process start(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().keySet().removeIf(name -> name.startsWith("BOARDPOOL_"));
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
