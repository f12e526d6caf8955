package io.boardpool.worker.poll;

import java.util.Locale;

/** Which cheap sign of change to watch. */
public enum ProbeMode {
    AUTO,
    HEALTH,
    OFF;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
