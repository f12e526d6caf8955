package io.boardpool.worker.api;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import okio.ByteString;

/**
 * The agents that have a token.
 *
 * @param byDigest by the SHA-256 of the token, in lower-case hex
 */
public record AgentTokens(Map<String, Grant> byDigest) {

    /**
     * What one token allows.
     *
     * @param boards empty for all
     */
    public record Grant(String agent, Optional<Set<String>> boards) {
        boolean opens(String board) {
            return boards.map(names -> names.contains(board)).orElse(true);
        }
    }

    public boolean isEmpty() {
        return byDigest.isEmpty();
    }

    /** The time that this takes depends on the digest alone, and so tells nothing of a token. */
    public Optional<Grant> grantOf(String token) {
        return token.isEmpty() || isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(
                        byDigest.get(ByteString.encodeUtf8(token).sha256().hex()));
    }
}
