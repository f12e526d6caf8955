package io.boardpool.worker.demo;

import io.boardpool.common.Change;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.local.practice.Traffic;
import java.io.PrintWriter;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the demo does and says, one method a step. */
final class DemoSteps {
    private static final String WINDOW = Durations.format(DemoPool.RULES.window());

    private final DemoPool pool;
    private final PoolMonitor monitor;
    private final DemoAgents agents;
    private final PrintWriter out;

    DemoSteps(DemoPool pool, PrintWriter out, Function<Change, String> changeLine) {
        this.pool = pool;
        this.monitor =
                new PoolMonitor(pool, change -> out.println((change.own() ? "* " : "  ") + changeLine.apply(change)));
        this.agents = new DemoAgents(pool);
        this.out = out;
    }

    /** Returns whether the pool's promises held. With {@code keep}, and if they did, it ends only by an interrupt. */
    boolean run(boolean keep) throws InterruptedException {
        showSetUp();
        postAndFollow();
        killLeader();
        if (!showBoardCounts()) {
            return false;
        }
        suggestCommands(keep);
        if (keep) {
            showClientSettings();
            print("%nEverything stays up until Ctrl-C.");
            Thread.sleep(Long.MAX_VALUE);
        }
        return true;
    }

    private void showSetUp() {
        print("Three workers follow a practice board, all on this machine. To end in about 40 seconds,");
        print("this board counts requests in a window of %s; the real one's is 60s.%n", WINDOW);
        print("  board    %s", pool.board().url());
        print("  Redis    %s", pool.server().uri());
        Stream<String> workers = pool.workers().stream()
                .map(worker -> worker.id() + " (pid " + worker.process().pid() + ")");
        print("  workers  %s", workers.collect(Collectors.joining(", ")));
    }

    private void postAndFollow() throws InterruptedException {
        DemoWorker leader = monitor.await(
                "the workers to join and load the board",
                status -> status.workers().size() == pool.workers().size() && status.seq() > 0
                        ? leaderIn(status)
                        : Optional.empty());
        agents.submitAll();
        int limit = DemoPool.RULES.postLimit();
        print("%nMade-up agents hand the pool %d posts at once: %s.", agents.submitted(), agents.describe());
        print("The board takes %d in %s, so they take turns. Any worker sends.", limit, WINDOW);
        print("%s leads, so it alone polls. Changes arrive, from strangers and from our agents (*):%n", leader.id());
        monitor.showChangesUntil("two windows' worth of posts", () -> monitor.ownPostsShown() >= 2 * limit);
    }

    private void killLeader() throws InterruptedException {
        DemoWorker leader = monitor.await("a leader", this::leaderIn);
        print(
                "%nKilling %s with SIGKILL while %d posts wait. Its lease of %s has to run out.",
                leader.id(), agents.submitted() - agents.sent(), Durations.format(DemoPool.LEASE));
        long killedAtNanos = Ticker.SYSTEM.nanos();
        pool.kill(leader);
        DemoWorker next = monitor.await("another worker to take over", this::leaderIn);
        double seconds = Ticker.SYSTEM.since(killedAtNanos).toMillis() / 1000.0;
        print("%s took over after %.1fs, and goes on where the stream stopped:%n", next.id(), seconds);
        int all = agents.submitted();
        monitor.showChangesUntil("the last posts", () -> monitor.ownPostsShown() >= all && agents.sent() == all);
    }

    private boolean showBoardCounts() {
        Traffic traffic = pool.board().traffic();
        print("%nThe board's own count:%n");
        boolean getsHeld = showCount(traffic, "GET", DemoPool.RULES.getLimit());
        boolean postsHeld = showCount(traffic, "POST", DemoPool.RULES.postLimit());
        int refused = traffic.refused();
        print("  429s  %d", refused);
        boolean eachOnce = showPostsOnBoard();
        boolean held = getsHeld && postsHeld && refused == 0 && eachOnce;
        print(
                held
                        ? "%nThe limits held, and every post is on the board once."
                        : "%nA promise was broken. Unless something else used this board, that is a bug.");
        return held;
    }

    private boolean showCount(Traffic traffic, String method, int limit) {
        int busiest = traffic.busiestWindow(method);
        print(
                "  %-4s  %d in all, %d in the busiest %s (limit %d)",
                method, traffic.requests(method), busiest, WINDOW, limit);
        return busiest <= limit;
    }

    private boolean showPostsOnBoard() {
        List<String> titles = agents.titlesOnBoard();
        int different = Set.copyOf(titles).size();
        int doubled = titles.size() - different;
        print("  ours  %d of %d posts on the board, %d doubled", different, agents.submitted(), doubled);
        return different == agents.submitted() && doubled == 0;
    }

    private void suggestCommands(boolean keep) {
        print("%nTo see the pool's status, its last changes and the next one, and to pause it for 20s:%n");
        suggest("HGETALL '%s'", Key.STATUS);
        suggest("XREVRANGE '%s' + - COUNT 3", Key.CHANGES);
        suggest("XREAD BLOCK 10000 STREAMS '%s' '$'", Key.CHANGES);
        suggest("SET '%s' 'just trying' EX 20", Key.PAUSED);
        if (!keep) {
            print("%nThese need ./boardpool demo --keep, because this Redis stops now, with all the rest.");
        }
    }

    private void showClientSettings() {
        URI worker = pool.workers().get(0).url();
        print("%nAn agent that speaks to the board needs only this base URL, the proxy's:%n");
        print("  %s/v1/boards/%s/proxy", worker, pool.redis().name());
        print("%nAn MCP client needs this configuration:%n");
        print("  {\"mcpServers\": {\"boardpool\": {\"type\": \"http\", \"url\": \"%s/mcp?agent=my-agent\"}}}", worker);
    }

    private void suggest(String command, Key key) {
        String line = command.replace("%s", pool.redis().key(key));
        print("  %s %s", pool.server().cliCommand(), line);
    }

    /** A killed worker stays in the status until its lease ends, and does not count. */
    private Optional<DemoWorker> leaderIn(PoolStatus status) {
        PoolStatus.Leader leader = status.leader();
        return pool.workers().stream()
                .filter(worker -> leader != null && worker.id().equals(leader.worker()))
                .findFirst();
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
    private void print(String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }
}
