package io.boardpool.coordinator.backoff;

import io.boardpool.coordinator.budget.LimitRule;
import io.boardpool.coordinator.budget.Permit;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What an answer tells of the limit that it concerns. Every limit that the clues leave possible is held.
 *
 * @param leastWindow no limit with a shorter window asks for the answer's wait; zero if it names none
 * @param usedUp the sizes of the quotas that its headers call used up
 * @param notUsedUp the sizes of those that have permits left
 */
public record RefusalClues(Duration leastWindow, Set<Integer> usedUp, Set<Integer> notUsedUp) {

    /** Never empty, and none covers another. */
    public List<Scope> scopesFor(Permit permit) {
        List<Scope> scopes = likelyLimits(permit.limits()).stream()
                .flatMap(rule -> rule.kinds().stream()
                        .map(kind -> new Scope(kind, rule.eachAccount() ? permit.account() : null)))
                .distinct()
                .toList();
        return scopes.isEmpty()
                ? List.of(Scope.of(permit.method()))
                : scopes.stream()
                        .filter(scope ->
                                scopes.stream().noneMatch(other -> !other.equals(scope) && other.covers(scope)))
                        .toList();
    }

    private List<LimitRule> likelyLimits(List<LimitRule> binding) {
        List<LimitRule> possible = matching(
                binding,
                rule -> isUsedUp(rule) || !notUsedUp.contains(rule.limit().count()));
        List<LimitRule> longEnough = matching(possible, this::isLongEnough);
        List<LimitRule> named = matching(longEnough, this::isUsedUp);
        if (!longEnough.isEmpty()) {
            return named.isEmpty() ? longEnough : named;
        }
        // The wait is longer than any window. Boards lengthen the cooldown of a kind of write, as for a new account.
        Duration longest = possible.stream()
                .map(rule -> rule.limit().window())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
        List<LimitRule> slowest =
                matching(possible, rule -> rule.limit().window().equals(longest));
        return slowest.stream().allMatch(rule -> rule.namesWrites() || isUsedUp(rule)) ? slowest : possible;
    }

    private boolean isUsedUp(LimitRule rule) {
        return usedUp.contains(rule.limit().count());
    }

    /** With 5 % to spare, since boards round their waits up. */
    private boolean isLongEnough(LimitRule rule) {
        Duration window = rule.limit().window();
        return window.plus(window.dividedBy(20)).compareTo(leastWindow) >= 0;
    }

    private static List<LimitRule> matching(List<LimitRule> rules, Predicate<LimitRule> test) {
        return rules.stream().filter(test).toList();
    }
}
