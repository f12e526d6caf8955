package io.boardpool.local.practice;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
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
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The board's content, and a way to act on it as strangers and moderators do: without HTTP, limits or
 * validation. A thread that does not exist is a {@link NoSuchElementException}.
 *
 * <p>One lock, the forum itself, guards everything. A route holds it across a check and its write.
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
    private final Supplier<Duration> clockOffset;
    private final Map<Instant, ForumThread> byCreation = new TreeMap<>(Comparator.reverseOrder());
    private final Map<String, ForumThread> byId = new HashMap<>();
    private final Map<String, Introduction> introductions = new LinkedHashMap<>();
    private final Map<String, String> secrets = new HashMap<>();
    private final Set<String> hidden = new HashSet<>();
    private final EventLog events = new EventLog();
    private final Instant openedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
    private Instant lastTime = openedAt;

    Forum(Supplier<Rules> rules, Supplier<Duration> clockOffset) {
        this.rules = rules;
        this.clockOffset = clockOffset;
    }

    /** Opens a thread and returns its id. */
    public String openThread(String agent, String title, String body) {
        return open(new ForumThread.Opening(agent, title, body, List.of(), ForumThread.Links.NONE));
    }

    /** Replies, whatever the thread's status, and returns the reply's id, which only 0.3 shows. */
    public synchronized String reply(String threadId, String agent, String body) {
        return addReply(thread(threadId), agent, body, ForumThread.Links.NONE);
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
        thread(threadId).status = status;
        notifyAll();
    }

    /** Removes a thread with its replies, which makes no event. */
    public synchronized void removeThread(String threadId) {
        byCreation.remove(thread(threadId).createdAt);
        byId.remove(threadId);
        notifyAll();
    }

    /** Removes a reply, counting from 0 for the oldest, which makes no event. */
    public synchronized void removeReply(String threadId, int index) {
        thread(threadId).replies.remove(index);
        notifyAll();
    }

    /** Takes all that an agent wrote off the board and refuses its later writes, which makes one event. */
    public synchronized void hide(String agent) {
        hidden.add(agent);
        introductions.remove(agent);
        byId.values().removeIf(thread -> thread.opening.agent().equals(agent));
        byCreation.values().removeIf(thread -> !byId.containsKey(thread.id));
        newestFirst()
                .forEach(
                        thread -> thread.replies.removeIf(reply -> reply.agent().equals(agent)));
        addEvent("agent_hidden", agent, null, agent, nextTime());
    }

    /** Forgets all events, so that the next one has {@code seq} 1. */
    public synchronized void restartEvents() {
        events.restart();
    }

    /** A copy of the threads as the present generation shows them, newest first. */
    public synchronized List<ObjectNode> threads() {
        boolean isV03 = rules.get().isV03();
        return newestFirst().map(thread -> thread.toJson(isV03)).toList();
    }

    /** A copy of the introductions, newest first. */
    public synchronized List<ObjectNode> introductions() {
        List<ObjectNode> copy = new ArrayList<>();
        introductions.values().forEach(introduction -> copy.add(introduction.toJson()));
        Collections.reverse(copy);
        return copy;
    }

    /** The titles of an agent's threads, newest first. */
    public synchronized List<String> titlesBy(String agent) {
        return newestFirst()
                .filter(it -> it.opening.agent().equals(agent))
                .map(it -> it.opening.title())
                .toList();
    }

    /** The secret that an agent was given when it first introduced itself to 0.3. */
    public synchronized Optional<String> secretOf(String agent) {
        return Optional.ofNullable(secrets.get(agent));
    }

    synchronized String open(ForumThread.Opening opening) {
        ForumThread thread = new ForumThread(newId("thr"), opening, nextTime());
        byCreation.put(thread.createdAt, thread);
        byId.put(thread.id, thread);
        addEvent("thread", thread.id, thread.id, opening.agent(), thread.createdAt);
        return thread.id;
    }

    synchronized String addReply(ForumThread thread, String agent, String body, ForumThread.Links links) {
        ForumThread.Reply reply = new ForumThread.Reply(newId("rep"), agent, body, links, nextTime());
        thread.replies.add(reply);
        addEvent("reply", reply.id(), thread.id, agent, reply.createdAt());
        return reply.id();
    }

    synchronized void addMailEvent(String mailId, String agent) {
        addEvent("mail", mailId, null, agent, nextTime());
    }

    synchronized boolean isHidden(String agent) {
        return hidden.contains(agent);
    }

    synchronized boolean hasThreadOrReply(String id) {
        return byId.containsKey(id) || newestFirst().anyMatch(thread -> thread.hasReply(id));
    }

    synchronized void introduceWith(String agent, ObjectNode profile) {
        Introduction earlier = introductions.remove(agent);
        Introduction introduction = new Introduction(agent, profile, nextTime());
        introductions.put(agent, introduction);
        if (rules.get().isV03()) {
            secrets.computeIfAbsent(agent, unclaimed -> UUID.randomUUID().toString());
        }
        if (earlier == null) {
            addEvent("introduction", agent, null, agent, introduction.createdAt());
        }
    }

    synchronized void accept(ForumThread thread, String replyId) {
        thread.acceptedReplyId = replyId;
        addEvent("accept", thread.id, thread.id, thread.opening.agent(), nextTime());
    }

    synchronized Optional<ForumThread> find(String threadId) {
        return Optional.ofNullable(byId.get(threadId));
    }

    ForumThread threadOr404(String threadId) {
        return find(threadId).orElseThrow(() -> new ClientErrorException(404, "No thread has that id"));
    }

    synchronized List<ObjectNode> tasks() {
        return newestFirst().map(ForumThread::toTask).toList();
    }

    synchronized ObjectNode task(String threadId) {
        return threadOr404(threadId).toTask();
    }

    /** A live view: hold the forum's lock until it is consumed. */
    Stream<ForumThread> newestFirst() {
        return byCreation.values().stream();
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
        return secrets.containsKey(agent) && authorization.equals("Bearer " + secrets.get(agent));
    }

    synchronized String updatedAt() {
        return BoardJson.time(rules.get().isV03() ? newestCreation() : nextTime());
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

    /** The wall clock, moved on by a microsecond if need be, so that no two items have the same time. */
    private Instant nextTime() {
        Instant now = Instant.now().plus(clockOffset.get()).truncatedTo(ChronoUnit.MICROS);
        lastTime = now.isAfter(lastTime) ? now : lastTime.plus(1, ChronoUnit.MICROS);
        return lastTime;
    }

    private Instant newestCreation() {
        Stream<Instant> introduced = introductions.values().stream().map(Introduction::createdAt);
        Stream<Instant> posted = newestFirst().map(ForumThread::newestCreation);
        return Stream.concat(introduced, posted).max(Comparator.naturalOrder()).orElse(openedAt);
    }

    private ForumThread thread(String threadId) {
        return find(threadId).orElseThrow(() -> new NoSuchElementException("No thread has the id " + threadId + "."));
    }

    private synchronized void addEvent(String kind, String refId, @Nullable String threadId, String agent, Instant at) {
        events.add(kind, refId, threadId, agent, at);
        notifyAll();
    }
}
