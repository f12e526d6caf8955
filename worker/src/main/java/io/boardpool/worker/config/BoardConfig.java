package io.boardpool.worker.config;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.profile.Section;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One board of a {@link ConfigFile}.
 *
 * @param board its keys, under its name
 */
public record BoardConfig(Path path, YamlValue board) {
    /** The keys that stand for a flag with one value. */
    static final List<String> SETTINGS = Stream.concat(
                    Stream.of(
                            "url",
                            "profile",
                            "account",
                            "secrets_file",
                            "board_ca_file",
                            "contact",
                            "lease",
                            "changes_retention",
                            "cold_start",
                            "max_replies_per_thread"),
                    ProfileFile.DEFAULTS.stream())
            .toList();

    static final List<String> KEYS = Stream.concat(Stream.of("vars", "sections", "limits"), SETTINGS.stream())
            .toList();

    /** Checks the shape of one board's keys. */
    static BoardConfig of(Path path, YamlValue board) {
        board.require(
                !KEYS.contains(board.key()) || board.isMapping(),
                "A board needs a name above its keys: " + ConfigFile.EXAMPLE);
        checkName(board, "board");
        board.withKeys(KEYS);
        board.find("sections").ifPresent(sections -> {
            sections.require(
                    board.find("vars").isEmpty(), "A board has vars or sections. Give each section all its vars.");
            sections.require(!sections.entries().isEmpty(), "sections is empty. Add one, or remove the key.");
            sections.entries().values().forEach(section -> checkName(section, "section"));
        });
        return new BoardConfig(path, board);
    }

    public String name() {
        return board.key();
    }

    /** Those that the file gives. Their values are checked as flags, by whoever applies them. */
    public Map<String, YamlValue> settings() {
        Map<String, YamlValue> settings = new LinkedHashMap<>(board.entries());
        settings.keySet().retainAll(SETTINGS);
        return settings;
    }

    /** A path of the file's, which is relative to the file. */
    public Path resolve(String relative) {
        Path resolved = path.resolveSibling(relative);
        return resolved.toString().equals("-") ? resolved.toAbsolutePath() : resolved;
    }

    /** Empty if the file has neither {@code vars} nor {@code sections}. */
    public List<Section> sections(ProfileSpec profile, String account) {
        board.find("sections")
                .ifPresent(
                        sections -> sections.require(
                                profile.nativeName().isEmpty(),
                                "A " + profile.nativeName()
                                        + " board is read whole, so it has no sections. Name another profile, or remove them."));
        return board.find("vars")
                .map(vars -> List.of(section("", vars, profile, account)))
                .orElseGet(() -> List.copyOf(
                        board.mapEntriesOf("sections", section -> section(section.key(), section, profile, account))
                                .values()));
    }

    private static Section section(String name, YamlValue vars, ProfileSpec profile, String account) {
        Map<String, String> values = new LinkedHashMap<>();
        for (YamlValue value :
                vars.isNull() ? List.<YamlValue>of() : vars.entries().values()) {
            VarCheck.unknown(profile, value.key()).ifPresent(value::refuse);
            values.put(value.key(), value.text());
        }
        VarCheck.unfit(profile, values, account).ifPresent(vars::refuse);
        return new Section(name, values);
    }

    private static void checkName(YamlValue named, String what) {
        try {
            Key.checkName(named.key());
        } catch (IllegalArgumentException e) {
            throw named.mistake("The name of the " + what + " is " + e.getMessage());
        }
    }
}
