package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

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
    private final TestOutbox box = new TestOutbox(server);

    @AfterEach
    void close() {
        box.close();
        server.close();
    }

    @Test
    void aListingCostsTheSameAmongTenTimesAsManyPosts() {
        String oldest = box.post("ann");
        IntStream.range(0, 100).forEach(n -> box.post("bot" + n % 20));
        IntStream.range(0, 10).forEach(n -> box.attempt(AttemptResult.Kind.FAILED));
        long few = commandsOfTwoListings(oldest);

        IntStream.range(0, 900).forEach(n -> box.post("bot" + n % 20));
        IntStream.range(0, 90).forEach(n -> box.attempt(AttemptResult.Kind.FAILED));
        box.attempt(AttemptResult.Kind.SENT);

        assertThat(commandsOfTwoListings(oldest)).isEqualTo(few).isLessThan(40);
        assertThat(box.outbox.open("", 1).total()).isEqualTo(1000);
    }

    @Test
    void anAgentsPostsAreListedByAgeWhereverTheyStand() {
        String retried = box.post("ann");
        String failed = box.post("ann");
        String waiting = box.post("ann");
        box.attempt(AttemptResult.Kind.FAILED);
        box.attempt(AttemptResult.Kind.FAILED);
        box.outbox.retry(retried);
        box.post("bob");
        box.submit("bob");
        String early = box.submit("ann");
        IntStream.range(0, 250).forEach(n -> box.submit("bob"));
        String late = box.submit("ann");

        assertThat(ids(box.open("ann"))).containsExactly(retried, failed, waiting, early, late);
        assertThat(ids(box.open("bob"))).hasSize(252).doesNotHaveDuplicates();
        assertThat(box.open("nobody")).isEmpty();
        Outbox.Page page = box.outbox.open("ann", 2);
        assertThat(ids(page.posts())).containsExactly(retried, failed);
        assertThat(page.total()).as("without the one far back in the inbox").isEqualTo(4);
        assertThat(box.outbox.open("", 200).posts()).hasSize(200);
        assertThat(box.outbox.open("", 200).total()).isEqualTo(257);
    }

    @Test
    void idsAreOrderedAsNumbers() {
        List<String> ids = List.of("9-9", "9-10", "10-0");
        for (String id : ids) {
            server.commands().xadd(box.pool.key(Key.INBOX), new XAddArgs().id(id), Map.of("a", "b"));
            box.admit(id, TestOutbox.admission("ann", id, Duration.ofDays(100_000), Map.of()));
        }
        assertThat(ids(box.open("ann"))).isEqualTo(ids);
    }

    @Test
    void whatAWorkerOfTheFirstReleaseAdmitsAndFinishesIsListedRight() {
        String index = box.pool.key(Key.OPEN);
        String finished = box.post("ann");
        byte[] before = server.commands().dump(index);
        String admitted = box.post("ann");
        box.attempt(AttemptResult.Kind.SENT);
        // Such a worker touches neither key. One post came and one went, so the index even has the right size.
        server.commands().del(index, box.pool.key(Key.OPEN_THROUGH));
        server.commands().restore(index, 0, before);
        box.outbox.cancel(box.post("bob"), "a later result of this release");

        assertThat(ids(box.open("ann"))).containsExactly(admitted).doesNotContain(finished);

        server.commands().del(index);
        assertThat(ids(box.open(""))).containsExactly(admitted);
    }

    private long commandsOfTwoListings(String oldest) {
        box.outbox.open("", 1);
        box.outbox.cancel(box.post("cat"), "so that the index must have been kept up");
        server.commands().configResetstat();
        assertThat(ids(box.outbox.open("", 1).posts())).containsExactly(oldest);
        assertThat(box.outbox.open("bot3", 1).posts()).hasSize(1);
        return Pattern.compile(":calls=(\\d+)")
                .matcher(server.commands().info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    private static List<String> ids(List<PostReport> posts) {
        return posts.stream().map(post -> post.result().id()).toList();
    }
}
