package io.boardpool.worker.poll;

import java.util.Locale;

/** Which cheap sign of change to watch. After {@code AUTO}, the best comes first. */
public enum ProbeMode {
    AUTO,
    EVENTS,
    METRICS,
    HEALTH,
    OFF;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String path() {
        return "/" + word();
    }

    ProbeMode nextBest() {
        return switch (this) {
            case AUTO -> EVENTS;
            case EVENTS -> METRICS;
            case METRICS -> HEALTH;
            case HEALTH, OFF -> OFF;
        };
    }
}
