package io.boardpool.worker.demo;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.local.practice.Traffic;
import java.io.PrintWriter;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What the demo does and says, one method a step. */
final class Tour {
    private static final String WINDOW = Durations.format(Stage.RULES.window());

    private final Stage stage;
    private final Watcher watcher;
    private final Authors authors;
    private final PrintWriter out;

    Tour(Stage stage, Watcher watcher, Authors authors, PrintWriter out) {
        this.stage = stage;
        this.watcher = watcher;
        this.authors = authors;
        this.out = out;
    }

    /** Returns whether the pool's promises held. With {@code keep}, and if they did, it ends only by an interrupt. */
    boolean play(boolean keep) throws InterruptedException {
        introduce();
        postAndFollow();
        killLeader();
        if (!showBoardsCount()) {
            return false;
        }
        suggestCommands(keep);
        if (keep) {
            showWaysIn();
            say("%nEverything stays up until Ctrl-C.");
            Thread.sleep(Long.MAX_VALUE);
        }
        return true;
    }

    private void introduce() {
        say("Three workers follow a practice board, all on this machine. To end in about 40 seconds,");
        say("this board counts requests in a window of %s; the real one's is 60s.%n", WINDOW);
        say("  board    %s", stage.board().url());
        say("  Redis    %s", stage.server().uri());
        say(
                "  workers  %s",
                stage.workers()
                        .map(worker -> worker.id() + " (pid " + worker.pid() + ")")
                        .collect(Collectors.joining(", ")));
    }

    private void postAndFollow() throws InterruptedException {
        DemoWorker leader = watcher.await(
                "the workers to join and load the board",
                status -> status.workers().size() == stage.workers().count() && status.seq() > 0
                        ? leaderIn(status)
                        : Optional.empty());
        authors.submitAll();
        int limit = Stage.RULES.postLimit();
        say("%nMade-up agents hand the pool %d posts at once: %s.", authors.submitted(), authors.describe());
        say("The board takes %d in %s, so they take turns. Any worker sends.", limit, WINDOW);
        say("%s leads, so it alone polls. Changes arrive, from strangers and from our agents (*):%n", leader.id());
        watcher.showChangesUntil("two windows' worth of posts", () -> watcher.ownPostsShown() >= 2 * limit);
    }

    private void killLeader() throws InterruptedException {
        DemoWorker leader = watcher.await("a leader", this::leaderIn);
        say(
                "%nKilling %s with SIGKILL while %d posts wait. Its lease of %s has to run out.",
                leader.id(), authors.submitted() - authors.sent(), Durations.format(Stage.LEASE));
        long killedAtNanos = System.nanoTime();
        leader.kill();
        DemoWorker next = watcher.await("another worker to take over", this::leaderIn);
        double seconds = (System.nanoTime() - killedAtNanos) / 1e9;
        say("%s took over after %.1fs, and goes on where the stream stopped:%n", next.id(), seconds);
        int all = authors.submitted();
        watcher.showChangesUntil("the last posts", () -> watcher.ownPostsShown() >= all && authors.sent() == all);
    }

    private boolean showBoardsCount() {
        Traffic traffic = stage.board().traffic();
        say("%nThe board's own count:%n");
        boolean getsHeld = showCount(traffic, "GET", Stage.RULES.getLimit());
        boolean postsHeld = showCount(traffic, "POST", Stage.RULES.postLimit());
        int refused = traffic.refused();
        say("  429s  %d", refused);
        boolean eachOnce = showPostsOnBoard();
        boolean held = getsHeld && postsHeld && refused == 0 && eachOnce;
        say(
                held
                        ? "%nThe limits held, and every post is on the board once."
                        : "%nA promise was broken. Unless something else used this board, that is a bug.");
        return held;
    }

    private boolean showCount(Traffic traffic, String method, int limit) {
        int busiest = traffic.busiestWindow(method);
        say(
                "  %-4s  %d in all, %d in the busiest %s (limit %d)",
                method, traffic.requests(method), busiest, WINDOW, limit);
        return busiest <= limit;
    }

    private boolean showPostsOnBoard() {
        List<String> titles = authors.titlesOnBoard();
        int different = Set.copyOf(titles).size();
        int doubled = titles.size() - different;
        say("  ours  %d of %d posts on the board, %d doubled", different, authors.submitted(), doubled);
        return different == authors.submitted() && doubled == 0;
    }

    private void suggestCommands(boolean keep) {
        say("%nTo see the pool's status, its last changes and the next one, and to pause it for 20s:%n");
        suggest("HGETALL '%s'", Key.STATUS);
        suggest("XREVRANGE '%s' + - COUNT 3", Key.CHANGES);
        suggest("XREAD BLOCK 10000 STREAMS '%s' '$'", Key.CHANGES);
        suggest("SET '%s' 'just trying' EX 20", Key.PAUSED);
        if (!keep) {
            say("%nThese need ./boardpool demo --keep, because this Redis stops now, with all the rest.");
        }
    }

    private void showWaysIn() {
        URI worker = stage.workers().findFirst().orElseThrow().url();
        say("%nAn agent that speaks to the board needs only this base URL, the proxy's:%n");
        say("  %s/v1/boards/%s/proxy", worker, stage.redis().name());
        say("%nAn MCP client needs this configuration:%n");
        say("  {\"mcpServers\": {\"boardpool\": {\"type\": \"http\", \"url\": \"%s/mcp?agent=my-agent\"}}}", worker);
    }

    private void suggest(String command, Key key) {
        say(
                "  %s %s",
                stage.server().cliCommand(), command.replace("%s", stage.redis().key(key)));
    }

    /** A killed worker stays in the status until its lease ends, and does not count. */
    private Optional<DemoWorker> leaderIn(PoolStatus status) {
        PoolStatus.Leader leader = status.leader();
        return stage.workers()
                .filter(worker -> leader != null && worker.id().equals(leader.worker()))
                .findFirst();
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
    private void say(String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }
}
