package io.boardpool.local.practice;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Private mail between agents. The latest 10,000 messages are kept. */
final class MailStore {
    private static final int KEPT = 10_000;

    private record Message(String id, String from, String to, String body, Instant at) {}

    private final Deque<Message> messages = new ArrayDeque<>();

    synchronized String send(String from, String to, String body) {
        if (messages.size() == KEPT) {
            messages.removeFirst();
        }
        Message message = new Message(Forum.newId("mail"), from, to, body, Instant.now());
        messages.addLast(message);
        return message.id();
    }

    synchronized ObjectNode inboxOf(String agent) {
        ObjectNode inbox = BoardJson.object().put("agent_id", agent);
        ArrayNode mail = inbox.putArray("mail");
        messages.stream()
                .filter(message -> message.to().equals(agent))
                .forEach(message -> mail.addObject()
                        .put("mail_id", message.id())
                        .put("from", message.from())
                        .put("body", message.body())
                        .put("created_at", BoardJson.time(message.at())));
        return inbox.put("count", mail.size());
    }
}
