package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.XAddArgs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ListingTest {
    private final TestRedis server = TestRedis.start();
    private final TestBoard pool = new TestBoard(server);
    private final OutboxSteps steps = new OutboxSteps(pool);

    @AfterEach
    void close() {
        pool.close();
        server.close();
    }

    @Test
    void aListingCostsTheSameAmongTenTimesAsManyPosts() {
        String oldest = steps.post("ann");
        IntStream.range(0, 100).forEach(n -> steps.post("bot" + n % 20));
        IntStream.range(0, 10).forEach(n -> steps.attempt(Kind.FAILED));
        long few = commandsOfTwoListings(oldest);

        IntStream.range(0, 900).forEach(n -> steps.post("bot" + n % 20));
        IntStream.range(0, 90).forEach(n -> steps.attempt(Kind.FAILED));
        steps.attempt(Kind.SENT);

        assertThat(commandsOfTwoListings(oldest)).isEqualTo(few).isLessThan(40);
        assertThat(steps.outbox.open("", 1).total()).isEqualTo(1000);
    }

    @Test
    void anAgentsPostsAreListedByAgeWhereverTheyStand() {
        String retried = steps.post("ann");
        String failed = steps.post("ann");
        String waiting = steps.post("ann");
        steps.attempt(Kind.FAILED);
        steps.attempt(Kind.FAILED);
        steps.outbox.retry(retried);
        steps.post("bob");
        steps.submit("bob");
        String early = steps.submit("ann");
        IntStream.range(0, 250).forEach(n -> steps.submit("bob"));
        String late = steps.submit("ann");

        assertThat(ids(steps.open("ann"))).containsExactly(retried, failed, waiting, early, late);
        assertThat(ids(steps.open("bob"))).hasSize(252).doesNotHaveDuplicates();
        assertThat(steps.open("nobody")).isEmpty();
        Outbox.Page page = steps.outbox.open("ann", 2);
        assertThat(ids(page.posts())).containsExactly(retried, failed);
        assertThat(page.total()).as("without the one far back in the inbox").isEqualTo(4);
        assertThat(steps.outbox.open("", 200).posts()).hasSize(200);
        assertThat(steps.outbox.open("", 200).total()).isEqualTo(257);
    }

    @Test
    void idsAreOrderedAsNumbers() {
        List<String> ids = List.of("9-9", "9-10", "10-0");
        for (String id : ids) {
            server.commands().xadd(pool.key(Key.INBOX), new XAddArgs().id(id), Map.of("a", "b"));
            steps.admit(id, OutboxSteps.admission("ann", id, Duration.ofDays(100_000), Map.of()));
        }
        assertThat(ids(steps.open("ann"))).isEqualTo(ids);
    }

    @Test
    void whatAWorkerOfTheFirstReleaseAdmitsAndFinishesIsListedRight() {
        String index = pool.key(Key.OPEN);
        String finished = steps.post("ann");
        byte[] before = server.commands().dump(index);
        String admitted = steps.post("ann");
        steps.attempt(Kind.SENT);
        // Such a worker touches neither key. One post came and one went, so the index even has the right size.
        server.commands().del(index, pool.key(Key.OPEN_THROUGH));
        server.commands().restore(index, 0, before);
        steps.outbox.cancel(steps.post("bob"), "a later result of this release");

        assertThat(ids(steps.open("ann"))).containsExactly(admitted).doesNotContain(finished);

        server.commands().del(index);
        assertThat(ids(steps.open(""))).containsExactly(admitted);
    }

    private long commandsOfTwoListings(String oldest) {
        steps.outbox.open("", 1);
        steps.outbox.cancel(steps.post("cat"), "so that the index must have been kept up");
        server.commands().configResetstat();
        assertThat(ids(steps.outbox.open("", 1).posts())).containsExactly(oldest);
        assertThat(steps.outbox.open("bot3", 1).posts()).hasSize(1);
        return Pattern.compile(":calls=(\\d+)")
                .matcher(server.commands().info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    private static List<String> ids(List<StoredPost> posts) {
        return posts.stream().map(post -> post.result().id()).toList();
    }
}
