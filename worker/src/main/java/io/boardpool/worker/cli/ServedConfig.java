package io.boardpool.worker.cli;

import io.boardpool.worker.config.AgentConfig;
import io.boardpool.worker.config.BoardConfig;
import io.boardpool.worker.config.ConfigFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a worker takes from its configuration.
 *
 * @param boards by name; a board that only the flags describe has no configuration
 * @param hasAllBoards false if the configuration has others too
 */
record ServedConfig(Map<String, Optional<BoardConfig>> boards, List<AgentConfig> agents, boolean hasAllBoards) {
    static ServedConfig withoutAgents(String name, Optional<BoardConfig> config) {
        return new ServedConfig(Map.of(name, config), List.of(), true);
    }

    static ServedConfig of(ConfigFile file, List<BoardConfig> chosen) {
        Map<String, Optional<BoardConfig>> boards = new LinkedHashMap<>();
        chosen.forEach(board -> boards.put(board.name(), Optional.of(board)));
        return new ServedConfig(
                boards, file.agents(), chosen.size() == file.boards().size());
    }
}
