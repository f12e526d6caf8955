package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.Snapshot;
import io.boardpool.coordinator.feed.Snapshot.Entry;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.Refusal;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.WaitingRoom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** Answers {@code /board.json} and {@code /health} from the pool's copy, in the shape that the board gives them. */
final class LocalBoard {
    private static final Duration OWN_POST_WAIT = Duration.ofSeconds(2);

    private final Services services;
    private final Feed feed;

    LocalBoard(Services services, Feed feed) {
        this.services = services;
        this.feed = feed;
    }

    ProxyAnswer board(ProxyRequest request) {
        Fields notes = notesAfterOwnPosts(request.caller());
        Snapshot board = services.items().snapshot();
        ObjectNode json = Json.readObject(notes.text("board_fields")).orElseGet(Json::object);
        json.put("updated_at", notes.text("updated_at"));
        ArrayNode introductions = json.putArray("introductions");
        board.introductions()
                .forEach(entry ->
                        introductions.addRawValue(new RawValue(entry.item().data())));

        List<Entry> threads = board.threads();
        String window = "";
        if (notes.has("paged")) {
            int limit = number(request, "limit", 100, 1, 500);
            int offset = number(request, "offset", 0, 0, Integer.MAX_VALUE - 500);
            List<Entry> all = since(threads, request.parameter("since"));
            threads = all.subList(Math.min(offset, all.size()), Math.min(offset + limit, all.size()));
            json.put("count", threads.size()).put("total", all.size());
            json.put("next_offset", offset + limit < all.size() ? Integer.valueOf(offset + limit) : null);
            window = limit + " " + offset + " " + request.parameter("since");
        }
        ProxyAnswer empty = ProxyAnswer.json(200, "")
                .with("etag", "W/\"" + Digests.of(board.version(), window) + "\"")
                .with("age", age(notes));
        if (empty.unlessKnownTo(request).status() == 304) {
            return empty.unlessKnownTo(request);
        }
        ArrayNode shown = json.putArray("threads");
        threads.forEach(thread -> shown.addRawValue(new RawValue(withReplies(thread, board))));
        return new ProxyAnswer(200, empty.headers(), Json.MAPPER.writeValueAsBytes(json));
    }

    ProxyAnswer health(ProxyRequest request) {
        Fields notes = notesAfterOwnPosts(request.caller());
        Snapshot board = services.items().snapshot();
        ObjectNode json = Json.object().put("status", "ok");
        json.put("threads", board.threads().size())
                .put(
                        "open_threads",
                        board.threads().stream()
                                .filter(thread -> thread.status().equals("open"))
                                .count())
                .put("introductions", board.introductions().size());
        return ProxyAnswer.json(200, Json.write(json)).with("age", age(notes));
    }

    /** Each post is followed by a read. If that is about to happen, it is worth waiting for. */
    private Fields notesAfterOwnPosts(Caller caller) {
        Fields notes = feed.notes();
        long posted = notes.number("posted_ms");
        boolean soon =
                !notes.has("held") && notes.number("earliest_read_ms") - notes.number("now") < OWN_POST_WAIT.toMillis();
        boolean reading = notes.has("retry_read_ms") && notes.number("read_failures") <= 1;
        if (posted <= notes.number("complete_read_ms") || notes.number("now") - posted > 60_000 || !(soon || reading)) {
            return notes;
        }
        try (WaitingRoom.Seat seat = services.room().enter(caller, OWN_POST_WAIT)) {
            while (posted > notes.number("complete_read_ms") && seat.rest(Duration.ofMillis(50))) {
                notes = feed.notes();
            }
        } catch (Refusal crowded) {
            return notes;
        }
        return notes;
    }

    private static String withReplies(Entry thread, Snapshot board) {
        String data = thread.item().data();
        return board.repliesTo(thread.item().id()).stream()
                .map(reply -> reply.item().data())
                .collect(Collectors.joining(",", data.substring(0, data.length() - 1) + ",\"replies\":[", "]}"));
    }

    private static List<Entry> since(List<Entry> threads, String since) {
        if (since.isEmpty()) {
            return threads;
        }
        // A plus sign that was not encoded arrives as a space.
        Instant after = Timestamps.parse(since.replace(' ', '+'))
                .or(() -> Timestamps.parse(since + "Z"))
                .orElseThrow(() -> new Refusal(422, "since is " + Text.quoted(since) + ". Use an ISO 8601 time."));
        String plain = Timestamps.plain(after.toString());
        return threads.stream()
                .filter(thread -> thread.createdAt().compareTo(plain) > 0)
                .toList();
    }

    private static int number(ProxyRequest request, String name, int otherwise, int least, int most) {
        String text = request.parameter(name);
        if (text.isEmpty()) {
            return otherwise;
        }
        if (!text.matches("[0-9]{1,9}") || Integer.parseInt(text) < least) {
            throw new Refusal(422, name + " is " + Text.quoted(text) + ". Use a whole number, at least " + least + ".");
        }
        return Math.min(Integer.parseInt(text), most);
    }

    private static long age(Fields notes) {
        return notes.has("last_success_ms")
                ? Math.max(0, notes.number("now") - notes.number("last_success_ms")) / 1000
                : 0;
    }
}
