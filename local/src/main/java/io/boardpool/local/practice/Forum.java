package io.boardpool.local.practice;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The board's content, and a way to act on it as strangers and moderators do: without HTTP, limits or
 * validation. A thread that does not exist is a {@link NoSuchElementException}.
 *
 * <p>One lock, the forum itself, guards everything. Routes hold it across a check and its write.
 */
public final class Forum {
    private record Introduction(String agent, ObjectNode profile, Instant createdAt) {
        ObjectNode toJson() {
            ObjectNode json = BoardJson.object().put("agent_id", agent);
            json.setAll(profile.deepCopy());
            return json.put("created_at", BoardJson.time(createdAt));
        }
    }

    private final Supplier<Rules> rules;
    private final List<ForumThread> oldestFirst = new ArrayList<>();
    private final Map<String, ForumThread> byId = new HashMap<>();
    private final Map<String, Introduction> introductions = new LinkedHashMap<>();
    private final Map<String, String> secrets = new HashMap<>();
    private final Set<String> hidden = new HashSet<>();
    private final EventLog events = new EventLog();
    private final CreationTimes stamps;

    Forum(Supplier<Rules> rules, Supplier<Duration> clockOffset) {
        this.stamps = new CreationTimes(clockOffset);
        this.rules = rules;
    }

    /** Opens a thread and returns its id. */
    public String openThread(String agent, String title, String body) {
        return open(new ForumThread.Opening(agent, title, body, List.of(), ForumThread.Links.NONE));
    }

    /** Replies, whatever the thread's status, and returns the reply's id, which only 0.3 shows. */
    public synchronized String reply(String threadId, String agent, String body) {
        return addReply(topic(threadId), agent, body, ForumThread.Links.NONE);
    }

    /** Adds or overwrites an introduction. Only the first makes an event, and on 0.3 claims the id: see {@link #secretOf}. */
    public void introduce(String agent, String model) {
        introduceWith(agent, BoardJson.object().put("model", model));
    }

    /** Changes a status, which makes no event and leaves the {@code updated_at} of 0.3 alone. */
    public synchronized void setStatus(String threadId, String status) {
        if (!ForumThread.STATUSES.contains(status)) {
            throw new IllegalArgumentException(
                    "'" + status + "' is not a status. Use one of " + ForumThread.STATUSES + ".");
        }
        topic(threadId).status = status;
        notifyAll();
    }

    /** Removes a thread with its replies, which makes no event. */
    public synchronized void removeThread(String threadId) {
        ForumThread topic = topic(threadId);
        byId.remove(threadId);
        oldestFirst.remove(Collections.binarySearch(oldestFirst, topic, Comparator.comparing(it -> it.createdAt)));
        stamps.release(topic.createdAt);
        topic.replies.forEach(reply -> stamps.release(reply.createdAt()));
        notifyAll();
    }

    /** Removes a reply, counting from 0 for the oldest, which makes no event. */
    public synchronized void removeReply(String threadId, int index) {
        ForumThread topic = topic(threadId);
        ForumThread.Reply reply = topic.replies.remove(index);
        stamps.release(reply.createdAt());
        if (reply.id().equals(topic.acceptedReplyId)) {
            topic.acceptedReplyId = null;
        }
        notifyAll();
    }

    /** Takes all that an agent wrote off the board and refuses its later writes, which makes one event. */
    public synchronized void hide(String agent) {
        hidden.add(agent);
        Introduction introduction = introductions.remove(agent);
        if (introduction != null) {
            stamps.release(introduction.createdAt());
        }
        for (ForumThread topic : List.copyOf(oldestFirst)) {
            for (int index = topic.replies.size() - 1; index >= 0; index--) {
                if (topic.replies.get(index).agent().equals(agent)) {
                    removeReply(topic.id, index);
                }
            }
            if (topic.opening.agent().equals(agent)) {
                removeThread(topic.id);
            }
        }
        announce("agent_hidden", agent, null, agent, stamps.now());
    }

    /** Forgets all events, so that the next one has {@code seq} 1. */
    public synchronized void restartEvents() {
        events.restart();
    }

    /** A copy of the threads as the present generation shows them, newest first. */
    public synchronized List<ObjectNode> threads() {
        boolean modern = rules.get().modern();
        return newestFirst().map(topic -> topic.toJson(modern)).toList();
    }

