package io.boardpool.coordinator.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.boardpool.common.internal.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A Lua file, ready to run. Loading puts {@code redis/prelude.lua} after the first line, replaces each {@code
 * --#include path} by that file (once), and turns each {@code K.name} into a declared {@link Key}. The line {@code
 * --#all keys} declares every key.
 *
 * <p>Each {@code redis.call} goes through {@code redis/checks.lua}, which checks the types of the declared keys and the
 * rights to the script's commands before the first write. The line {@code --#any type name} exempts a key that the
 * script can do without, or reads before it writes.
 *
 * <p>A script that names {@code $SERVER} is <i>guarded</i>: {@link Server} fills in the id of the server that runs it.
 */
public final class Script {
    private static final String ROOT = "/io/boardpool/coordinator/";
    private static final String INCLUDE = "--#include ";
    private static final String ALL_KEYS = "--#all keys";
    private static final String ANY_TYPE = "--#any type ";
    private static final String SERVER = "$SERVER";
    private static final Pattern KEY = Pattern.compile("\\bK\\.([a-z_]+)");
    private static final Pattern CALL =
            Pattern.compile("\\bredis\\.call\\((?='(\\w+)'(?:(?<='XGROUP'|'XINFO'), '(\\w+)')?|)");

    /** Any other command counts as a write. */
    private static final Pattern READS = Pattern.compile("TIME|TYPE|EXISTS|PTTL|GET|STRLEN|SCARD|SISMEMBER"
            + "|H(GET|GETALL|MGET|EXISTS|KEYS|LEN|STRLEN|SCAN)|L(INDEX|LEN|POS|RANGE)|Z(CARD|COUNT|RANGE|RANK|SCORE)"
            + "|X(LEN|RANGE|REVRANGE|INFO|PENDING)");

    private final String path;
    private final List<Key> keys = new ArrayList<>();
    private final Set<Key> exempt = EnumSet.noneOf(Key.class);
    private final Set<String> commands = new TreeSet<>();
    private final List<String> origins = new ArrayList<>();
    private final Map<String, String[]> keysByBoard = new ConcurrentHashMap<>();
    private final String source;
    private final String sha;
    private final boolean guarded;
    private final boolean needsMemory;
    private final boolean checksOnceASecond;

    private Script(String path) {
        this.path = path;
        StringBuilder text = new StringBuilder();
        Set<String> included = new HashSet<>();
        expand(path, included, text);
        this.source = text.toString()
                .replace("$KEY_TYPES", keys.stream().map(this::typeInLua).collect(joining(", ")))
                .replace("$COMMANDS", String.join(", ", commands))
                .replace("$FORMAT", "'" + Key.FORMAT + "'")
                .replace("$REMOVING", "'" + Key.REMOVING + "'")
                .replace("$FENCE_PREFIX", "'" + Key.FENCE_PREFIX + "'");
        this.sha = Digests.sha1(source);
        this.guarded = source.contains(SERVER);
        this.needsMemory = included.contains("redis/memory");
        this.checksOnceASecond = included.contains("redis/check_once_a_second");
    }

    /** Loads a script by its path without the ending, such as {@code budget/acquire}. */
    public static Script load(String path) {
        return new Script(path);
    }

    String path() {
        return path;
    }

    String source() {
        return source;
    }

    String sha() {
        return sha;
    }

    boolean isGuarded() {
        return guarded;
    }

    String sourceFor(String serverId) {
        return source.replace(SERVER, "'" + serverId + "'");
    }

    boolean needsMemory() {
        return needsMemory;
    }

    boolean checksOnceASecond() {
        return checksOnceASecond;
    }

    String[] keysIn(String board) {
        return keysByBoard.computeIfAbsent(
                board, name -> keys.stream().map(key -> key.in(name)).toArray(String[]::new));
    }

    /** The file and line that a line of {@link #source} came from, and this script's name if that is another file. */
    String origin(int line) {
        String origin = line >= 1 && line <= origins.size() ? origins.get(line - 1) : path + ".lua";
        return origin.startsWith(path + ".lua") ? origin : origin + " in " + path + ".lua";
    }

    private void expand(String file, Set<String> included, StringBuilder text) {
        List<String> lines = read(file).lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (line.startsWith(INCLUDE)) {
                String other = line.substring(INCLUDE.length());
                if (included.add(other)) {
                    expand(other, included, text);
                }
            } else if (line.equals(ALL_KEYS)) {
                List.of(Key.values()).forEach(this::declare);
            } else if (line.startsWith(ANY_TYPE)) {
                exempt.add(key(line.substring(ANY_TYPE.length())));
            } else if (!line.stripLeading().startsWith("--")) {
                origins.add(file + ".lua:" + (i + 1));
                text.append(translate(line)).append('\n');
                if (origins.size() == 1) {
                    expand("redis/prelude", included, text);
                }
            }
        }
    }

    private String translate(String line) {
        return KEY.matcher(CALL.matcher(line).replaceAll(this::checkedCall))
                .replaceAll(name -> declare(key(name.group(1))));
    }

    private static Key key(String name) {
        return Key.valueOf(name.toUpperCase(Locale.ROOT));
    }

    private String checkedCall(MatchResult call) {
        String command = call.group(1);
        if (command != null) {
            String subcommand = call.group(2) == null ? "" : ", '" + call.group(2) + "'";
            commands.add("{ '" + command + "'" + subcommand + " }");
        }
        boolean reads = command != null && READS.matcher(command).matches();
        return (reads ? "checked_read(" : "checked_write(") + origins.size() + ", ";
    }

    private String declare(Key key) {
        if (!keys.contains(key)) {
            keys.add(key);
        }
        return "KEYS[" + (keys.indexOf(key) + 1) + "]";
    }

    private String typeInLua(Key key) {
        Key.Type type = exempt.contains(key) ? Key.Type.ANY : key.type();
        return "'" + type.name().toLowerCase(Locale.ROOT) + "'";
    }

    private static String read(String path) {
        try (InputStream file = Script.class.getResourceAsStream(ROOT + path + ".lua")) {
            return new String(requireNonNull(file, path).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
