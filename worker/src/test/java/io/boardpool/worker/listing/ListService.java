package io.boardpool.worker.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.profile.TimeForm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A service of lists, on the practice board's server. It understands every kind of paging, and gives ETags. */
final class ListService {
    static final int PAGE = 5;

    /** The status of each answer. */
    final List<Integer> statuses = new CopyOnWriteArrayList<>();

    /** Sees each request first, and may answer in the service's place. */
    volatile Function<String, Answer> override = target -> null;

    /** Whether an ETag stays the same when a page gains a next one. */
    volatile boolean tagsRecordsOnly;

    volatile boolean linksOn304 = true;

    private final TestPool pool;
    private final Map<String, List<ObjectNode>> lists = new ConcurrentHashMap<>();
    private long lastId = 5_000_000_000L;
    private int counted;

    ListService(TestPool pool) {
        this.pool = pool;
        pool.board.intercept((arrival, own) -> {
            if (arrival.target().equals("/robots.txt")) {
                return own.get();
            }
            Answer answer =
                    Optional.ofNullable(override.apply(arrival.target())).orElseGet(() -> page(arrival));
            statuses.add(answer.status());
            return answer;
        });
    }

    /** A leader with this profile, whose news is read every two minutes. */
    SteppedWorker lead(String collections, String... flags) {
        return leadWith("collections:\n" + collections.indent(2), flags);
    }

    SteppedWorker leadWith(String profile, String... flags) {
        Path file = pool.directory().resolve("profile.yaml");
        try {
            Files.writeString(file, "profile: 1\n" + profile);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return pool.with("--profile=" + file, "--probe=auto", "--probe-interval=2m")
                .stepped(flags)
                .lead();
    }

    SteppedWorker load(String collections, String... flags) {
        return lead(collections, flags).load();
    }

    /** Newest first. */
    List<ObjectNode> list(String path) {
        return lists.computeIfAbsent(path, any -> new CopyOnWriteArrayList<>());
    }

    ObjectNode add(String path) {
        return add(path, Duration.ZERO);
    }

    ObjectNode add(String path, Duration ago) {
        String time = Instant.ofEpochMilli(pool.clock.nowMs()).minus(ago).toString();
        ObjectNode record = Json.object()
                .put("id", ++lastId)
                .put("by", "ann")
                .put("body", "Text " + lastId)
                .put("made", time)
                .put("changed", time)
                .put("count", 0);
        list(path).add(0, record);
        return record;
    }

    /** Oldest first, an hour apart. */
    List<ObjectNode> fill(String path, int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> add(path, Duration.ofHours(count - n)))
                .toList();
    }

    ObjectNode touch(ObjectNode record) {
        return record.put("changed", Instant.ofEpochMilli(pool.clock.nowMs()).toString());
    }

    /** The targets that were asked for since the last call. */
    List<String> takeRequests() {
        List<String> all = pool.arrivals().stream()
                .map(Arrival::target)
                .filter(target -> !target.equals("/robots.txt"))
                .toList();
        List<String> fresh = all.subList(counted, all.size());
        counted = all.size();
        statuses.clear();
        return fresh;
    }

    /** Moves the clock to the next read of the news, and polls through it. */
    void readNews(SteppedWorker worker) {
        pool.clock.advance(Duration.ofMinutes(3));
        settle(worker);
    }

    void scan(SteppedWorker worker) {
        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");
        settle(worker);
    }

    /** Polls until nothing is due. */
    static void settle(SteppedWorker worker) {
        worker.pollUntil(() -> !worker.runtime.pollOnce().isZero());
    }

    static String event(String type, String collection, ObjectNode record) {
        return type + " " + collection + " " + record.path("id").asString();
    }

    private Answer page(Arrival arrival) {
        String[] parts = arrival.target().split("\\?", 2);
        if (!lists.containsKey(parts[0])) {
            return Answer.json(404, "{\"message\": \"Not Found\"}");
        }
        Map<String, String> query = Stream.of(parts)
                .skip(1)
                .flatMap(all -> Stream.of(all.split("&")))
                .map(pair -> URLDecoder.decode(pair, UTF_8).split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        Instant since = TimeForm.parse(query.getOrDefault("since", "0").replace(">=", ""))
                .orElseThrow();
        long before = Long.parseLong(query.getOrDefault("before", "" + Long.MAX_VALUE));
        List<ObjectNode> all = list(parts[0]).stream()
                .filter(record -> !TimeForm.parse(Json.text(record, "changed"))
                        .orElse(since)
                        .isBefore(since))
                .filter(record -> record.path("id").asLong(0) < before)
                .toList();
        int page = Integer.parseInt(query.getOrDefault("page", "1"));
        int from = Math.min(Integer.parseInt(query.getOrDefault("offset", "" + (page - 1) * PAGE)), all.size());
        List<ObjectNode> shown = all.subList(from, Math.min(from + PAGE, all.size()));
        boolean more = from + PAGE < all.size();
        ObjectNode body = Json.object().put("next", more ? Json.text(shown.get(PAGE - 1), "id") : null);
        body.putArray("items").addAll(shown);
        String etag = '"' + Digests.of(arrival.target(), (tagsRecordsOnly ? shown : body).toString()) + '"';
        Answer answer = etag.equals(arrival.headers().get("if-none-match"))
                ? new Answer(304, Map.of(), "")
                : Answer.json(200, body.toString());
        String link = "<" + pool.board.url() + PageWalk.withParameter(arrival.target(), "page", "" + (page + 1))
                + ">; rel=\"next\"";
        boolean links = more && (linksOn304 || answer.status() != 304);
        return (links ? answer.withHeader("Link", "</first>; rel=\"prev\", " + link) : answer).withHeader("ETag", etag);
    }
}
