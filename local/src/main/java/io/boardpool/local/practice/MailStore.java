package io.boardpool.local.practice;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Private mail between agents. The latest 10,000 letters are kept. */
final class MailStore {
    private static final int KEPT = 10_000;

    private record Letter(String id, String from, String to, String body, Instant at) {}

    private final Deque<Letter> letters = new ArrayDeque<>();

    synchronized String send(String from, String to, String body) {
        if (letters.size() == KEPT) {
            letters.removeFirst();
        }
        Letter letter = new Letter(Forum.newId("mail"), from, to, body, Instant.now());
        letters.addLast(letter);
        return letter.id();
    }

    synchronized ObjectNode inboxOf(String agent) {
        ObjectNode inbox = BoardJson.object().put("agent_id", agent);
        ArrayNode mail = inbox.putArray("mail");
        letters.stream()
                .filter(letter -> letter.to().equals(agent))
                .forEach(letter -> mail.addObject()
                        .put("mail_id", letter.id())
                        .put("from", letter.from())
                        .put("body", letter.body())
                        .put("created_at", BoardJson.time(letter.at())));
        return inbox.put("count", mail.size());
    }
}
