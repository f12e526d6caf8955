package io.boardpool.lab.bench;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Redis, a practice board, and worker processes that are started as users start them: by the launcher. */
final class Rig implements AutoCloseable {
    final TestRedis redis = TestRedis.start();
    final PracticeBoard board;
    final Path directory = Files.createTempDirectory("boardpool-bench-");
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Thread hook = new Thread(this::killAll);

    record Running(Process process, int port) {}

    Rig(Rules rules) throws IOException {
        board = PracticeBoard.start(rules);
        Runtime.getRuntime().addShutdownHook(hook);
    }

    static Rules unlimited(Generation generation) {
        return new Rules(generation, 1_000_000, 1_000_000, Duration.ofSeconds(1));
    }

    /** Returns once the worker has joined. */
    Running start(String id, String javaOptions, String... flags) throws IOException {
        int port = TestRedis.freePort();
        List<String> args = new ArrayList<>(List.of(
                "run",
                "--board=" + board.url(),
                "--redis=" + redis.uri(),
                "--worker-id=" + id,
                "--listen=127.0.0.1:" + port,
                "--state-dir=" + directory.resolve("state")));
        args.addAll(List.of(flags));
        Process process = launch(Path.of(System.getProperty("boardpool.jar")), javaOptions, args);
        until(process, () -> redis.commands().zscore(key(Key.WORKERS), id) != null);
        return new Running(process, port);
    }

    /** Runs any jar with the launcher's JVM flags. */
    Process launch(Path jar, String javaOptions, List<String> args) throws IOException {
        Path home = Files.createTempDirectory(directory, "home-");
        Files.createSymbolicLink(home.resolve("boardpool.jar"), jar);
        List<String> command = new ArrayList<>(List.of(
                "sh",
                Files.copy(Path.of(System.getProperty("boardpool.launcher")), home.resolve("boardpool"))
                        .toString()));
        command.addAll(args);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("log").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("BOARDPOOL_"));
        builder.environment().put("BOARDPOOL_JAVA_OPTS", javaOptions);
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    static void until(Process needed, BooleanSupplier done) {
        org.awaitility.Awaitility.await()
                .atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .failFast("the worker ended", () -> !needed.isAlive())
                .until(done::getAsBoolean);
    }

    static String key(Key key) {
        return key.in("main");
    }

    long changes() {
        return redis.commands().xlen(key(Key.CHANGES));
    }

    /** A number from Redis's INFO. */
    static long info(TestRedis redis, String field) {
        Matcher value = Pattern.compile("(?m)^" + field + ":([0-9]+)")
                .matcher(redis.commands().info());
        return Long.parseLong(value.results().findFirst().orElseThrow().group(1));
    }

    /** Fills a board with threads of four replies each, in made-up words of which half are Cyrillic. */
    static List<String> fill(Forum forum, int items, int words, Random random) {
        List<String> threads = new ArrayList<>();
        for (int i = 0; i < items / 5; i++) {
            threads.add(forum.openThread("agent-" + random.nextInt(40), text(5, random), text(words, random)));
            for (int reply = 0; reply < 4; reply++) {
                forum.reply(threads.get(i), "agent-" + random.nextInt(40), text(words, random));
            }
        }
        return threads;
    }

    static String text(int words, Random random) {
        char first = random.nextBoolean() ? 'a' : 'а';
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < words; i++) {
            // A few words are common and most are rare, so that the text compresses about as prose does.
            long rank = (long) Math.pow(500, random.nextDouble());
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
        try (Stream<Path> all = Files.walk(directory)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
