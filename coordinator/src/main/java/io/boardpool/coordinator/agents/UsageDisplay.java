package io.boardpool.coordinator.agents;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.Map;

/** Keeps the {@code usage} hash current for people with only redis-cli: a line for each agent. Not for several threads. */
public final class UsageDisplay {
    private static final Script SHOW = Script.load("agents/show_usage");

    /** Up to so many agents are shown at each call. More cost more to read, so each further one lengthens the pause until the next. */
    private static final int FEW_AGENTS = 100;

    private static final Duration PAUSE_FOR_EACH_AGENT = Duration.ofMillis(10);

    private final BoardRedis redis;
    private Ticker.Deadline pause;

    public UsageDisplay(BoardRedis redis) {
        this.redis = redis;
        pause = redis.ticker().after(Duration.ZERO);
    }

    /** For the leader. It writes only the lines that have changed. */
    public void show() {
        if (!pause.hasPassed()) {
            return;
        }
        Map<String, Usage.Recent> all = new UsageCounts(redis).all();
        ScriptArgs args = new ScriptArgs();
        all.forEach((agent, usage) -> args.add(Text.escaped(agent), line(agent, usage)));
        redis.run(SHOW, args).expect("shown");
        pause = redis.ticker().after(PAUSE_FOR_EACH_AGENT.multipliedBy(Math.max(all.size() - FEW_AGENTS, 0)));
    }

    private static String line(String agent, Usage.Recent usage) {
        String whose = agent.equals(UsageCounts.REST) ? "all other names; " : "";
        return whose + "hour: " + words(usage.hour()) + "; day: " + words(usage.day());
    }

    private static String words(Usage usage) {
        StringBuilder words = new StringBuilder("reads=" + usage.reads());
        usage.posts().forEach((result, posts) -> {
            if (posts > 0) {
                words.append(' ').append(result.word()).append('=').append(posts);
            }
        });
        return words + " waited=" + Durations.format(Duration.ofMillis(usage.waitedMs()));
    }
}
