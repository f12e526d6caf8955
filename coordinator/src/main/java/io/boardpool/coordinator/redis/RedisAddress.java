package io.boardpool.coordinator.redis;

import static java.util.Objects.requireNonNullElse;

import io.lettuce.core.RedisURI;
import java.util.regex.Pattern;

/** Where Redis is and how to sign in. Its text form never shows a password. */
public final class RedisAddress {
    private static final Pattern SCHEME = Pattern.compile("rediss?(-sentinel)?://.+");

    private final RedisURI uri;

    private RedisAddress(RedisURI uri) {
        this.uri = uri;
    }

    /**
     * Reads a URI.
     *
     * @throws IllegalArgumentException with a message that can follow "--redis is ", and does not repeat the URI
     */
    public static RedisAddress parse(String uri) {
        String advice = "not a Redis URI. Use redis://HOST:PORT, rediss://HOST:PORT or"
                + " redis-sentinel://HOST:PORT#NAME, and percent-encode any password.";
        RedisURI parsed;
        try {
            parsed = RedisURI.create(uri);
        } catch (RuntimeException mayQuoteThePassword) {
            throw new IllegalArgumentException(advice);
        }
        String host = requireNonNullElse(parsed.getHost(), "");
        if (!SCHEME.matcher(uri).matches() || (host.contains(":") && !host.startsWith("["))) {
            throw new IllegalArgumentException(advice);
        }
        return new RedisAddress(parsed);
    }

    RedisURI uri() {
        return uri;
    }

    @Override
    public String toString() {
        return uri.getSentinels().isEmpty()
                ? uri.getHost() + ":" + uri.getPort()
                : "the primary '" + uri.getSentinelMasterId() + "'";
    }
}
