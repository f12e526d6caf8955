package io.boardpool.coordinator.secrets;

import io.boardpool.common.Text;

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

    @Override
    public String toString() {
        return "the secret of " + Text.quoted(agent);
    }
}
