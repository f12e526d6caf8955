package io.boardpool.worker.cli;

import io.boardpool.coordinator.maintenance.BoardMove;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.config.BoardConfig;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "move",
        description = "Gives a board a new URL. Its posts, secrets, cursors, budget and holds carry over.",
        footer = "%nWorkers that have the old URL stop serving the board until you give them the new one.")
final class MoveCommand extends MaintenanceCommand {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Parameters(paramLabel = "NEW_URL", description = "Where the same board is now. The secrets will be sent there.")
    private String newUrl;

    @Override
    String boardName() {
        return pool.config().map(BoardConfig::name).orElseGet(pool::name);
    }

    @Override
    void maintain(BoardRedis redis) throws InterruptedException {
        String url = UsageException.parsing("NEW_URL is ", () -> BoardUrl.parse(newUrl))
                .toString();
        Membership.checkFormat(redis);
        requireHasRun(redis);
        if (new BoardMove(redis).to(url, PATIENCE)) {
            operator(redis).record("move", url, "");
            out().println("'" + redis.name() + "' now follows " + url
                    + ". Only workers that have this URL will serve it.");
        } else {
            out().println("'" + redis.name() + "' follows " + url + " already.");
        }
    }
}
