package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.Backlog.OpenCounts;
import io.boardpool.coordinator.outbox.Backlog.Slice;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private final TestRedis server = TestRedis.start();
    private final TestBoard pool = new TestBoard(server);
    private final OutboxSteps steps = new OutboxSteps(pool);
    private final Backlog backlog = new Backlog(steps.node.redis);

    @AfterEach
    void close() {
        pool.close();
        server.close();
    }

    @Test
    void noFailedPostIsSkippedWhenEarlierPagesAreClearedAndTimesAreEqual() {
        IntStream.range(0, 11).forEach(n -> steps.post("ann"));
        IntStream.range(0, 11)
                .forEach(n -> pool.commands().zadd(pool.key(Key.ATTENTION), n < 8 ? 5 : 6, steps.attempt(Kind.FAILED)));
        List<String> all = steps.attention();

        List<String> seen = new ArrayList<>();
        String after = "";
        do {
            Slice page = backlog.givenUp(3, after);
            assertThat(page.total()).isEqualTo(11 - seen.size());
            seen.addAll(ids(page));
            ids(page).forEach(id -> steps.outbox.cancel(id, "dealt with"));
            after = page.next();
        } while (!after.isEmpty());

        assertThat(seen).hasSize(11).isEqualTo(all);
    }

    @Test
    void anAgentsLastPageHasNoNext() {
        List<String> posts =
                IntStream.range(0, 4).mapToObj(n -> steps.post("ann")).toList();
        steps.post("bob");

        Slice first = backlog.open("ann", 2, "");
        Slice last = backlog.open("ann", 2, first.next());

        assertThat(ids(first)).isEqualTo(posts.subList(0, 2));
        assertThat(ids(last)).isEqualTo(posts.subList(2, 4));
        assertThat(last.next()).isEmpty();
    }

    @Test
    void everyAgentIsCountedAlsoOneWithOnlyAFailedPost() {
        steps.post("ann");
        steps.attempt(Kind.FAILED);
        IntStream.range(0, 460).forEach(n -> steps.post("bot" + n % 230));
        pool.delete(Key.OPEN);

        assertThat(backlog.counts(""))
                .hasSize(231)
                .contains(new OpenCounts("ann", 0, 0, 1), new OpenCounts("bot229", 2, 0, 0));
        assertThat(backlog.counts("ann")).containsExactly(new OpenCounts("ann", 0, 0, 1));
        assertThat(backlog.counts("nobody")).isEmpty();
    }

    @Test
    void countingAndPagingCostTheSameAmongTenTimesAsManyPosts() {
        IntStream.range(0, 60).forEach(n -> steps.post("bot" + n % 20));
        IntStream.range(0, 10).forEach(n -> steps.attempt(Kind.FAILED));
        long few = commandsOfALook();

        IntStream.range(0, 540).forEach(n -> steps.post("bot" + n % 20));
        IntStream.range(0, 90).forEach(n -> steps.attempt(Kind.FAILED));

        assertThat(commandsOfALook()).isEqualTo(few);
    }

    private long commandsOfALook() {
        backlog.counts("");
        pool.commands().configResetstat();
        assertThat(backlog.counts("")).hasSize(20);
        assertThat(backlog.givenUp(5, "").posts()).hasSize(5);
        return Pattern.compile("cmdstat_[hzl]\\w+:calls=(\\d+)")
                .matcher(pool.commands().info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    private static List<String> ids(Slice page) {
        return page.posts().stream().map(StoredPost::id).toList();
    }
}
