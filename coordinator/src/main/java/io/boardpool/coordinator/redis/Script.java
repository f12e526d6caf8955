package io.boardpool.coordinator.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.boardpool.common.internal.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * A Lua file, ready to run. Loading puts {@code redis/prelude.lua} after the first line, replaces each {@code
 * --#include path} by that file (once), and turns each {@code K.name} into a declared {@link Key}.
 */
public final class Script {
    private static final String ROOT = "/io/boardpool/coordinator/";
    private static final String INCLUDE = "--#include ";
    private static final Pattern KEY = Pattern.compile("\\bK\\.([a-z_]+)");

    private final List<Key> keys = new ArrayList<>();
    private final Map<String, String[]> keysByPool = new ConcurrentHashMap<>();
    private final String source;
    private final String sha;

    private Script(String path) {
        String withPrelude = read(path).replaceFirst("\n", "\n" + INCLUDE + "redis/prelude\n");
        this.source = KEY.matcher(expand(withPrelude, new HashSet<>())).replaceAll(name -> declare(name.group(1)));
        this.sha = Digests.sha1(source);
    }

    /** Loads a script by its path without the ending, such as {@code budget/acquire}. */
    public static Script load(String path) {
        return new Script(path);
    }

    String source() {
        return source;
    }

    String sha() {
        return sha;
    }

    String[] keysIn(String pool) {
        return keysByPool.computeIfAbsent(
                pool, name -> keys.stream().map(key -> key.in(name)).toArray(String[]::new));
    }

    private String declare(String name) {
        Key key = Key.valueOf(name.toUpperCase(Locale.ROOT));
        if (!keys.contains(key)) {
            keys.add(key);
        }
        return "KEYS[" + (keys.indexOf(key) + 1) + "]";
    }

    private static String expand(String text, Set<String> included) {
        StringBuilder expanded = new StringBuilder();
        for (String line : text.lines().toList()) {
            if (line.startsWith(INCLUDE)) {
                String path = line.substring(INCLUDE.length());
                expanded.append(included.add(path) ? expand(read(path), included) : "");
            } else if (!line.stripLeading().startsWith("--")) {
                expanded.append(line).append('\n');
            }
        }
        return expanded.toString();
    }

    private static String read(String path) {
        try (InputStream file = Script.class.getResourceAsStream(ROOT + path + ".lua")) {
            return new String(requireNonNull(file, path).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
