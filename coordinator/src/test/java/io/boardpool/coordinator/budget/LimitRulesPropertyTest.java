package io.boardpool.coordinator.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.TestRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Requests of random kinds and accounts, under random rules, against a board that keeps its own log. */
class LimitRulesPropertyTest {
    private static final List<String> KINDS = List.of("read", "write", "thread", "reply");
    private static final List<String> KINDS_OF_RULES =
            List.of("read", "write", "thread", "reply", "read,write", "thread,reply", "read,thread", "write,reply");
    private static final List<String> WINDOWS = List.of("1s", "20s", "1m", "30m", "1h", "24h");
    private static final List<String> ACCOUNTS = List.of("bot", "ann", "with: odd\tcharacters");

    /** It arrived at some time from {@code grantedMs} to {@code endedMs}, and the pool counts it from {@code countedMs}. */
    private record Sent(Permit permit, long endedMs, long countedMs) {}

    @Property(seed = "13", tries = 8, shrinking = ShrinkingMode.OFF)
    void noWindowIsExceededAndNoRequestIsDeniedWhileAllItsLimitsHaveRoom(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>(List.of("read,write 40/1m"));
        Stream.generate(() -> pick(KINDS_OF_RULES, random) + " " + (1 + random.nextInt(8)) + "/" + pick(WINDOWS, random)
                        + (random.nextBoolean() ? " each" : ""))
                .limit(4)
                .forEach(lines::add);
        RateLimitConfig config = TestRules.of(lines.toArray(String[]::new));
        Collections.reverse(lines);
        try (TestBoard board = new TestBoard()) {
            List<Node> workers =
                    List.of(board.worker("a", config), board.worker("b", TestRules.of(lines.toArray(String[]::new))));
            List<Sent> log = new ArrayList<>();
            for (int step = 0; step < 200; step++) {
                if (random.nextInt(12) == 0) {
                    board.clock.advance(Duration.ofMillis((long) Math.pow(10, 2 + 6 * random.nextDouble())));
                }
                send(board, pick(workers, random), random, log);
            }
            assertThat(log).hasSizeGreaterThan(5);
        }
    }

    private static void send(TestBoard board, Node worker, Random random, List<Sent> log) {
        RateLimitConfig config = worker.budget.rateLimits();
        String kind = pick(KINDS, random);
        String account = pick(ACCOUNTS, random);
        List<LimitRule> binding = config.rules().stream()
                .filter(rule -> rule.kinds().contains(kind)
                        || (!kind.equals("read") && rule.kinds().contains("write")))
                .toList();
        long askedMs = board.nowMs();
        if (!(TestRules.ask(worker, kind, account) instanceof Grant.Granted granted)) {
            assertThat(binding)
                    .anyMatch(rule -> under(rule, account, log)
                                    .filter(sent -> sent.countedMs()
                                            > askedMs - rule.limit().window().toMillis())
                                    .count()
                            >= rule.limit().count());
            return;
        }
        Permit permit = granted.permit();
        assertThat(binding)
                .allMatch(rule -> under(rule, account, log)
                                .filter(sent -> sent.endedMs()
                                        > permit.grantedMs()
                                                - rule.limit().window().toMillis())
                                .count()
                        < rule.limit().count());
        if (random.nextInt(10) == 0) {
            long latestMs = permit.grantedMs()
                    + config.requestTimeout().plus(config.window()).toMillis();
            log.add(new Sent(permit, latestMs, latestMs + 1));
        } else {
            long endedMs = board.nowMs();
            worker.finish(permit, 200);
            log.add(new Sent(permit, endedMs, board.nowMs() + 1));
        }
    }

    private static Stream<Sent> under(LimitRule rule, String account, List<Sent> log) {
        return log.stream()
                .filter(sent -> rule.binds(sent.permit().method(), sent.permit().write()))
                .filter(sent -> !rule.eachAccount() || sent.permit().account().equals(account));
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
