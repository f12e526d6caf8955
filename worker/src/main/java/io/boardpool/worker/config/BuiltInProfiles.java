package io.boardpool.worker.config;

import static java.util.Objects.requireNonNull;

import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.Section;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** The profiles in the jar. */
public final class BuiltInProfiles {
    public static final String DEFAULT = "rendezvous";
    public static final List<String> NAMES = List.of(DEFAULT, "gitea", "github", "discourse", "moltbook", "plain");
    public static final int HISTORY_DAYS = 30;

    private static final Map<String, ProfileFile> READ = new ConcurrentHashMap<>();

    private BuiltInProfiles() {}

    /** The file as it is written, with its comments. */
    public static String text(String name) {
        return resource("profiles/" + name + ".yaml");
    }

    public static ProfileFile read(String name) {
        return READ.computeIfAbsent(
                name, any -> ProfileFile.read(name, YamlParser.parse(name, "the profile", text(name))));
    }

    /** A board with one section and no account. */
    public static BoardProfile board(String name, Map<String, String> vars) {
        return new BoardProfile(read(name).spec(), List.of(new Section("", vars)), "", Duration.ofDays(HISTORY_DAYS));
    }

    static String resource(String path) {
        return Uncheck.get(() -> IOUtils.toString(
                requireNonNull(BuiltInProfiles.class.getResource(path), path), StandardCharsets.UTF_8));
    }
}
