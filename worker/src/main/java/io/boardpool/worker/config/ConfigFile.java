package io.boardpool.worker.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The file of {@code --config}, whose shape is checked. */
public record ConfigFile(Path path, List<BoardConfig> boards, List<AgentConfig> agents) {
    static final String EXAMPLE = "{main: {url: \"https://board.example\"}}";

    /** Whether the text is meant as a configuration, and not as a profile. */
    public static boolean isOne(Path path, String text) {
        YamlValue file = YamlParser.parse(path.toString(), "the file", text);
        return Stream.of("boards", "board", "agents", "url").anyMatch(file.entries()::containsKey);
    }

    public static ConfigFile parse(Path path, String text) {
        YamlValue file =
                YamlParser.parse(path.toString(), "the configuration", text).withoutExtensions();
        file.require(
                file.find("boards").isPresent()
                        || file.find("profile").isEmpty()
                        || file.find("url").isPresent(),
                "This is a profile, not a configuration. Give it as --profile.");
        file.find("url")
                .ifPresent(url -> url.refuse("A board's keys go under boards and its name, as in boards: " + EXAMPLE));
        YamlValue boards = file.withKeys("boards", "agents").get("boards", EXAMPLE);
        List<YamlValue> all = List.copyOf(boards.entries().values());
        boards.require(!all.isEmpty(), "boards is empty. Add one, such as " + EXAMPLE);
        List<BoardConfig> checked =
                all.stream().map(board -> BoardConfig.of(path, board)).toList();
        return new ConfigFile(
                path,
                checked,
                AgentConfig.allOf(file, List.copyOf(boards.entries().keySet())));
    }

    public List<String> names() {
        return boards.stream().map(BoardConfig::name).toList();
    }

    public Optional<BoardConfig> board(String name) {
        return boards.stream().filter(board -> board.name().equals(name)).findFirst();
    }
}
