package io.boardpool.coordinator.redis;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.TrustedCertificates;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Where Redis is and how to sign in. Its text form never shows a password. */
public final class RedisAddress {
    private static final Pattern SCHEME = Pattern.compile("rediss?(-sentinel)?://.+");

    private final RedisURI uri;

    private final @Nullable TrustManagerFactory trust;

    private RedisAddress(RedisURI uri, @Nullable TrustManagerFactory trust) {
        this.uri = uri;
        this.trust = trust;
        uri.setTimeout(BoardRedis.TIMEOUT);
        uri.getSentinels().forEach(sentinel -> sentinel.setTimeout(BoardRedis.TIMEOUT));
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
        return new RedisAddress(parsed, null);
    }

    /** Signs in with this password, as the user that the URI names, if it names one. */
    public RedisAddress withPassword(String password) {
        RedisCredentials given =
                uri.getCredentialsProvider().resolveCredentials().block();
        // Lettuce takes the "name" of redis://name@host for a password.
        String user = given == null
                ? null
                : given.hasUsername()
                        ? given.getUsername()
                        : given.hasPassword() ? new String(given.getPassword()) : null;
        RedisURI signed = copyOf(uri);
        signed.setCredentialsProvider(RedisCredentialsProvider.from(() -> RedisCredentials.just(user, password)));
        return new RedisAddress(signed, trust);
    }

    /**
     * Trusts these certificate authorities, and no others.
     *
     * @throws IllegalArgumentException if the text holds no certificate, or the URI does not use TLS
     */
    public RedisAddress withAuthorities(String pem) {
        if (!uri.isSsl()) {
            throw new IllegalArgumentException("has no effect without TLS. Start --redis with rediss://.");
        }
        return new RedisAddress(uri, TrustedCertificates.only(pem));
    }

    /** Null for the JVM's own authorities. */
    public @Nullable TrustManagerFactory trust() {
        return trust;
    }

    public boolean usesSentinel() {
        return !uri.getSentinels().isEmpty();
    }

    /** The same, but signing in to the sentinels as to the primary. */
    RedisURI withSentinelCredentials() {
        RedisURI signed = copyOf(uri);
        signed.getSentinels().forEach(sentinel -> sentinel.setCredentialsProvider(uri.getCredentialsProvider()));
        return signed;
    }

    private static RedisURI copyOf(RedisURI uri) {
        RedisURI copy = new RedisURI();
        if (uri.getSentinels().isEmpty()) {
            copy.setHost(uri.getHost());
            copy.setPort(uri.getPort());
        }
        copy.setSentinelMasterId(uri.getSentinelMasterId());
        copy.setDatabase(uri.getDatabase());
        copy.setTimeout(uri.getTimeout());
        copy.applySsl(uri);
        copy.applyAuthentication(uri);
        uri.getSentinels().forEach(sentinel -> copy.getSentinels().add(copyOf(sentinel)));
        return copy;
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
