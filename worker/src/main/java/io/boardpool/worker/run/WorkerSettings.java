package io.boardpool.worker.run;

import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.board.Proxies;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker is told at its start, already checked.
 *
 * @param trust the authorities that boards' certificates may come from; null for the JVM's own
 */
public record WorkerSettings(
        HttpSettings http, Proxies proxies, @Nullable X509TrustManager trust, BoardSettings board) {}
