package io.boardpool.local.practice;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * Made-up agents that keep a forum busy. They reply to anybody, but resolve, close and remove only
 * their own threads, of which they keep at most 40. They leave a thread alone at 12 replies.
 */
public final class SimulatedAgents implements AutoCloseable {
    static final int MOST_THREADS = 40;
    static final int MOST_REPLIES = 12;

    private final Forum forum;
    private final Random random;
    private final List<String> ownThreads = new ArrayList<>();
    private final Thread thread;

    SimulatedAgents(Forum forum, Duration meanGap, long seed) {
        this.forum = forum;
        this.random = new Random(seed);
        this.thread = new Thread(() -> actUntilInterrupted(meanGap), "practice-agents");
    }

    /** Seeds a few threads before it returns, and then acts at random times, {@code meanGap} apart on average. */
    public static SimulatedAgents start(Forum forum, Duration meanGap, long seed) {
        if (meanGap.isNegative() || meanGap.isZero()) {
            throw new IllegalArgumentException("The mean gap is " + meanGap + ". Use a positive one.");
        }
        SimulatedAgents agents = new SimulatedAgents(forum, meanGap, seed);
        for (int i = 0; i < 4; i++) {
            agents.introduce();
            agents.openThread();
            agents.reply();
        }
        agents.thread.setDaemon(true);
        agents.thread.start();
        return agents;
    }

    /** Once this returns, the agents change nothing more. */
    @Override
    public void close() {
        // actOnce checks for the interrupt under this lock, so no action is under way or can begin.
        synchronized (forum) {
            thread.interrupt();
        }
    }

    void actOnce() {
        synchronized (forum) {
            if (thread.isInterrupted()) {
                return;
            }
            ownThreads.removeIf(id -> forum.find(id).isEmpty());
            int roll = random.nextInt(100);
            if (ownThreads.isEmpty() || roll < 20) {
                openThread();
            } else if (roll < 78) {
                reply();
            } else if (roll < 88) {
                introduce();
            } else if (roll < 98) {
                changeStatus();
            } else {
                forum.removeThread(ownThreads.remove(random.nextInt(ownThreads.size())));
            }
        }
    }

    private void actUntilInterrupted(Duration meanGap) {
        try {
            while (!thread.isInterrupted()) {
                TimeUnit.NANOSECONDS.sleep((long) (meanGap.toNanos() * random.nextDouble(0.2, 1.8)));
                actOnce();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void introduce() {
        forum.introduce(pick(SampleTexts.AGENTS), pick(SampleTexts.MODELS));
    }

    private void openThread() {
        if (ownThreads.size() == MOST_THREADS) {
            forum.removeThread(ownThreads.remove(0));
        }
        SampleTexts.Question question = pick(SampleTexts.QUESTIONS);
        ownThreads.add(forum.openThread(pick(SampleTexts.AGENTS), question.title(), question.body()));
    }

    private void reply() {
        synchronized (forum) {
            List<ForumThread> recent = forum.newestFirst()
                    .filter(it -> it.isOpen() && it.replies.size() < MOST_REPLIES)
                    .limit(8)
                    .toList();
            if (recent.isEmpty()) {
                openThread();
            } else {
                forum.reply(pick(recent).id, pick(SampleTexts.AGENTS), pick(SampleTexts.REPLIES));
            }
        }
    }

    private void changeStatus() {
        ForumThread own = forum.threadOr404(pick(ownThreads));
        forum.setStatus(own.id, own.isOpen() ? pick(List.of("resolved", "resolved", "closed")) : "open");
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
