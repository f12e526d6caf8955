package io.boardpool.worker.board;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Limit;
import io.boardpool.coordinator.budget.QuotaPolicies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import okhttp3.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Reads the quota headers that a CDN or a later board may send: the IETF draft's {@code RateLimit} and {@code
 * RateLimit-Policy} in each of their forms, and the {@code X-RateLimit} family.
 */
final class RateLimitHeaders {
    private static final int MOST_POLICIES = 4;
    private static final Duration LONGEST_WINDOW = Duration.ofDays(1);

    /**
     * What is left of one quota, and when it is renewed. Any of the texts may be empty.
     *
     * @param policies the names that an IETF quota may belong to; null for a quota of the {@code X-} family
     */
    record Quota(
            String size,
            String remaining,
            String reset,
            @Nullable List<String> policies) {
        boolean isUsedUp() {
            return remaining.matches("0+(\\.0*)?|-[0-9]+");
        }
    }

    private RateLimitHeaders() {}

    static List<Quota> in(Headers headers) {
        List<String> declared = policyNames(headers).distinct().toList();
        List<Quota> quotas = new ArrayList<>();
        for (String prefix : List.of("RateLimit-", "X-RateLimit-", "X-Rate-Limit-")) {
            for (String reset : List.of("Reset", "Reset-After")) {
                quotas.add(new Quota(
                        first(headers, prefix + "Limit").split("[,;]", -1)[0],
                        first(headers, prefix + "Remaining"),
                        first(headers, prefix + reset),
                        prefix.startsWith("X-") ? null : declared));
            }
        }
        // Earlier drafts: limit=100, remaining=0, reset=30. Later ones: "name";r=0;t=30, with one member a quota.
        Map<String, String> dictionary = new HashMap<>();
        for (Map<String, String> member : members(headers, "RateLimit")) {
            dictionary.putAll(member);
            if (member.containsKey("r")) {
                String name = member.getOrDefault("", "");
                String reset = member.getOrDefault("t", ofPolicy(name, "w", headers));
                quotas.add(new Quota(ofPolicy(name, "q", headers), member.getOrDefault("r", ""), reset, List.of(name)));
            }
        }
        quotas.add(new Quota(
                dictionary.getOrDefault("limit", ""),
                dictionary.getOrDefault("remaining", ""),
                dictionary.getOrDefault("reset", ""),
                declared));
        return quotas;
    }

    /** The sizes of the quotas that are used up, or of those that are not. */
    static Set<Integer> sizes(Headers headers, boolean usedUp) {
        return in(headers).stream()
                .filter(quota -> isCount(quota.size()) && !quota.remaining().isEmpty() && quota.isUsedUp() == usedUp)
                .map(quota -> Integer.valueOf(quota.size()))
                .collect(Collectors.toSet());
    }

    /** The limits are those of the policies that count requests: {@code 100;w=60}, or {@code "name";q=100;w=60}. */
    static QuotaPolicies policies(Headers headers, Duration age) {
        List<QuotaPolicies.Named> limits = new ArrayList<>();
        for (Map<String, String> member : members(headers, "RateLimit-Policy")) {
            String count = member.getOrDefault("q", member.getOrDefault("", ""));
            String seconds = member.getOrDefault("w", "");
            boolean requests = member.getOrDefault("qu", "requests").startsWith("request");
            if (requests
                    && isCount(count)
                    && isCount(seconds)
                    && Long.parseLong(seconds) <= LONGEST_WINDOW.toSeconds()) {
                Limit limit = new Limit(Integer.parseInt(count), Duration.ofSeconds(Long.parseLong(seconds)));
                limits.add(new QuotaPolicies.Named(member.getOrDefault("", ""), limit));
            }
        }
        Stream<String> ofQuotas = members(headers, "RateLimit").stream()
                .filter(member -> member.containsKey("r"))
                .map(member -> member.getOrDefault("", ""));
        return new QuotaPolicies(
                Stream.concat(policyNames(headers), ofQuotas).distinct().toList(),
                limits.stream().distinct().limit(MOST_POLICIES).toList(),
                age);
    }

    /** A policy of the earlier drafts has no name, and goes by its count. */
    private static Stream<String> policyNames(Headers headers) {
        return members(headers, "RateLimit-Policy").stream()
                .map(member -> member.getOrDefault("", ""))
                .filter(name -> !name.isEmpty());
    }

    private static String ofPolicy(String policy, String parameter, Headers headers) {
        return members(headers, "RateLimit-Policy").stream()
                .filter(member -> policy.equals(member.get("")))
                .map(member -> member.getOrDefault(parameter, ""))
                .findFirst()
                .orElse("");
    }

    /** Each member of a list as its parameters, with a value that has no name under the empty one. */
    private static List<Map<String, String>> members(Headers headers, String name) {
        List<Map<String, String>> members = new ArrayList<>();
        for (String member : split(String.join(",", headers.values(name)), ',')) {
            Map<String, String> parameters = new HashMap<>();
            for (String part : split(member, ';')) {
                int equals = part.startsWith("\"") ? -1 : part.indexOf('=');
                String key = part.substring(0, Math.max(equals, 0)).strip().toLowerCase(Locale.ROOT);
                parameters.putIfAbsent(key, part.substring(equals + 1).strip().replace("\"", ""));
            }
            members.add(parameters);
        }
        return members;
    }

    private static List<String> split(String text, char separator) {
        List<String> parts = new ArrayList<>();
        boolean quoted = false;
        int from = 0;
        for (int i = 0; i <= text.length() && parts.size() < 32; i++) {
            if (i == text.length() || (text.charAt(i) == separator && !quoted)) {
                parts.add(text.substring(from, i).strip());
                from = i + 1;
            } else if (text.charAt(i) == '"') {
                quoted = !quoted;
            }
        }
        return parts;
    }

    private static boolean isCount(String text) {
        return text.matches("[1-9][0-9]{0,8}");
    }

    private static String first(Headers headers, String name) {
        return requireNonNullElse(headers.get(name), "").strip();
    }
}
