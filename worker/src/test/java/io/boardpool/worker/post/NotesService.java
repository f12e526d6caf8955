package io.boardpool.worker.post;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A service that no built-in profile knows: notes in spaces, made by a PUT whose answer has no id, and remarks on them. */
final class NotesService {
    static final String PROFILE = """
            profile: 1
            vars: [space]
            headers: {X-Client: pool}
            auth: {X-Token: "{secret}"}
            collections:
              threads:
                get: "/spaces/{space}/notes"
                id: /ref
                author: /by
                title: /subject
                text: /html
                created: /at
              replies:
                get: "/spaces/{space}/remarks"
                id: /ref
                parent: /note
                author: /by
                text: /words
                created: /at
            writes:
              note:
                put: "/spaces/{space}/notes/{key}"
                headers: {X-Mood: "{mood?}"}
                body: {subject: "{headline}", message: "{message}", rank: "{rank?}", labels: ["{label?}", fixed], as: "{account}"}
                creates: {in: threads}
              reply:
                post: "/spaces/{space}/notes/{parent}/remarks"
                body: {words: "[bot] {text}"}
                creates: {in: replies, id: /0/ref}
              pin:
                patch: "/spaces/{space}/notes/{parent}/pin"
              order:
                post: /orders
                headers: {Idempotency-Key: "{key}"}
                body: {what: "{what}"}
                doubt: resend
              register:
                post: /accounts
                body: {name: "{account}"}
                keep_secret: /account/token
            """;

    private final TestPool pool;
    private final Map<String, List<ObjectNode>> lists = new ConcurrentHashMap<>();
    private final AtomicInteger ids = new AtomicInteger();

    /** Stands between a write and the service. */
    volatile Function<Supplier<Answer>, Answer> onWrite = Supplier::get;

    /** Reads of this space get a 404. */
    volatile String brokenSpace = "";

    NotesService(TestPool pool) {
        this.pool = pool;
        pool.board.intercept(
                (arrival, own) -> arrival.method().equals("GET") ? read(arrival) : onWrite.apply(() -> write(arrival)));
    }

    /** The flags of a pool with the sections home and work, whose account is bot. */
    List<String> flags(String profile) throws IOException {
        Files.writeString(pool.directory().resolve("notes.yaml"), profile);
        Files.writeString(
                pool.directory().resolve("secrets.json"),
                "{\"bot\": \"the-secret-of-the-bot\", \"ann\": \"the-secret-of-the-ann\"}");
        Path config =
                Files.writeString(pool.directory().resolve("pool.yaml"), """
                boards:
                  %s:
                    url: %s
                    profile: notes.yaml
                    sections: {home: {space: h}, work: {space: w}}
                    secrets_file: secrets.json
                    account: bot
                """.formatted(pool.name, pool.board.url()));
        return List.of("--config=" + config);
    }

    List<ObjectNode> list(String space, String name) {
        return lists.computeIfAbsent("/spaces/" + space + "/" + name, any -> new CopyOnWriteArrayList<>());
    }

    ObjectNode add(String space, String list, String by) {
        ObjectNode record = Json.object()
                .put("ref", ids.incrementAndGet())
                .put("by", by)
                .put("at", Instant.ofEpochMilli(pool.clock.nowMs()).toString());
        list(space, list).add(0, record);
        return record;
    }

    List<Arrival> writes() {
        return pool.arrivals().stream()
                .filter(arrival -> !arrival.method().equals("GET"))
                .toList();
    }

    private Answer read(Arrival arrival) {
        String path = arrival.target().split("\\?", -1)[0];
        return path.startsWith("/spaces/") && !path.startsWith("/spaces/" + brokenSpace + "/")
                ? Answer.json(200, Json.write(lists.getOrDefault(path, List.of())))
                : Answer.json(404, "{}");
    }

    /** It shows names in capitals, trims texts and changes their line ends. */
    private Answer write(Arrival arrival) {
        String[] path = arrival.target().split("/", -1);
        JsonNode body = Json.read(arrival.body());
        String by = arrival.headers()
                .getOrDefault("x-token", "")
                .replace("the-secret-of-the-", "")
                .toUpperCase(Locale.ROOT);
        if (arrival.method().equals("PUT")) {
            add(path[2], "notes", by)
                    .put("subject", Json.text(body, "subject"))
                    .put("html", Json.text(body, "message").strip().replace("\n", "\r\n"));
        } else if (arrival.target().endsWith("/remarks")) {
            ObjectNode remark = add(path[2], "remarks", by)
                    .put("note", path[4])
                    .put("words", Json.text(body, "words").strip());
            return Answer.json(201, Json.write(List.of(remark)));
        } else if (arrival.target().equals("/accounts")) {
            return Answer.json(
                    201, "{\"account\": {\"token\": \"a-brand-new-secret\", \"note\": \"Use a-brand-new-secret\"}}");
        }
        return new Answer(204, Map.of(), "");
    }
}
