package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.profile.Template;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the credential among a caller's headers.
 *
 * @param auth the profile's, or empty if it does not say where a credential goes
 */
public record Credentials(Map<String, Template> auth) {
    private static final Pattern KEY_HEADER =
            Pattern.compile("(.+-)?(api-?key|(api|auth|access|private)-token|subscription-key)");
    private static final Pattern ONE_TOKEN = Pattern.compile("(?:[A-Za-z][\\w-]* +)?([^\\s,]+)");

    /** Whether the request seems to be signed. */
    boolean areIn(Map<String, String> headers) {
        return headers.containsKey("authorization")
                || Stream.concat(secretHeaders(), keyHeaders(headers)).anyMatch(headers::containsKey);
    }

    /** Empty if there is none, or it is unclear which one the board will go by. */
    Optional<String> secret(Map<String, String> headers) {
        List<String> names = !auth.isEmpty()
                ? secretHeaders().limit(1).toList()
                : headers.containsKey("authorization")
                        ? List.of("authorization")
                        : keyHeaders(headers).toList();
        return names.size() == 1
                ? Optional.ofNullable(headers.get(names.get(0))).flatMap(Credentials::secretIn)
                : Optional.empty();
    }

    /** The account that the request names beside its secret, in lower case; or empty. */
    String user(Map<String, String> headers) {
        return auth.entrySet().stream()
                .filter(header -> header.getValue().text().equals("{account}"))
                .map(header -> headers.getOrDefault(lowerCase(header.getKey()), ""))
                .map(Credentials::lowerCase)
                .findFirst()
                .orElse("");
    }

    /** All that could be a secret in a header's value. */
    public static Stream<String> partsOf(String value) {
        return Stream.of(Stream.of(value), Stream.of(value.split("[\\s,;=:\"]+")), basicPair(value))
                .flatMap(parts -> parts);
    }

    /** The user and the password of Basic credentials, or nothing. */
    public static Stream<String> basicPair(String value) {
        String[] parts = value.strip().split(" +", 2);
        try {
            return parts.length == 2 && parts[0].equalsIgnoreCase("Basic")
                    ? Stream.of(new String(Base64.getDecoder().decode(parts[1]), UTF_8).split(":", 2))
                    : Stream.empty();
        } catch (IllegalArgumentException notBase64) {
            return Stream.empty();
        }
    }

    /** The scheme is left out, since many boards take several. A list of parameters is a signature, new each time. */
    private static Optional<String> secretIn(String value) {
        // An API takes its key as the user or as the password, and may ignore the other.
        Optional<String> basic = basicPair(value).max(Comparator.comparingInt(String::length));
        Matcher token = ONE_TOKEN.matcher(value);
        return basic.or(() -> token.matches() ? Optional.of(token.group(1)) : Optional.empty());
    }

    private Stream<String> secretHeaders() {
        return auth.entrySet().stream()
                .filter(header -> header.getValue().text().contains("{secret}"))
                .map(header -> lowerCase(header.getKey()))
                .sorted();
    }

    private static Stream<String> keyHeaders(Map<String, String> headers) {
        return headers.keySet().stream().filter(KEY_HEADER.asMatchPredicate());
    }

    private static String lowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
