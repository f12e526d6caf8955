package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.work.Reservations;
import io.boardpool.worker.service.ItemService;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Shows a thread with its replies, from the pool's copy of the board.",
        footer = "%nA character that would not be seen stands as its number, such as <U+202E>.")
final class ShowCommand extends PoolCommand implements Callable<Integer> {
    @Parameters(paramLabel = "ID", description = "A thread's id, as boardpool threads shows it.")
    private String id;

    @Option(names = "--json", description = "One JSON object a line, for pipes.")
    private boolean json;

    @Override
    public Integer call() {
        require(!id.isEmpty(), "ID is empty. boardpool threads lists the ids.");
        try (BoardRedis redis = pool.open()) {
            requireHasRun(redis);
            Feed feed = new Feed(redis);
            if (!feed.head().hasBaseline()) {
                warn(ItemService.NOT_LOADED);
                return 1;
            }
            List<Item> items = ItemLines.readThread(id, feed);
            if (items.isEmpty()) {
                warn("There is no thread " + Text.quoted(id)
                        + ". boardpool threads lists the ids. For a post, use boardpool outbox show.");
                return 1;
            }
            if (json) {
                items.forEach(item -> out().println(Json.write(JsonCodec.json(item))));
            } else {
                items.forEach(item -> ItemLines.of(
                                (item.kind() == ItemKind.THREAD ? "Thread " : "Reply ") + item.id(), item)
                        .forEach(out()::println));
                new Reservations(redis)
                        .holders().stream()
                                .filter(holder -> holder.thread().equals(id))
                                .forEach(holder -> out().println("Taken by " + ThreadsCommand.describe(holder) + "."));
            }
            return 0;
        }
    }
}
