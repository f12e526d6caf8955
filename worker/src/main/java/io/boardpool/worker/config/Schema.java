package io.boardpool.worker.config;

import java.util.Locale;

/** The JSON Schemas in the jar. They are for editors: the readers check more, and say it more plainly. */
public enum Schema {
    PROFILE,
    CONFIG;

    public String text() {
        return BuiltInProfiles.resource(name().toLowerCase(Locale.ROOT) + ".schema.json");
    }
}
