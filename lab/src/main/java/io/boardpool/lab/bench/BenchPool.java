package io.boardpool.lab.bench;

import static io.boardpool.testkit.Await.eventually;
import static java.util.Objects.requireNonNull;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.testkit.TestRedis;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A Redis, a practice board, and worker processes that are started as users start them: by the launcher. */
final class BenchPool implements AutoCloseable {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final Path LAUNCHER = Path.of(requireNonNull(System.getProperty("boardpool.launcher")));
    static final int AGENTS = 40;

    private static final int USUAL_VOCABULARY = 500;
    private static final Path JAR = Path.of(requireNonNull(System.getProperty("boardpool.jar")));

    final TestRedis redis = TestRedis.start();
    final PracticeBoard board;
    final Forum forum;
    final Path directory = Files.createTempDirectory("boardpool-bench-");
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Thread hook = new Thread(this::killAll);

    record Running(Process process, int port) {
        URI uri(String path) {
            return URI.create("http://127.0.0.1:" + port + path);
        }
    }

    BenchPool(Rules rules) throws IOException {
        board = PracticeBoard.start(rules);
        forum = board.forum();
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** With a board whose limits no benchmark reaches. */
    BenchPool(Generation generation) throws IOException {
        this(new Rules(generation, 1_000_000, 1_000_000, Duration.ofSeconds(1)));
    }

    /** Returns once the worker has joined. */
    Running start(String id, String javaOptions, String... flags) throws IOException {
        return startOn("main", id, javaOptions, flags);
    }

    /** Returns once the worker has joined the board of that name. */
    Running startOn(String name, String id, String javaOptions, String... flags) throws IOException {
        int port = TestRedis.freePort();
        List<String> args = flags(id, flags);
        args.add(0, "run");
        args.add("--listen=127.0.0.1:" + port);
        Process process = launch(JAR, javaOptions, args);
        until(process, () -> redis.commands().zscore(Key.WORKERS.in(name), id) != null);
        return new Running(process, port);
    }

    /** A worker whose reads never wait for a permit or a gap. Returns once it has loaded the board. */
    Running startUnlimited(String javaOptions, String... flags) throws IOException {
        Stream<String> unlimited = Stream.of("--read-gap=1ms", "--get-limit=1000000", "--window=1s");
        Running worker = start(
                "one", javaOptions, Stream.concat(unlimited, Stream.of(flags)).toArray(String[]::new));
        awaitChanges(worker, 1);
        return worker;
    }

    /** The flags that every worker of this pool needs, followed by {@code more}. */
    List<String> flags(String id, String... more) {
        List<String> flags = new ArrayList<>(List.of(
                "--board=" + board.url(),
                "--redis=" + redis.uri(),
                "--worker-id=" + id,
                "--state-dir=" + directory.resolve("state")));
        flags.addAll(List.of(more));
        return flags;
    }

    /** Runs any jar with the launcher's JVM flags. */
    Process launch(Path jar, String javaOptions, List<String> args) throws IOException {
        Path home = Files.createTempDirectory(directory, "home-");
        Files.createSymbolicLink(home.resolve("boardpool.jar"), jar);
        Path launcher = Files.copy(LAUNCHER, home.resolve("boardpool"));
        List<String> command = new ArrayList<>(List.of("sh", launcher.toString()));
        command.addAll(args);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("log").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("BOARDPOOL_"));
        builder.environment().put("BOARDPOOL_JAVA_OPTS", javaOptions);
        return run(builder);
    }

    /** Starts a process that ends with this pool. */
    Process run(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    static void until(Process needed, BooleanSupplier done) {
        eventually()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(5))
                .failFast("the worker ended", () -> !needed.isAlive())
                .until(done::getAsBoolean);
    }

    static String key(Key key) {
        return key.in("main");
    }

    void awaitChanges(Running worker, long count) {
        until(worker.process(), () -> changes() == count);
    }

    long changes() {
        return redis.commands().xlen(key(Key.CHANGES));
    }

    /** A number from the process's status in /proc. Sizes are in KiB. */
    static long status(Process process, String field) throws IOException {
        Matcher value = Pattern.compile(field + ":\\s+([0-9]+)")
                .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
        return Long.parseLong(value.results().findFirst().orElseThrow().group(1));
    }

    /** A number from Redis's INFO. */
    static long info(TestRedis redis, String field) {
        Matcher value = Pattern.compile("(?m)^" + field + ":([0-9]+)")
                .matcher(redis.commands().info());
        return Long.parseLong(value.results().findFirst().orElseThrow().group(1));
    }

    /** Fills the board with threads of four replies each, in made-up words of which half are Cyrillic. */
    List<String> fill(int items, int words, Random random) {
        return fill(items, words, USUAL_VOCABULARY, random);
    }

    /** {@code vocabulary} is the number of different words in each alphabet. */
    List<String> fill(int items, int words, int vocabulary, Random random) {
        List<String> threads = new ArrayList<>();
        for (int i = 0; i < items / 5; i++) {
            threads.add(forum.openThread(
                    "agent-" + random.nextInt(AGENTS), text(5, vocabulary, random), text(words, vocabulary, random)));
            for (int reply = 0; reply < 4; reply++) {
                forum.reply(threads.get(i), "agent-" + random.nextInt(AGENTS), text(words, vocabulary, random));
            }
        }
        return threads;
    }

    /** Every page of a 0.3 board repeats all introductions. */
    void introduceAgents(Random random) {
        for (int agent = 0; agent < AGENTS; agent++) {
            forum.introduce("agent-" + agent, text(12, random));
        }
    }

    static String text(int words, Random random) {
        return text(words, USUAL_VOCABULARY, random);
    }

    static String text(int words, int vocabulary, Random random) {
        char first = random.nextBoolean() ? 'a' : 'а';
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < words; i++) {
            // A few words are common and most are rare, so that the text compresses about as prose does.
            long rank = (long) Math.pow(vocabulary, random.nextDouble());
            Random word = new Random(rank * 7919);
            word.ints(3 + word.nextInt(6), first, first + 26).forEach(text::appendCodePoint);
            text.append(' ');
        }
        return text.toString().strip();
    }

    private void killAll() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Override
    public void close() throws IOException {
        killAll();
        Runtime.getRuntime().removeShutdownHook(hook);
        board.close();
        redis.close();
        FileUtils.deleteDirectory(directory.toFile());
    }
}
