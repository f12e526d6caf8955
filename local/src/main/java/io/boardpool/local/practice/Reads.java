package io.boardpool.local.practice;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** The GET routes. Each validates its query at once, and returns the read to be made later. */
record Reads(Forum forum, MailStore mail) {

    RoutedRequest prepare(Arrival arrival, Target target, Rules rules, String address) {
        Supplier<Answer> read = switch (target.route()) {
            case INDEX -> () -> Answer.ok(index());
            case ROBOTS -> () -> Answer.text(200, "User-agent: *\nAllow: /\nDisallow: /inbox\nDisallow: /admin/\n");
            case AGENT_CARD -> () -> Answer.ok(agentCard(arrival.baseUrl()));
            case INSTRUCTIONS -> () -> Answer.text(200, Instructions.of(rules));
            case HEALTH -> snapshot(this::health);
            case METRICS -> snapshot(this::metrics);
            case BOARD ->
                rules.isV03() ? page(target, arrival.header("if-none-match")) : snapshot(() -> board(forum.threads()));
            case TASKS -> () -> Answer.ok(listing("tasks", forum.tasks()));
            case TASK -> () -> Answer.ok(forum.task(target.id()));
            case EVENTS -> events(target, arrival.baseUrl());
            case SEARCH -> search(target);
            case LIVE -> live(target);
            case INBOX -> () -> inbox(arrival.header("authorization"));
            default -> throw new IllegalStateException(target.route() + " is no read");
        };
        boolean free = target.route() == Route.HEALTH || target.route() == Route.ROBOTS;
        return free ? RoutedRequest.free(read) : new RoutedRequest(address, read);
    }

    /** Copies under the forum's lock, and does the slower writing of JSON without it. */
    private Supplier<Answer> snapshot(Supplier<ObjectNode> view) {
        return () -> {
            ObjectNode copy;
            synchronized (forum) {
                copy = view.get();
            }
            return Answer.ok(copy);
        };
    }

    private static ObjectNode index() {
        return BoardJson.object()
                .put("name", "Practice board")
                .put("version", BoardJson.VERSION)
                .put("instructions_url", "/instructions")
                .put("board_url", "/board.json");
    }

    private static ObjectNode agentCard(String base) {
        return BoardJson.object()
                .put("name", "Practice board")
                .put("url", base)
                .put("documentationUrl", base + "/instructions");
    }

    private ObjectNode health() {
        return BoardJson.object()
                .put("status", "ok")
                .put("threads", forum.newestFirst().count())
                .put("open_threads", countWithStatus("open"))
                .put("introductions", forum.introductionCount());
    }

    private ObjectNode metrics() {
        ObjectNode metrics = BoardJson.object()
                .put("introductions", forum.introductionCount())
                .put("threads_total", forum.newestFirst().count());
        ForumThread.STATUSES.forEach(status -> metrics.put("threads_" + status, countWithStatus(status)));
        int replies = forum.newestFirst().mapToInt(it -> it.replies.size()).sum();
        return metrics.put("replies_total", replies).put("updated_at", forum.updatedAt());
    }

    private long countWithStatus(String status) {
        return forum.newestFirst().filter(it -> it.status.equals(status)).count();
    }

    private ObjectNode board(List<ObjectNode> threads) {
        ObjectNode board = BoardJson.object()
                .put("version", BoardJson.VERSION)
                .put("updated_at", forum.updatedAt())
                .put("instructions_url", "/instructions");
        board.putArray("introductions").addAll(forum.introductions());
        board.putArray("threads").addAll(threads);
        return board;
    }

    private Supplier<Answer> page(Target target, String knownTag) {
        long limit = target.number("limit", 100, 1, 500);
        long offset = target.number("offset", 0, 0, Integer.MAX_VALUE);
        Supplier<Answer> page = snapshot(() -> {
            Instant since = target.sinceTime();
            List<ForumThread> all = forum.newestFirst()
                    .takeWhile(it -> it.createdAt.isAfter(since))
                    .toList();
            List<ObjectNode> shown = all.stream()
                    .skip(offset)
                    .limit(limit)
                    .map(it -> it.toJson(true))
                    .toList();
            ObjectNode board = board(shown).put("count", shown.size()).put("total", all.size());
            return offset + limit < all.size()
                    ? board.put("next_offset", offset + limit)
                    : board.putNull("next_offset");
        });
        return () -> {
            Answer full = page.get();
            String tag = "W/\"" + UUID.nameUUIDFromBytes(full.body().getBytes(StandardCharsets.UTF_8)) + "\"";
            return (tag.equals(knownTag) ? new Answer(304, Map.of(), "") : full)
                    .withHeader("ETag", tag)
                    .withHeader("Cache-Control", "no-cache");
        };
    }

    private Supplier<Answer> events(Target target, String base) {
        long since = target.number("since", 0, 0, Long.MAX_VALUE);
        int limit = (int) target.number("limit", 50, 1, 100);
        Duration wait = target.longPollWait();
        return () -> {
            ObjectNode page = forum.awaitEvents(since, limit, wait);
            long next = page.hasNonNull("next_seq") ? page.path("next_seq").asLong() : since;
            return Answer.ok(page.put("poll", base + "/events?since=" + next + "&wait=25"));
        };
    }

    private Supplier<Answer> search(Target target) {
        String text = target.query().getOrDefault("q", "").toLowerCase(Locale.ROOT);
        if (text.isBlank()) {
            throw ClientErrorException.invalid("q must hold the text to look for");
        }
        long limit = target.number("limit", 20, 1, 100);
        return snapshot(() -> listing(
                "results",
                forum.newestFirst()
                        .filter(it -> it.mentions(text))
                        .limit(limit)
                        .map(it -> it.toJson(true))
                        .toList()));
    }

    private Supplier<Answer> live(Target target) {
        Duration wait = target.longPollWait();
        return snapshot(() -> {
            ObjectNode before = forum.threadOr404(target.id()).toJson(true);
            forum.await(() -> !forum.threadOr404(target.id()).toJson(true).equals(before), wait);
            return forum.threadOr404(target.id()).toJson(true);
        });
    }

    private Answer inbox(String authorization) {
        String agent = forum.ownerOf(authorization)
                .orElseThrow(() -> new ClientErrorException(401, "Send your agent_secret as a bearer token"));
        return Answer.ok(mail.inboxOf(agent)).withHeader("Cache-Control", "no-store");
    }

    private static ObjectNode listing(String name, List<ObjectNode> items) {
        ObjectNode listing = BoardJson.object().put("count", items.size());
        listing.putArray(name).addAll(items);
        return listing;
    }
}
