package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.ItemReplica;
import io.boardpool.coordinator.feed.PollView;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.work.Reservations;
import io.boardpool.coordinator.work.Reservations.Holder;
import io.boardpool.worker.config.Spelling;
import io.boardpool.worker.search.BoardSearch;
import io.boardpool.worker.search.SearchMemory;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.DisplayProfile;
import io.boardpool.worker.service.ItemQuery;
import io.boardpool.worker.service.ItemService;
import io.boardpool.worker.service.ReadQueue;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "threads",
        description = "Lists or searches the threads in the pool's copy of the board, and shows who has taken which.")
final class ThreadsCommand extends PoolCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "WORDS",
            arity = "0..*",
            description =
                    "Looks for these in titles and texts, and puts the best match first. Without any, the newest is first.")
    private @Nullable List<String> words;

    @Option(names = "--status", paramLabel = "STATUS", defaultValue = "", description = "Such as open or closed.")
    private String status;

    @Option(names = "--unanswered", description = "Only those with no reply but their author's.")
    private boolean unanswered;

    @Option(names = "--taken", description = "Only those that an agent has taken.")
    private boolean onlyTaken;

    @Option(names = "--agent", paramLabel = "ID", defaultValue = "", description = "Only this author's.")
    private String agent;

    @Option(names = "--section", paramLabel = "NAME", defaultValue = "", description = "Only this section's.")
    private String section;

    @Option(
            names = {"-n", "--lines"},
            paramLabel = "N",
            defaultValue = "30",
            description = "How many to show. Default: 30.")
    private int lines;

    @Option(names = "--json", description = "One JSON object a line, for pipes.")
    private boolean json;

    @Override
    public Integer call() {
        require(lines > 0, "--lines is " + lines + ". Use 1 or more.");
        try (BoardRedis redis = pool.open()) {
            ItemQuery query = query();
            requireHasRun(redis);
            Map<String, Holder> holders =
                    new Reservations(redis).holders().stream().collect(toMap(Holder::thread, holder -> holder));
            ItemService items = new ItemService(
                    new ItemReplica(new Feed(redis)),
                    new ReadQueue(),
                    Set.of(ItemKind.THREAD),
                    new SearchMemory(SearchMemory.STANDARD_BYTES));
            BoardSearch.Found found = items.find(query, Integer.MAX_VALUE);
            query.sections().forEach(name -> requireSection(name, redis, found.board()));
            List<Row> rows = found.entries().stream()
                    .map(Entry::item)
                    .map(thread ->
                            new Row(thread, found.board().repliesTo(thread.id()).size(), holders.get(thread.id())))
                    .filter(row -> !onlyTaken || row.holder() != null)
                    .toList();
            show(rows.subList(0, Math.min(lines, rows.size())));
            if (rows.size() > lines) {
                warn("These are " + lines + " of " + rows.size() + ". For more, use --lines.");
            }
            return 0;
        } catch (ApiException refusal) {
            warn(refusal.detail());
            return refusal.status() == 400 ? 2 : 1;
        }
    }

    static String describe(Holder holder) {
        return Text.printable(holder.agent(), 128) + " until " + holder.until().truncatedTo(ChronoUnit.SECONDS);
    }

    /** The command may not have the configuration, so a section counts as known if it has a thread or has been read. */
    private static void requireSection(String name, BoardRedis redis, BoardSnapshot board) {
        List<String> withThreads = board.threads().stream()
                .map(thread -> thread.item().section())
                .filter(other -> !other.isEmpty())
                .distinct()
                .sorted()
                .toList();
        require(
                withThreads.contains(name)
                        || PollView.load(redis).section(name).copy().lastSuccessMs() > 0,
                "--section is " + Text.quoted(name) + ", and the pool has read no such section. "
                        + Spelling.advice(name, withThreads));
    }

    private ItemQuery query() {
        String text = String.join(" ", requireNonNullElse(words, List.of()));
        Map<String, String> values = Map.of(
                "collection", ItemKind.THREAD.collection(),
                "q", text,
                "status", status,
                "unanswered", unanswered ? "true" : "",
                "agent", agent,
                "section", section,
                "order", text.isBlank() ? "newest" : "");
        return ItemQuery.of(name -> values.getOrDefault(name, ""));
    }

    private void show(List<Row> rows) {
        if (json) {
            rows.forEach(row -> out().println(Json.write(row.toJson())));
        } else if (rows.isEmpty()) {
            out().println("No thread matches.");
        } else {
            Columns.lines(
                            List.of("ID", "OPENED", "STATUS", "REPLIES", "BY", "TAKEN BY", "TITLE"),
                            rows.stream().map(Row::cells))
                    .forEach(out()::println);
        }
    }

    private record Row(Item thread, int replies, @Nullable Holder holder) {
        ObjectNode toJson() {
            return JsonCodec.json(thread).put("replies", replies).putPOJO("taken", holder);
        }

        List<String> cells() {
            return List.of(
                    Text.printable(thread.id(), 200),
                    Timestamps.parse(thread.created())
                            .map(time -> time.truncatedTo(ChronoUnit.SECONDS).toString())
                            .orElse("-"),
                    Text.printable(thread.status(), 20),
                    Integer.toString(replies),
                    Text.printable(thread.agent(), 30),
                    holder == null ? "-" : describe(holder),
                    Text.printable(DisplayProfile.COMMON_FIELDS.headline(thread), 70));
        }
    }
}
