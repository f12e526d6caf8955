package io.boardpool.worker.listing;

import static io.boardpool.worker.listing.ListService.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Collections with {@code since} or {@code newest}. */
class NewsTest {
    private static final String FIELDS = "records: /items, id: /id, author: /by, text: /body, created: /made";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final ListService service = new ListService(pool);

    private static final String FILTER =
            "paging: link, since: {param: since, at: /changed, as: iso}, " + FIELDS + "}\n";
    private static final String SINCE = "threads: {get: /threads, " + FILTER;
    private static final String WITH_REPLIES = SINCE + "replies: {get: /replies, parent: /in, " + FILTER;
    private static final String NEWEST =
            "threads: {get: /threads, paging: {param: before, from: /next}, newest: 8, " + FIELDS + "}";

    private final List<ObjectNode> threads = service.fill("/threads", 13);

    @Test
    void aQuietListIsAskedTheSameAndAnswers304AlsoUnderANewLeader() {
        SteppedWorker worker = service.load(SINCE);
        service.touch(threads.get(0)).put("body", "Reworded");
        service.readNews(worker);
        service.readNews(worker);
        worker.close();
        SteppedWorker next = service.lead(SINCE);
        service.takeRequests();

        IntStream.range(0, 3).forEach(n -> service.readNews(next));

        assertThat(service.statuses).containsExactly(304, 304, 304);
        assertThat(Set.copyOf(service.takeRequests())).hasSize(1);
        assertThat(next.news()).containsExactly(event("changed", "threads", threads.get(0)));
    }

    @Test
    void aVoteMakesNoEventAndNoWorkerListsAgain() {
        SteppedWorker worker = service.load(SINCE);
        String listedAt = pool.field(Key.FEED, "silent_revision");

        service.touch(threads.get(0)).put("count", 7);
        service.readNews(worker);

        assertThat(worker.news()).isEmpty();
        assertThat(pool.field(Key.FEED, "silent_revision")).isEqualTo(listedAt);
    }

    @Test
    void aRecordFromTheFutureDoesNotMoveTheMarkPastLaterOnes() {
        SteppedWorker worker = service.load(SINCE);
        ObjectNode future = service.add("/threads", Duration.ofDays(-400));
        service.readNews(worker);

        ObjectNode late = service.add("/threads", Duration.ofSeconds(5));
        service.readNews(worker);

        assertThat(worker.news()).containsExactly(event("added", "threads", future), event("added", "threads", late));
    }

    @Test
    void aBurstOfSeveralPagesComesInOrderAndThenCostsOneRequestAgain() {
        SteppedWorker worker = service.load(SINCE);
        List<ObjectNode> added =
                IntStream.range(0, 12).mapToObj(n -> service.add("/threads")).toList();

        service.readNews(worker);
        service.readNews(worker);
        service.takeRequests();
        service.readNews(worker);

        assertThat(service.takeRequests()).hasSize(1);
        assertThat(worker.news())
                .containsExactlyElementsOf(added.stream()
                        .map(record -> event("added", "threads", record))
                        .toList());
    }

    @Test
    void aServiceThatCountsSecondsIsAskedInSeconds() {
        threads.forEach(record -> record.put(
                "changed", Instant.parse(Json.text(record, "changed")).getEpochSecond()));

        SteppedWorker worker = service.load(SINCE.replace("as: iso", "prefix: '>='"), "--history=210m");

        assertThat(service.takeRequests()).first().isEqualTo("/threads");
        assertThat(worker.items()).hasSize(3);
        service.readNews(worker);
        assertThat(service.takeRequests()).singleElement().asString().matches("/threads\\?since=%3E%3D[0-9]{10}");
    }

    @Test
    void whatLeavesTheHistoryIsForgottenSilentlyAndIsChangedIfItComesBack() {
        SteppedWorker worker = service.load(SINCE, "--history=14h");
        pool.clock.advance(Duration.ofMinutes(90));
        service.list("/threads").remove(threads.get(6));
        service.scan(worker);
        assertThat(worker.items()).hasSize(11);

        service.touch(threads.get(0));
        service.readNews(worker);

        assertThat(worker.news())
                .containsExactly(
                        event("removed", "threads", threads.get(6)), event("changed", "threads", threads.get(0)));
    }

