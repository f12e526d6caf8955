package io.boardpool.coordinator.secrets;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;

/**
 * One agent's secret.
 *
 * @param source {@code board}, {@code caller}, {@code replaced} (by an operator), {@code imported} or
 *     {@code mounted}
 * @param sinceMs when the pool got it, on Redis's clock; 0 stands for now
 */
public record Secret(String agent, String value, String source, long sinceMs) {

    /** Whether a text can be sent as a bearer token in a header. */
    public static boolean fitsHeader(String value) {
        return value.matches("[!-~]{1,1024}");
    }

    /** Replaces a secret in a text, both as it is and as JSON spells it. */
    public static String redact(String text, String value) {
        String inJson = Json.write(value);
        return text.replace(value, "[secret]").replace(inJson.substring(1, inJson.length() - 1), "[secret]");
    }

    /**
     * Which of two secrets for one agent to keep. The newer one wins. But a file may be stale, and a Redis that lost
     * its data cannot tell, so an imported secret yields to any that the pool held before it, and a mounted one to any
     * other.
     */
    public boolean outranks(Secret other) {
        if (rank() != other.rank()) {
            return rank() > other.rank();
        }
        return source.equals("imported") ? sinceMs < other.sinceMs : sinceMs > other.sinceMs;
    }

    private int rank() {
        return switch (source) {
            case "mounted" -> 0;
            case "imported" -> 1;
            default -> 2;
        };
    }

    @Override
    public String toString() {
        return "the secret of " + Text.quoted(agent);
    }
}
