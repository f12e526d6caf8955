package io.boardpool.coordinator.redis;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A script's arguments: named ones, which it reads as {@code A.name}, then a list that starts at {@code REST}. */
public final class ScriptArgs {
    private final List<String> named = new ArrayList<>();
    private final List<String> rest = new ArrayList<>();

    /** Adds a named argument. A duration becomes milliseconds; null and false are left out, and so read as nil. */
    public ScriptArgs with(String name, @Nullable Object value) {
        if (value != null && !value.equals(false)) {
            named.add(name);
            named.add(text(value));
        }
        return this;
    }

    /** Appends to the list. */
    public ScriptArgs add(Object... values) {
        for (Object value : values) {
            rest.add(text(value));
        }
        return this;
    }

    /** A copy with the arguments of {@code redis/memory.lua}. */
    ScriptArgs withMemory(ServerInfo server) {
        ScriptArgs copy = new ScriptArgs();
        copy.named.addAll(named);
        copy.rest.addAll(rest);
        return copy.with("server_max_bytes", server.maxBytes() > 0 ? server.maxBytes() : null)
                .with("server_is_full", server.isFull());
    }

    String[] toArray(String epoch, @Nullable String joinedUrl, boolean checkedLately, Duration clockOffset) {
        List<String> added = new ScriptArgs().with("joined_url", joinedUrl).with("checked_lately", checkedLately).named;
        List<String> all = new ArrayList<>(added.size() + named.size() + rest.size() + 3);
        all.add(epoch);
        all.add(text(clockOffset));
        all.add(Integer.toString(added.size() + named.size()));
        all.addAll(added);
        all.addAll(named);
        all.addAll(rest);
        return all.toArray(String[]::new);
    }

    private static String text(Object value) {
        return value instanceof Duration duration ? Long.toString(duration.toMillis()) : value.toString();
    }
}
