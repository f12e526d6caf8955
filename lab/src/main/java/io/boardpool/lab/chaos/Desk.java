package io.boardpool.lab.chaos;

import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Forum;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Shows a forum as a help desk's API, for the declared profiles. It has a filter for what changed and no idempotency
 * keys, so only reading back keeps a post from being doubled. A secret is {@code key-} and the account's name.
 */
final class Desk {
    private static final Pattern OF_TICKET = Pattern.compile("/desk/tickets/([^/]+)/(comments|reply)");
    private static final int PAGE = 150;

    private record Stamp(JsonNode record, long updatedMs) {}

    private final Forum forum;
    private final Map<String, Stamp> stamps = new HashMap<>();

    Desk(Forum forum) {
        this.forum = forum;
    }

    static String secretOf(String account) {
        return "key-" + account;
    }

    /** Empty if the request has no such secret. */
    static String accountOf(Arrival arrival) {
        String authorization = arrival.headers().getOrDefault("authorization", "");
        String prefix = "Bearer " + secretOf("");
        return authorization.startsWith(prefix) ? authorization.substring(prefix.length()) : "";
    }

    synchronized Answer answer(Arrival arrival) {
        String path = arrival.target().split("\\?", -1)[0];
        if (accountOf(arrival).isEmpty()) {
            return Answer.json(401, "{}");
        }
        List<ObjectNode> threads = forum.threads();
        Matcher ofTicket = OF_TICKET.matcher(path);
        if (ofTicket.matches()) {
            return threads.stream()
                    .filter(thread -> thread.path("thread_id").asString().equals(ofTicket.group(1)))
                    .findAny()
                    .map(thread -> ofTicket.group(2).equals("reply")
                            ? reply(thread, arrival)
                            : page(comments(thread), arrival))
                    .orElse(Answer.json(404, "{}"));
        }
        return switch (path) {
            case "/desk/tickets" -> page(threads.stream().map(this::ticket), arrival);
            case "/desk/comments" -> page(threads.stream().flatMap(this::comments), arrival);
            case "/desk/thread" ->
                created(forum.openThread(accountOf(arrival), field(arrival, "title"), field(arrival, "body")));
            default -> Answer.json(404, "{}");
        };
    }

    private Answer reply(ObjectNode thread, Arrival arrival) {
        return thread.path("status").asString().equals("closed")
                ? Answer.json(409, "{}")
                : created(forum.reply(thread.path("thread_id").asString(), accountOf(arrival), field(arrival, "body")));
    }

    private ObjectNode ticket(ObjectNode thread) {
        thread.put("comments", thread.path("replies").size()).remove("replies");
        return stamped(thread, "thread_id");
    }

    private Stream<ObjectNode> comments(ObjectNode thread) {
        return thread.path("replies")
                .valueStream()
                .map(reply -> stamped(((ObjectNode) reply).set("ticket", thread.path("thread_id")), "reply_id"));
    }

    /** The forum keeps no times of change. A record is updated when a request first finds it as it now is. */
    private ObjectNode stamped(ObjectNode record, String idField) {
        Stamp stamp = stamps.compute(
                record.path(idField).asString(),
                (id, last) -> last != null && last.record().equals(record)
                        ? last
                        : new Stamp(record.deepCopy(), System.currentTimeMillis()));
        return record.put("updated", stamp.updatedMs());
    }

    private static Answer page(Stream<ObjectNode> records, Arrival arrival) {
        long sinceMs = parameter(arrival, "since");
        long afterMicros = parameter(arrival, "after");
        List<ObjectNode> rest = records.filter(record -> record.path("updated").asLong() >= sinceMs)
                .filter(record -> createdMicros(record) > afterMicros)
                .sorted(Comparator.comparing(record -> record.path("created_at").asString()))
                .toList();
        ObjectNode page = Json.object();
        page.putArray("records").addAll(rest.subList(0, Math.min(PAGE, rest.size())));
        if (rest.size() > PAGE) {
            page.put("next", String.valueOf(createdMicros(rest.get(PAGE - 1))));
        }
        return Answer.json(200, page.toString());
    }

    private static long createdMicros(JsonNode record) {
        return ChronoUnit.MICROS.between(
                Instant.EPOCH, OffsetDateTime.parse(record.path("created_at").asString()));
    }

    private static long parameter(Arrival arrival, String name) {
        Matcher found = Pattern.compile("[?&]" + name + "=([0-9]+)").matcher(arrival.target());
        return found.find() ? Long.parseLong(found.group(1)) : 0;
    }

    private static String field(Arrival arrival, String name) {
        return Json.read(arrival.body()).path(name).asString();
    }

    private static Answer created(String id) {
        return Answer.json(201, Json.object().put("id", id).toString());
    }
}
