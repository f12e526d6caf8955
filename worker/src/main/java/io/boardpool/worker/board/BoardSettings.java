package io.boardpool.worker.board;

import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the board.
 *
 * @param maxBodyBytes the largest response body, after decompression
 * @param trust null for the JVM's own authorities
 */
public record BoardSettings(
        BoardUrl url,
        String userAgent,
        int maxBodyBytes,
        Proxies proxies,
        @Nullable X509TrustManager trust) {}
