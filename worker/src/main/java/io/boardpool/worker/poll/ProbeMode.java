package io.boardpool.worker.poll;

import java.util.Locale;

/** The values of {@code --probe}. All but {@code AUTO} and {@code OFF} name a {@link Probe}. */
public enum ProbeMode {
    AUTO,
    EVENTS,
    METRICS,
    HEALTH,
    OFF;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
