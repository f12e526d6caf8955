package io.boardpool.coordinator.work;

import static java.util.Comparator.comparing;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives each open question to one agent at a time, across all workers and clients. */
public record Reservations(BoardRedis redis) {
    public static final Duration DEFAULT_TTL = Duration.ofMinutes(10);

    /** The scripts let their keys expire after this long. */
    private static final Duration LONGEST_TTL = Duration.ofDays(1);

    private static final Script TAKE = Script.load("work/take");
    private static final Script GIVE_BACK = Script.load("work/give_back");
    private static final Script LIST = Script.load("work/list_taken");
    private static final int THREADS_PER_STEP = 100;
    private static final int LONGEST_ID_IN_ONCE = 200;

    /** A thread that an agent has just reserved, until a time on Redis's clock. */
    public record Taken(Item thread, Instant until) {
        public String once() {
            return onceOf(thread.id());
        }
    }

    /** Who holds a thread, and until when. */
    public record Holder(String thread, String agent, Instant until) {}

    /** The agent is muted, so its reply would be rejected. */
    public static final class MutedException extends IllegalStateException {
        private MutedException(String reason) {
            super("This agent is muted: " + Text.printable(reason, 1000));
        }
    }

    /**
     * Reserves the first of these items that is an open question, and free.
     *
     * @throws IllegalArgumentException as {@link #check} does
     */
    public Optional<Taken> takeFirst(String agent, Duration ttl, BoardSnapshot board, List<Entry> items) {
        Iterator<Item> questions =
                items.stream().map(Entry::item).filter(board::isOpenQuestion).iterator();
        Optional<Taken> taken;
        do {
            List<Item> step = new ArrayList<>();
            while (step.size() < THREADS_PER_STEP && questions.hasNext()) {
                step.add(questions.next());
            }
            taken = take(agent, ttl, board, step, false);
        } while (taken.isEmpty() && questions.hasNext());
        return taken;
    }

    /** As {@link #takeFirst}, for one thread. If the agent holds it already, its reservation ends after the new ttl. */
    public Optional<Taken> take(String agent, Duration ttl, BoardSnapshot board, Item thread) {
        return take(agent, ttl, board, board.isOpenQuestion(thread) ? List.of(thread) : List.of(), true);
    }

    /** Returns false if the agent does not hold the thread. */
    public boolean giveBack(String agent, String thread) {
        return redis.run(GIVE_BACK, new ScriptArgs().with("agent", agent).with("mark", markOf(thread)))
                .either("done", "unchanged");
    }

    /** Those that end first come first. */
    public List<Holder> holders() {
        Map<String, Holder> byThread = new HashMap<>();
        String cursor = "0";
        do {
            ScriptReply step =
                    redis.run(LIST, new ScriptArgs().with("cursor", cursor)).expect("taken");
            for (Fields row : step.rows()) {
                String thread = row.textOr("thread", "");
                byThread.put(thread, new Holder(thread, row.required("agent"), until(row)));
            }
            cursor = step.fields().required("cursor");
        } while (!cursor.equals("0"));
        return byThread.values().stream()
                .sorted(comparing(Holder::until).thenComparing(Holder::thread))
                .toList();
    }

    /** Throws an {@link IllegalArgumentException} that says what to change, unless a reservation can have these. */
    public static void check(String agent, Duration ttl) {
        if (!Fleet.isAgentName(agent)) {
            throw new IllegalArgumentException("agent needs 1 to 128 characters.");
        }
        if (ttl.compareTo(Duration.ofSeconds(1)) < 0 || ttl.compareTo(LONGEST_TTL) > 0) {
            throw new IllegalArgumentException("ttl must be from 1s to 1d.");
        }
    }

    private Optional<Taken> take(String agent, Duration ttl, BoardSnapshot board, List<Item> threads, boolean named) {
        check(agent, ttl);
        ScriptArgs args = new ScriptArgs().with("agent", agent).with("ttl", ttl).with("named", named);
        threads.forEach(thread -> args.add(
                thread.id(), thread.agent(), board.repliesTo(thread.id()).size(), markOf(thread.id())));
        ScriptReply reply = redis.run(TAKE, args);
        return switch (reply.verdict()) {
            case "taken" ->
                Optional.of(
                        new Taken(threads.get((int) reply.fields().requiredNumber("index")), until(reply.fields())));
            case "none" -> Optional.empty();
            case "muted" -> throw new MutedException(reply.fields().required("reason"));
            default -> throw reply.unexpected();
        };
    }

    private static Instant until(Fields reservation) {
        return Instant.ofEpochMilli(reservation.requiredNumber("until_ms"));
    }

    private static String markOf(String thread) {
        return Mark.ONCE.nameFor(onceOf(thread));
    }

    /** Agents that reserve no thread can spell this once themselves. A long id is digested, to fit in 256 characters. */
    private static String onceOf(String thread) {
        return "answer:" + (thread.length() > LONGEST_ID_IN_ONCE ? Digests.of(thread) : thread);
    }
}
