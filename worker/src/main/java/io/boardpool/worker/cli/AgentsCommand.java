package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.agents.AgentReport;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.redis.BoardNames;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.coordinator.status.Operator;
import io.boardpool.coordinator.status.Trouble;
import io.boardpool.worker.config.AgentConfig;
import io.boardpool.worker.config.BoardConfig;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "agents",
        description = "Shows what each agent has used in the last hour and day, and which are muted or wait.")
final class AgentsCommand extends PoolCommand implements Runnable {
    @Option(names = "--json", description = "One JSON object, for programs.")
    private boolean json;

    @Option(names = "--all", description = "Every board that has run on this Redis, whatever --name and --config say.")
    private boolean all;

    /** {@code problem} says why the board has no list, or is null. */
    record OfBoard(
            String name,
            List<AgentReport> agents,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String problem) {}

    @Override
    public void run() {
        Fleet fleet = pool.configFile()
                .map(file -> AgentConfig.fleetOf(file.agents()))
                .orElse(Fleet.NONE);
        List<BoardConfig> configured =
                all ? List.of() : pool.configFile().map(pool::chosenIn).orElse(List.of());
        if (all || configured.size() > 1) {
            showSeveral(configured.stream().map(BoardConfig::name).toList(), fleet);
        } else {
            showOne(fleet);
        }
    }

    @Command(name = "mute", description = "Rejects an agent's waiting and new posts on one board.")
    void mute(
            @Parameters(index = "0", paramLabel = "AGENT") String agent,
            @Parameters(index = "1..*", paramLabel = "REASON", arity = "0..*", description = "The agent is told this.")
                    @Nullable
                    List<String> reason) {
        require(!agent.equals(Fleet.OTHERS), Operator.NO_WILDCARD);
        try (BoardRedis redis = openFor(agent)) {
            operator(redis).mute(agent, reason == null ? "by an operator" : String.join(" ", reason));
            out().println(Text.quoted(agent) + " is muted.");
        }
    }

    @Command(name = "unmute", description = "Lets an agent post again.")
    void unmute(@Parameters(paramLabel = "AGENT") String agent) {
        try (BoardRedis redis = openFor(agent)) {
            boolean wasMuted = operator(redis).unmute(agent);
            out().println(Text.quoted(agent) + (wasMuted ? " is no longer muted." : " was not muted."));
        }
    }

    private BoardRedis openFor(String agent) {
        require(!all, "--all only lists. Muting is for one board: choose it with --name.");
        require(Fleet.isAgentName(agent), "AGENT needs 1 to 128 characters. boardpool agents lists the names.");
        BoardRedis redis = pool.open();
        try {
            requireHasRun(redis);
        } catch (RuntimeException e) {
            redis.close();
            throw e;
        }
        return redis;
    }

    private void showOne(Fleet fleet) {
        try (BoardRedis redis = pool.open()) {
            requireHasRun(redis);
            List<AgentReport> agents = AgentReport.of(redis, fleet);
            if (json) {
                out().println(Json.write(Map.of("agents", agents)));
            } else if (agents.isEmpty()) {
                out().println("No agent has used this board in the last day.");
            } else {
                AgentTable.lines(agents).forEach(out()::println);
                out().println(AgentTable.LEGEND);
            }
        }
    }

    private void showSeveral(List<String> configured, Fleet fleet) {
        try (RedisConnections redis = new RedisConnections(pool.address(), Ticker.SYSTEM)) {
            List<OfBoard> boards = SeveralBoards.read(
                    redis,
                    all ? BoardNames.names(BoardRedis.ofPool(redis)) : configured,
                    board -> read(board, fleet),
                    unread -> new OfBoard(unread.name(), List.of(), unread.state() + ": " + unread.detail()));
            if (json) {
                out().println(Json.write(Map.of("boards", boards)));
            } else if (boards.isEmpty()) {
                out().println("No board has run on the Redis at " + redis.address() + ".");
            } else {
                boards.forEach(this::showAmongSeveral);
                out().println(AgentTable.LEGEND + " Idle agents are left out: --name NAME lists them too.");
            }
        }
    }

    private static OfBoard read(BoardRedis board, Fleet fleet) {
        return BoardNames.hasRun(board)
                ? new OfBoard(board.name(), AgentReport.of(board, fleet), null)
                : new OfBoard(board.name(), List.of(), Trouble.NEVER_RAN.inWords());
    }

    private void showAmongSeveral(OfBoard board) {
        List<AgentReport> active = board.agents().stream()
                .filter(agent -> agent.day().total() > 0 || agent.waiting() > 0 || agent.muted() != null)
                .toList();
        if (active.isEmpty()) {
            out().println(board.name() + ": " + (board.problem() == null ? "idle" : board.problem()));
        } else {
            out().println(board.name() + ":");
            AgentTable.lines(active).forEach(line -> out().println("  " + line));
        }
    }
}