    @Test
    void aReplyWaitsForAThreadThatWasOpenedAfterTheThreadsWereListed() {
        service.list("/replies");
        SteppedWorker worker = service.load(WITH_REPLIES);
        List<ObjectNode> made = new CopyOnWriteArrayList<>();
        service.override = target -> {
            if (target.startsWith("/replies") && made.isEmpty()) {
                made.add(service.add("/threads").put("by", "bob"));
                made.add(service.add("/replies").set("in", made.get(0).path("id")));
            }
            return null;
        };

        service.readNews(worker);
        service.readNews(worker);

        assertThat(worker.news())
                .containsExactly(event("added", "threads", made.get(0)), event("added", "replies", made.get(1)));
        assertThat(worker.changes())
                .last()
                .extracting(change -> change.item().threadAgent())
                .isEqualTo("bob");
    }

    @Test
    void aWindowIsReadDownToAKnownRecordAndForgetsWhatItPushesOut() {
        SteppedWorker worker = service.load(NEWEST);
        assertThat(worker.items()).hasSize(8);
        service.takeRequests();

        ObjectNode added = service.add("/threads");
        service.readNews(worker);
        assertThat(service.takeRequests()).containsExactly("/threads");
        service.scan(worker);

        assertThat(worker.items()).hasSize(8);
        assertThat(worker.news()).containsExactly(event("added", "threads", added));
    }

    @Test
    void aRemovalInsideTheWindowShowsAndTheRecordThatMovesInIsNotNew() {
        SteppedWorker worker = service.load(NEWEST);
        service.list("/threads").remove(threads.get(9));

        service.scan(worker);

        assertThat(worker.news())
                .containsExactly(
                        event("changed", "threads", threads.get(4)), event("removed", "threads", threads.get(9)));
    }

    @Test
    void moreNewRecordsThanTheWindowHoldsAreAllPublished() {
        SteppedWorker worker = service.load(NEWEST);
        List<ObjectNode> added =
                IntStream.range(0, 21).mapToObj(n -> service.add("/threads")).toList();

        service.readNews(worker);
        service.scan(worker);

        assertThat(worker.news())
                .containsExactlyElementsOf(added.stream()
                        .map(record -> event("added", "threads", record))
                        .toList());
        assertThat(worker.items()).hasSize(8);
    }

    @Test
    void twoCollectionsOnOneRouteShareItsRequests() {
        IntStream.range(0, 6)
                .forEach(n -> service.add("/threads")
                        .put("by", "bob")
                        .set("in", threads.get(12).path("id")));
        String route = "{get: /threads, paging: {param: before, from: /next}, newest: 10, " + FIELDS;

        SteppedWorker worker = service.load("threads: " + route + ", skip: {at: /in}}\nreplies: " + route
                + ", skip: {at: /in, is: null}, parent: /in}");

        assertThat(service.takeRequests()).doesNotHaveDuplicates().hasSize(2);
        assertThat(worker.items()).hasSize(10).extracting(Item::threadAgent).containsOnly("ann");
    }

    @Test
    void aRecordThatWasNeverEditedLeavesTheHistorySilently() {
        threads.get(0).putNull("changed");
        SteppedWorker worker = service.load(SINCE, "--history=14h");
        pool.clock.advance(Duration.ofMinutes(90));
        service.list("/threads").remove(threads.get(0));
        service.scan(worker);

        assertThat(worker.items()).hasSize(12);
        assertThat(worker.news()).isEmpty();
    }

    @Test
    void aListThatIsNullOnceAllHaveLeftTheHistoryIsEmpty() {
        SteppedWorker worker = service.load(SINCE, "--history=14h");
        pool.clock.advance(Duration.ofHours(15));
        service.override = target -> Answer.json(200, "{\"items\": null}");
        service.scan(worker);

        assertThat(worker.items()).isEmpty();
        assertThat(worker.news()).isEmpty();
    }

    @Test
    void aRecordThatBumpedOnesPushedOutIsNotAddedAgain() {
        SteppedWorker worker = service.load(NEWEST.replace("{param: before, from: /next}", "link"));
        ObjectNode newest = threads.get(12);
        List<ObjectNode> list = service.list("/threads");
        Collections.reverse(list);
        service.scan(worker);
        list.add(0, list.remove(12));
        service.readNews(worker);

        assertThat(worker.news())
                .allMatch(news -> news.startsWith("changed"))
                .endsWith(event("changed", "threads", newest));
    }
}
