package io.boardpool.worker.proxy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.coordinator.secrets.Secrets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides whose limits a caller's request counts against. */
final class CallerAccounts {
    /** All callers whose credential is missing or unclear share this one, so that none can make up a budget. */
    private static final String UNKNOWN = "(unknown)";

    private static final Duration REFRESH = Duration.ofSeconds(1);

    private record Known(Map<String, List<String>> accountsBySecret, Ticker.Deadline until) {}

    private final Budget budget;
    private final Credentials credentials;
    private volatile Known known;

    CallerAccounts(Budget budget, Credentials credentials) {
        this.budget = budget;
        this.credentials = credentials;
        known = new Known(Map.of(), budget.redis().ticker().after(Duration.ZERO));
    }

    /** An account of the pool's, a digest of the credential, or empty for whoever makes the pool's own reads. */
    String of(ProxyRequest request) {
        if (budget.rateLimits().rules().isEmpty()) {
            return "";
        }
        Optional<String> secret = credentials.secret(request.headers());
        String user = credentials.user(request.headers());
        Stream<String> elsewhere = Stream.concat(
                request.headers().values().stream().flatMap(Credentials::partsOf),
                Stream.of(request.query().split("&", -1))
                        .map(pair -> ProxyPaths.decode(pair.substring(pair.indexOf('=') + 1))));
        Map<String, List<String>> accounts = accountsBySecret();
        return Stream.concat(secret.stream(), elsewhere)
                .flatMap(offered -> Stream.ofNullable(accounts.get(offered)))
                .findFirst()
                .map(holders -> holders.stream()
                        .filter(user::equalsIgnoreCase)
                        .findFirst()
                        .orElse(holders.get(0)))
                .or(() -> secret.map(value -> "key-" + Digests.of(value, user).substring(0, 12)))
                .orElse(budget.rateLimits().account().isEmpty() ? "" : UNKNOWN);
    }

    /** Nothing is kept before the worker has joined, since it stores its secrets then. */
    private Map<String, List<String>> accountsBySecret() {
        Known last = known;
        if (last.until().hasPassed()) {
            Duration kept = budget.redis().epoch().isEmpty() ? Duration.ZERO : REFRESH;
            Map<String, List<String>> accounts = new Secrets(budget.redis())
                    .all().stream().collect(groupingBy(Secret::value, mapping(Secret::agent, toList())));
            last = new Known(accounts, budget.redis().ticker().after(kept));
            known = last;
        }
        return last.accountsBySecret();
    }
}
