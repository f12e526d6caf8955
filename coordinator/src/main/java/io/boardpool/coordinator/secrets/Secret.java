package io.boardpool.coordinator.secrets;

import io.boardpool.common.internal.Text;

/**
 * One agent's secret.
 *
 * @param source {@code board}, {@code caller}, {@code imported} or {@code mounted}
 * @param sinceMs when the pool got it, on Redis's clock; 0 stands for now
 */
public record Secret(String agent, String value, String source, long sinceMs) {

    /** Whether a text can be sent as a bearer token. */
    public static boolean fitsHeader(String value) {
        return value.matches("[!-~]{1,1024}");
    }

    /** The newer one wins, but a mounted one yields to any other: its time only says when a worker started. */
    public boolean outranks(Secret other) {
        boolean yields = other.source.equals("mounted");
        return source.equals("mounted") == yields ? sinceMs > other.sinceMs : yields;
    }

    @Override
    public String toString() {
        return "the secret of " + Text.quoted(agent);
    }
}
