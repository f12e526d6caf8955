package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.proxy.Credentials;
import io.boardpool.worker.service.ApiException;
import java.net.URLDecoder;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.util.SearchPattern;

/** Finds tokens in the parts of a request that would go on to the board. */
record TokenSearch(HttpSettings settings, Access access) {
    private static final Pattern WORD = Pattern.compile("[\\w-]+");
    private static final Pattern ESCAPE = Pattern.compile("%\\p{XDigit}{2}");

    /** A shorter token may be in a body by chance. */
    private static final int SHORTEST_IN_BODY = 16;

    /** Whether a header's value has the pool's token or an agent's anywhere in it. */
    boolean isIn(String value) {
        // A token in a base URL becomes the user or the password of Basic credentials.
        String basic = Credentials.basicPair(value).collect(Collectors.joining(":"));
        return Stream.of(value, basic)
                .anyMatch(text ->
                        hasWord(text, settings.token()) || hasWord(text, access.agentsToken()) || hasAnAgents(text));
    }

    /** A path or a query cannot be left out as a header can. A pool without agents' tokens passes it on as it is. */
    void refuseIfInTarget(String target) {
        if (!settings.agents().isEmpty() && (isIn(target) || isIn(decode(target)))) {
            throw new ApiException(
                    400,
                    "The URL holds a token of the pool, which must not reach the board. Send it in X-Pool-Token only.");
        }
    }

    /** Board text can talk a model into posting its own token. */
    static void refuseIfInBody(Access access, byte[] body) {
        byte[] token = access.agentsToken().getBytes(UTF_8);
        if (token.length >= SHORTEST_IN_BODY && SearchPattern.compile(token).match(body, 0, body.length) >= 0) {
            throw new ApiException(422, "The body holds this agent's token, which must not reach the board.");
        }
    }

    private static boolean hasWord(String text, String token) {
        return !token.isEmpty()
                && Pattern.compile("(?<![\\w-])" + Pattern.quote(token) + "(?![\\w-])")
                        .matcher(text)
                        .find();
    }

    /** Only the digests of the other agents' tokens are known, so each part that could be a token is tried. */
    private boolean hasAnAgents(String text) {
        return !settings.agents().isEmpty()
                && Stream.of(
                                Credentials.partsOf(text),
                                Stream.of(text.split("[\\s&?,;:\"]", -1)),
                                WORD.matcher(text).results().map(MatchResult::group))
                        .flatMap(parts -> parts)
                        .anyMatch(part -> settings.agents().grantOf(part).isPresent());
    }

    /** Leaves a broken escape as it is. */
    private static String decode(String target) {
        return ESCAPE.matcher(target)
                .replaceAll(escape -> Matcher.quoteReplacement(URLDecoder.decode(escape.group(), UTF_8)));
    }
}
