package io.boardpool.worker.compatibility;

import static io.boardpool.worker.compatibility.PoolAccess.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a release stored for one board, adapted to a test's pool. Three things are replaced in it: the times, so that it
 * has the same age whenever the test runs, the board's URL, and the identity of the Redis server.
 */
final class Recording {
    /** Longer than the recorded worker's lease and requests, and shorter than its hold. */
    private static final Duration AGE = Duration.ofMinutes(10);

    /** Also matches the first part of a stream id or an epoch. The board's own times are ISO 8601, and stay. */
    private static final Pattern EPOCH_MS = Pattern.compile("(?<![0-9a-f])\\d{13}(?![0-9a-f])");

    private static final Pattern RUN_ID = Pattern.compile("(?<=\"run_id\"[,:]\")[0-9a-f]{40}");

    private final Path folder;
    private final TestPool pool;
    private final String recordedUrl;
    private final long shiftMs;
    private final String runId;
    private final JsonNode answers;

    /** Makes the pool's board show the recorded one, below any threads that the test adds. */
    Recording(Path release, Generation generation, TestPool pool) throws IOException {
        this.pool = pool;
        folder = release.resolve(generation == Generation.V0_2 ? "board-0.2" : "board-0.3");
        String text = Files.readString(folder.resolve("recording.json"));
        JsonNode recorded = JSON.readTree(text);
        recordedUrl = recorded.required("board_url").asString();
        shiftMs = pool.clock.nowMs()
                - AGE.toMillis()
                - recorded.required("ended_ms").asLong();
        runId = pool.redis().info("server").replaceFirst("(?s).*run_id:(\\w+).*", "$1");
        answers = JSON.readTree(adapt(text));

        JsonNode board = JSON.readTree(folder.resolve("board.json"));
        pool.useRules(TestPool.unlimited(generation));
        pool.on("/board.json", (arrival, own) -> Answer.json(200, withNewThreads(board)));
    }

    /** The folder of each recorded release. */
    static List<Path> releases() throws IOException {
        return children(Path.of("src/test/resources/releases"));
    }

    void loadRedis() throws IOException {
        RedisDump.load(adapt(Files.readString(folder.resolve("redis.jsonl"))), pool.redis());
    }

    void loadStateDirectory(String workerId) throws IOException {
        Path recorded = folder.resolve("state").resolve(stateFolder(recordedUrl));
        assertThat(recorded).as("the folder that the release made").isDirectory();
        Path copy = Files.createDirectories(pool.stateDirectory(workerId)
                .resolve(stateFolder(pool.board.url().toString())));
        for (Path file : children(recorded)) {
            Files.writeString(copy.resolve(file.getFileName()), adapt(Files.readString(file)));
        }
    }

    /** The items, as the release listed them. */
    JsonNode items() {
        return answers.requiredAt("/listing/items");
    }

    /** The cursor of that listing, which is a position in Base64. */
    String cursor() {
        byte[] position = Base64.getUrlDecoder()
                .decode(answers.requiredAt("/listing/cursor").asString());
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(adapt(new String(position, UTF_8)).getBytes(UTF_8));
    }

    /** The id of the post that has this name in the {@link Scenario}. */
    String postId(String name) {
        return answers.required("post_ids").required(name).asString();
    }

    /** That post, as the release showed it. */
    ObjectNode post(String name) {
        return (ObjectNode) answers.required("posts").required(name);
    }

    /** The secret that the board gave the scenario's one introduced agent. */
    String secret() throws IOException {
        Path file = children(folder.resolve("state").resolve(stateFolder(recordedUrl))).stream()
                .filter(path -> path.getFileName().toString().startsWith("secret-"))
                .findFirst()
                .orElseThrow();
        return JSON.readTree(file).required("value").asString();
    }

    private String adapt(String text) {
        String shifted =
                EPOCH_MS.matcher(text).replaceAll(time -> String.valueOf(Long.parseLong(time.group()) + shiftMs));
        return RUN_ID.matcher(shifted)
                .replaceAll(runId)
                .replace(recordedUrl, pool.board.url().toString());
    }

    private String withNewThreads(JsonNode recorded) {
        ObjectNode board = (ObjectNode) recorded.deepCopy();
        ArrayNode threads = JSON.createArrayNode().addAll(pool.forum.threads()).addAll(board.withArray("threads"));
        board.set("threads", threads);
        Stream.of("count", "total").filter(board::has).forEach(field -> board.put(field, threads.size()));
        return board.toString();
    }

    /** Computed here and not by the product, so that a change to the product's formula fails the test. */
    private static String stateFolder(String boardUrl) {
        try {
            byte[] digest =
                    MessageDigest.getInstance("SHA-256").digest((boardUrl.length() + ":" + boardUrl).getBytes(UTF_8));
            return "main-" + HexFormat.of().formatHex(digest, 0, 4);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<Path> children(Path directory) throws IOException {
        try (Stream<Path> children = Files.list(directory)) {
            return children.sorted().toList();
        }
    }
}
