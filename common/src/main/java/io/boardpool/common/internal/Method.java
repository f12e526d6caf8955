package io.boardpool.common.internal;

import java.util.Locale;

/** The two kinds of request that the board counts apart. */
public enum Method {
    GET,
    POST;

    /** The name as it stands in keys and fields. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
