package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Limit;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The quota policies that one response names. A policy that the answers to both methods name counts them together.
 *
 * @param names of all its policies, with or without a limit
 * @param age how long the response was in a cache
 */
public record QuotaPolicies(List<String> names, List<Named> limits, Duration age) {
    public static final QuotaPolicies NONE = new QuotaPolicies(List.of(), List.of(), Duration.ZERO);

    public record Named(String name, Limit limit) {}

    /** Names are stored as digests, because the board's own text could contain the separators. */
    public static String encode(List<String> names) {
        return names.stream().map(name -> Digests.of(name).substring(0, 8)).collect(Collectors.joining(" "));
    }

    /** Drops each limit that a narrow rule already keeps. As a policy it would bind every account and kind of write. */
    public QuotaPolicies without(List<LimitRule> rules) {
        List<Named> others = limits.stream()
                .filter(named -> rules.stream()
                        .noneMatch(rule -> rule.isNarrow()
                                && rule.limit().window().equals(named.limit().window())
                                && rule.limit().count() <= named.limit().count()))
                .toList();
        return new QuotaPolicies(names, others, age);
    }

    String encodeLimits() {
        return limits.stream()
                .map(named -> named.limit().count() + "/"
                        + named.limit().window().toMillis() + ":" + encode(List.of(named.name())))
                .collect(Collectors.joining(" "));
    }
}
