package io.boardpool.worker.config;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.AgentRules;
import io.boardpool.coordinator.agents.Fleet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * One agent of a {@link ConfigFile}, or {@value Fleet#OTHERS} for those that it does not name.
 *
 * @param source its keys, under its name
 * @param tokenSha256 in lower-case hex
 * @param boards those that its token opens; empty for all
 */
public record AgentConfig(
        YamlValue source, Optional<String> tokenSha256, Optional<List<String>> boards, AgentRules rules) {
    static final List<String> KEYS = List.of("token_sha256", "boards", "limits", "review");

    /** Reads the file's {@code agents}. {@code boards} are the names of the file's boards. */
    static List<AgentConfig> allOf(YamlValue file, List<String> boards) {
        List<AgentConfig> agents = file.entriesOf("agents").values().stream()
                .map(agent -> of(agent, boards))
                .toList();
        Map<String, String> namesByToken = new HashMap<>();
        for (AgentConfig agent : agents) {
            agent.tokenSha256()
                    .map(token -> namesByToken.putIfAbsent(token, agent.name()))
                    .ifPresent(twin -> agent.source()
                            .refuse(Text.quoted(agent.name()) + " has the same token as " + Text.quoted(twin)
                                    + ". Make one for each agent with boardpool token."));
        }
        return agents;
    }

    public static Fleet fleetOf(List<AgentConfig> agents) {
        Map<String, AgentRules> named = new LinkedHashMap<>();
        agents.forEach(agent -> named.put(agent.name(), agent.rules()));
        AgentRules others = Optional.ofNullable(named.remove(Fleet.OTHERS)).orElse(AgentRules.NONE);
        return new Fleet(named, others);
    }

    public String name() {
        return source.key();
    }

    /** Refuses a limit for a write that is not among these. */
    public void checkLimits(Collection<String> writes) {
        if (!source.isNull()) {
            LimitReader.read(source, writes);
        }
    }

    private static AgentConfig of(YamlValue agent, List<String> boards) {
        String name = agent.key();
        boolean named = !name.equals(Fleet.OTHERS);
        agent.require(
                !KEYS.contains(name) || agent.isMapping(),
                "An agent needs a name above its keys, as in agents: {helper: {review: true}}.");
        agent.require(Fleet.isAgentName(name), "An agent's name has 1 to 128 characters.");
        agent.require(
                !named || !name.contains("*"),
                Text.quoted(name)
                        + " would match only itself. Name each agent, or use \"*\" for all that are not named.");
        if (agent.isNull()) {
            return new AgentConfig(agent, Optional.empty(), Optional.empty(), new AgentRules(List.of(), false, named));
        }
        // A key that has lost its value must not open every board, or end a review.
        agent.withKeys(KEYS)
                .entries()
                .values()
                .forEach(value ->
                        value.require(!value.isNull(), value.key() + " has no value. Give it one, or remove it."));
        Optional<String> token = agent.find("token_sha256").map(given -> digest(given, named));
        agent.find("boards")
                .ifPresent(given -> given.require(
                        named, "boards binds a token, and \"*\" has none. Name the agent, and give it a token."));
        return new AgentConfig(
                agent,
                token,
                agent.find("boards")
                        .map(given -> given.items().stream()
                                .map(board -> board.oneOf(boards))
                                .toList()),
                new AgentRules(
                        LimitReader.shares(agent),
                        agent.find("review").map(YamlValue::isTrue).orElse(false),
                        named));
    }

    /** The value is never quoted, since it may be the token itself. */
    private static String digest(YamlValue given, boolean named) {
        given.require(named, "\"*\" stands for many agents, so it has no token. Name the agent.");
        String hex = given.text().strip().toLowerCase(Locale.ROOT);
        given.require(
                hex.matches("[0-9a-f]{64}"),
                "token_sha256 must be 64 hexadecimal digits, and not the token itself. boardpool token prints the line.");
        return hex;
    }
}
