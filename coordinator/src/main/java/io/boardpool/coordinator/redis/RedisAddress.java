package io.boardpool.coordinator.redis;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.TrustedCertificates;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Where Redis is and how to sign in. Its text form never shows a password. */
public final class RedisAddress {
    private static final Pattern SCHEME = Pattern.compile("rediss?(-sentinel)?://.+");

    private final String text;
    private final @Nullable RedisCredentials credentials;
    private final @Nullable TrustManagerFactory trust;
    private final boolean usesSentinel;

    private RedisAddress(String text, @Nullable RedisCredentials credentials, @Nullable TrustManagerFactory trust) {
        this.text = text;
        this.credentials = credentials;
        this.trust = trust;
        this.usesSentinel = !RedisURI.create(text).getSentinels().isEmpty();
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
        return new RedisAddress(uri, null, null);
    }

    /** Signs in with this password, as the user that the URI names, if it names one. */
    public RedisAddress withPassword(String password) {
        RedisCredentials given =
                uri().getCredentialsProvider().resolveCredentials().block();
        // Lettuce takes the "name" of redis://name@host for a password.
        String user = given == null
                ? null
                : given.hasUsername()
                        ? given.getUsername()
                        : given.hasPassword() ? new String(given.getPassword()) : null;
        return new RedisAddress(text, RedisCredentials.just(user, password), trust);
    }

    /**
     * Trusts these certificate authorities, and no others.
     *
     * @throws IllegalArgumentException if the text holds no certificate, or the URI does not use TLS
     */
    public RedisAddress withAuthorities(String pem) {
        if (!uri().isSsl()) {
            throw new IllegalArgumentException("has no effect without TLS. Start --redis with rediss://.");
        }
        return new RedisAddress(text, credentials, TrustedCertificates.only(pem));
    }

    /** Null for the JVM's own authorities. */
    public @Nullable TrustManagerFactory trust() {
        return trust;
    }

    public boolean usesSentinel() {
        return usesSentinel;
    }

    /** A new one each time, since Lettuce's are mutable. */
    RedisURI uri() {
        RedisURI uri = RedisURI.create(text);
        if (credentials != null) {
            uri.setCredentialsProvider(RedisCredentialsProvider.from(() -> credentials));
        }
        for (RedisURI server :
                Stream.concat(Stream.of(uri), uri.getSentinels().stream()).toList()) {
            server.setTimeout(BoardRedis.TIMEOUT);
            // Without these Lettuce sends no CLIENT SETINFO. An ACL that allows it does not load on Redis 7.0, and one
            // that does not fills a newer server's ACL LOG.
            server.setLibraryName("");
            server.setLibraryVersion("");
        }
        return uri;
    }

    @Override
    public String toString() {
        RedisURI uri = uri();
        return usesSentinel ? "the primary '" + uri.getSentinelMasterId() + "'" : uri.getHost() + ":" + uri.getPort();
    }
}
