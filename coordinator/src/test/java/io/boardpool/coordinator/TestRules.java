package io.boardpool.coordinator;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.agents.AgentRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.LimitRule;
import io.boardpool.coordinator.budget.PermitRequest;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rules as tests write them, such as {@code thread,reply 2/1h each}. The pool's own account is {@code bot}. */
public final class TestRules {
    public static final Duration TIMEOUT = Duration.ofSeconds(30);

    private static final Script ACQUIRE = Script.load("budget/acquire");
    /** Without INFO, which a worker repeats every two seconds, and TIME, which the fixtures poll. */
    private static final Pattern CALLS = Pattern.compile("(?<!cmdstat_info|cmdstat_time):calls=(\\d+)");

    private TestRules() {}

    public static RateLimitConfig of(String... lines) {
        return RateLimitConfig.of(Stream.of(lines).map(TestRules::rule).toList(), TIMEOUT, "bot");
    }

    /** An agent's rules: its limits, and the word {@code review} if its posts need that. */
    public static AgentRules agent(String... lines) {
        List<AgentRules.Share> shares = Stream.of(lines)
                .filter(line -> !line.equals("review"))
                .map(TestRules::rule)
                .map(rule -> new AgentRules.Share(rule.kinds(), rule.limit()))
                .toList();
        return new AgentRules(shares, List.of(lines).contains("review"), true);
    }

    /** A fleet that names one agent. */
    public static Fleet fleet(String agent, String... lines) {
        return new Fleet(Map.of(agent, agent(lines)), AgentRules.NONE);
    }

    private static LimitRule rule(String line) {
        String[] words = line.split("[ /]", -1);
        Limit limit = new Limit(Integer.parseInt(words[1]), Durations.parse(words[2]));
        return new LimitRule(List.of(words[0].split(",", -1)), limit, words.length > 3);
    }

    /** Asks for a permit of this kind: {@code read}, {@code write} for one without a name, or a write's name. */
    public static Grant ask(Node node, String kind, String account) {
        Method method = kind.equals("read") ? Method.GET : Method.POST;
        String write = kind.equals(LimitRule.kindOf(method)) ? "" : kind;
        PermitRequest request = node.budget.request(method, Duration.ZERO, account, write);
        return request.answeredBy(node.redis.run(ACQUIRE, request.toArgs()));
    }

    /** Sends such requests until one is denied, and returns how many went. */
    public static int drain(Node node, String kind, String account) {
        int sent = 0;
        for (; ask(node, kind, account) instanceof Grant.Granted granted; sent++) {
            node.finish(granted.permit(), 200);
        }
        return sent;
    }

    /** The commands that Redis runs for a piece of work, those of scripts included. */
    public static long commandsOf(TestRedis server, Runnable work) {
        server.commands().configResetstat();
        work.run();
        return CALLS.matcher(server.commands().info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }
}