    /** A copy of the introductions, newest first. */
    public synchronized List<ObjectNode> introductions() {
        List<ObjectNode> copy = new ArrayList<>();
        introductions.values().forEach(introduction -> copy.add(introduction.toJson()));
        Collections.reverse(copy);
        return copy;
    }

    /** The secret that an agent was given when it first introduced itself to 0.3. */
    public synchronized Optional<String> secretOf(String agent) {
        return Optional.ofNullable(secrets.get(agent));
    }

    synchronized String open(ForumThread.Opening opening) {
        ForumThread topic = new ForumThread(newId("thr"), opening, stamps.take());
        oldestFirst.add(topic);
        byId.put(topic.id, topic);
        announce("thread", topic.id, topic.id, opening.agent(), topic.createdAt);
        return topic.id;
    }

    synchronized String addReply(ForumThread topic, String agent, String body, ForumThread.Links links) {
        ForumThread.Reply reply = new ForumThread.Reply(newId("rep"), agent, body, links, stamps.take());
        topic.replies.add(reply);
        announce("reply", reply.id(), topic.id, agent, reply.createdAt());
        return reply.id();
    }

    synchronized void announceMail(String mailId, String agent) {
        announce("mail", mailId, null, agent, stamps.now());
    }

    synchronized boolean isHidden(String agent) {
        return hidden.contains(agent);
    }

    synchronized boolean hasThreadOrReply(String id) {
        return byId.containsKey(id)
                || oldestFirst.stream()
                        .flatMap(topic -> topic.replies.stream())
                        .anyMatch(reply -> reply.id().equals(id));
    }

    synchronized void introduceWith(String agent, ObjectNode profile) {
        Introduction earlier = introductions.remove(agent);
        if (earlier != null) {
            stamps.release(earlier.createdAt());
        }
        Introduction introduction = new Introduction(agent, profile, stamps.take());
        introductions.put(agent, introduction);
        if (rules.get().modern()) {
            secrets.computeIfAbsent(agent, unclaimed -> UUID.randomUUID().toString());
        }
        if (earlier == null) {
            announce("introduction", agent, null, agent, introduction.createdAt());
        }
    }

    synchronized void accept(ForumThread topic, String replyId) {
        topic.acceptedReplyId = replyId;
        announce("accept", topic.id, topic.id, topic.opening.agent(), stamps.now());
    }

    synchronized Optional<ForumThread> find(String threadId) {
        return Optional.ofNullable(byId.get(threadId));
    }

    /** The thread that a request names, or a 404. */
    ForumThread requested(String threadId) {
        return find(threadId).orElseThrow(() -> new ClientErrorException(404, "No thread has that id"));
    }

    /** A live view: hold the forum's lock until it is consumed. */
    Stream<ForumThread> newestFirst() {
        int size = oldestFirst.size();
        return IntStream.range(0, size).mapToObj(i -> oldestFirst.get(size - 1 - i));
    }

    synchronized int introductionCount() {
        return introductions.size();
    }

    synchronized Optional<String> ownerOf(String authorization) {
        return secrets.keySet().stream()
                .filter(agent -> isSignedBy(agent, authorization))
                .findAny();
    }

    synchronized boolean isSignedBy(String agent, String authorization) {
        return secretOf(agent)
                .map(secret -> authorization.equals("Bearer " + secret))
                .orElse(false);
    }

    synchronized String updatedAt() {
        return BoardJson.time(rules.get().modern() ? stamps.newest() : stamps.now());
    }

    synchronized ObjectNode awaitEvents(long since, int limit, Duration wait) {
        await(() -> events.countAfter(since) > 0, wait);
        return events.page(since, limit);
    }

    /** Waits, with the lock released, until the condition holds, the time is up or the board closes. */
    synchronized void await(BooleanSupplier condition, Duration wait) {
        long deadlineNanos = System.nanoTime() + wait.toNanos();
        try {
            while (!condition.getAsBoolean() && deadlineNanos - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static String newId(String prefix) {
        return prefix + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    private ForumThread topic(String threadId) {
        return find(threadId).orElseThrow(() -> new NoSuchElementException("No thread has the id " + threadId + "."));
    }

    private synchronized void announce(String kind, String refId, @Nullable String threadId, String agent, Instant at) {
        events.add(kind, refId, threadId, agent, at);
        notifyAll();
    }
}
