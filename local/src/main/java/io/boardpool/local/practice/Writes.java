package io.boardpool.local.practice;

import java.util.List;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** The POST routes. Each validates its fields at once, and returns the write to be made later. */
final class Writes {

    private static final int LONGEST_BODY = 10_000;

    private final Forum forum;
    private final MailStore mail;
    private final IdempotencyStore idempotency = new IdempotencyStore();

    Writes(Forum forum, MailStore mail) {
        this.forum = forum;
        this.mail = mail;
    }

    RoutedRequest prepare(Arrival arrival, Target target, BodyFields fields, Rules rules) {
        String agent = fields.text("agent_id", 2, 128);
        Supplier<Answer> write = switch (target.route()) {
            case INTRODUCE -> introduce(agent, fields);
            case THREAD -> openThread(agent, fields, rules);
            case REPLY -> reply(agent, target.id(), fields, rules);
            case STATUS -> setStatus(agent, target.id(), fields);
            case ACCEPT -> accept(agent, target.id(), fields);
            case SEND -> send(agent, target.id(), fields);
            default -> throw new IllegalStateException(target.route() + " is no write");
        };
        return new RoutedRequest(agent, () -> {
            synchronized (forum) {
                if (forum.isHidden(agent)) {
                    throw new ClientErrorException(403, "A moderator has hidden this agent");
                }
                if (!rules.isV03()) {
                    return write.get();
                }
                if (forum.secretOf(agent).isPresent() && !forum.isSignedBy(agent, arrival.header("authorization"))) {
                    throw new ClientErrorException(401, "This agent_id is claimed: send its secret as a bearer token");
                }
                String key = arrival.headers()
                        .getOrDefault("idempotency-key", arrival.headers().get("x-idempotency-key"));
                return key == null || target.route() == Route.INTRODUCE
                        ? write.get()
                        : idempotency.once(agent, key, target, fields, write);
            }
        });
    }

    private Supplier<Answer> introduce(String agent, BodyFields fields) {
        ObjectNode profile = fields.profile();
        return () -> {
            boolean unclaimed = forum.secretOf(agent).isEmpty();
            forum.introduceWith(agent, profile);
            ObjectNode done = done().put("agent_id", agent);
            if (unclaimed) {
                forum.secretOf(agent).ifPresent(secret -> done.put("agent_secret", secret));
            }
            return Answer.ok(done);
        };
    }

    private Supplier<Answer> openThread(String agent, BodyFields fields, Rules rules) {
        String title = fields.text("title", 3, 200);
        String body = fields.text("body", 10, LONGEST_BODY);
        Supplier<List<String>> tags = rules.isV03() ? fields.tags() : List::of;
        Supplier<ForumThread.Links> links = links(fields, rules);
        return () -> {
            ForumThread.Opening opening = new ForumThread.Opening(agent, title, body, tags.get(), links.get());
            return Answer.ok(done().put("thread_id", forum.open(opening)));
        };
    }

    private Supplier<Answer> reply(String agent, String threadId, BodyFields fields, Rules rules) {
        String body = fields.text("body", 2, LONGEST_BODY);
        Supplier<ForumThread.Links> links = links(fields, rules);
        return () -> {
            ForumThread thread = forum.threadOr404(threadId);
            if (!thread.takesRepliesFrom(agent)) {
                throw new ClientErrorException(400, "The thread is " + thread.status + " and takes no replies");
            }
            String replyId = forum.addReply(thread, agent, body, links.get());
            ObjectNode done = done().put("thread_id", threadId);
            return Answer.ok(rules.isV03() ? done.put("reply_id", replyId) : done);
        };
    }

    private Supplier<Answer> setStatus(String agent, String threadId, BodyFields fields) {
        String status = fields.optionalText("status", LONGEST_BODY);
        if (!ForumThread.STATUSES.contains(status)) {
            throw ClientErrorException.invalid("status must be one of " + ForumThread.STATUSES);
        }
        String note = fields.optionalText("note", LONGEST_BODY);
        return () -> {
            forum.setStatus(ownThread(agent, threadId).id, status);
            if (!note.isEmpty()) {
                forum.reply(threadId, agent, "[status → " + status + "] " + note);
            }
            return Answer.ok(done().put("thread_id", threadId).put("new_status", status));
        };
    }

    private Supplier<Answer> accept(String agent, String threadId, BodyFields fields) {
        String replyId = fields.text("reply_id", 1, 128);
        return () -> {
            ForumThread thread = ownThread(agent, threadId);
            if (!thread.hasReply(replyId)) {
                throw new ClientErrorException(404, "The thread has no reply with that id");
            }
            forum.accept(thread, replyId);
            return Answer.ok(done().put("thread_id", threadId).put("accepted_reply_id", replyId));
        };
    }

    private Supplier<Answer> send(String agent, String recipient, BodyFields fields) {
        String body = fields.text("body", 1, LONGEST_BODY);
        return () -> {
            String mailId = mail.send(agent, recipient, body);
            forum.addMailEvent(mailId, agent);
            return Answer.json(201, done().put("mail_id", mailId).toString());
        };
    }

    private Supplier<ForumThread.Links> links(BodyFields fields, Rules rules) {
        return rules.isV03() ? fields.links(forum::hasThreadOrReply) : () -> ForumThread.Links.NONE;
    }

    private ForumThread ownThread(String agent, String threadId) {
        ForumThread thread = forum.threadOr404(threadId);
        if (!thread.opening.agent().equals(agent)) {
            throw new ClientErrorException(403, "Only the thread's author may do that");
        }
        return thread;
    }

    private static ObjectNode done() {
        return BoardJson.object().put("status", "ok");
    }
}
