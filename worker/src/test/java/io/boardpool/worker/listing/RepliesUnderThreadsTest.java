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
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class RepliesUnderThreadsTest {
    private static final String FIELDS = "records: /items, id: /id, author: /by, text: /body, created: /made";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final ListService service = new ListService(pool);

    private static final String THREADS = "threads: {get: /threads, paging: link, newest: 20, " + FIELDS + "}\n";
    private static final String FETCHED = THREADS
            + "replies: {under: {collection: threads, when: /count}, get: '/of/{parent}', paging: link, tree: /below, "
            + FIELDS + "}";

    private final List<ObjectNode> threads = service.fill("/threads", 7);
    private final ObjectNode oldest = threads.get(0);
    private final String ofOldest = "/of/" + oldest.path("id");

    @Test
    void repliesAreFetchedOnlyForAThreadWhoseCountHasMoved() {
        service.fill(ofOldest, 6);
        oldest.put("count", 6);
        SteppedWorker worker = service.load(FETCHED);
        assertThat(worker.items()).hasSize(13);
        assertThat(service.takeRequests())
                .filteredOn(target -> target.startsWith("/of/"))
                .hasSize(2);

        service.readNews(worker);
        service.scan(worker);
        assertThat(service.takeRequests()).noneMatch(target -> target.startsWith("/of/"));

        ObjectNode reply = service.add(ofOldest);
        oldest.put("count", 7);
        service.readNews(worker);
        assertThat(worker.news()).containsExactly(event("added", "replies", reply));
    }

    @Test
    void nestedRepliesAreItemsOfTheirThreadAndDoNotChangeTheirParent() {
        ObjectNode top = service.add(ofOldest, Duration.ofMinutes(5));
        oldest.put("count", 1);
        SteppedWorker worker = service.load(FETCHED.replace("tree:", "watch: all, tree:"));
        top.putArray("below");
        service.scan(worker);
        ObjectNode inner = service.add("/elsewhere");
        ObjectNode innermost = service.add("/elsewhere");

        top.putArray("below")
                .add(inner.set("below", Json.MAPPER.createArrayNode().add(innermost)));
        oldest.put("count", 3);
        service.readNews(worker);

        assertThat(worker.news())
                .containsExactly(event("added", "replies", inner), event("added", "replies", innermost));
        assertThat(worker.items())
                .filteredOn(item -> item.parent().equals(Json.text(oldest, "id")))
                .hasSize(3);
    }

    @Test
    void aReplyThatIsGoneIsRemovedWhenItsThreadIsFetched() {
        List<ObjectNode> replies = service.fill(ofOldest, 2);
        oldest.put("count", 2);
        SteppedWorker worker = service.load(FETCHED);

        service.list(ofOldest).remove(replies.get(0));
        oldest.put("count", 1);
        service.readNews(worker);

        assertThat(worker.news()).containsExactly(event("removed", "replies", replies.get(0)));
    }

    @Test
    void aReplyThatShowsLaterThanItsCountIsFoundByTheNextScan() {
        SteppedWorker worker = service.load(FETCHED);
        service.list(ofOldest);
        oldest.put("count", 1);
        service.readNews(worker);

        ObjectNode reply = service.add(ofOldest);
        service.scan(worker);

        assertThat(worker.news()).containsExactly(event("added", "replies", reply));
    }

    @Test
    void aThreadWhoseRepliesCannotBeHadStopsNoOtherAndLosesNone() {
        service.add(ofOldest);
        oldest.put("count", 1);
        SteppedWorker worker = service.load(FETCHED);
        service.override = target -> target.equals(ofOldest) ? Answer.json(404, "{}") : null;
        oldest.put("count", 2);
        ObjectNode unfit = service.add("/threads").put("id", "..").put("count", 1);

        service.readNews(worker);
        service.scan(worker);

        assertThat(worker.news()).containsExactly(event("added", "threads", unfit));
        assertThat(service.takeRequests()).allMatch(target -> target.startsWith("/threads") || target.equals(ofOldest));
    }

    @Test
    void repliesInsideAThreadsRecordAreFollowedAndGoWithIt() {
        ObjectNode first = service.add("/elsewhere", Duration.ofMinutes(5));
        oldest.putArray("items").add(first);
        SteppedWorker worker = service.load(THREADS + "replies: {under: {collection: threads}, " + FIELDS + "}");

        ObjectNode second = service.add("/elsewhere");
        threads.get(1).putArray("items").add(second);
        service.readNews(worker);
        service.list("/threads").remove(oldest);
        service.scan(worker);

        assertThat(worker.news())
                .containsExactly(
                        event("added", "replies", second),
                        event("removed", "replies", first),
                        event("removed", "threads", oldest));
    }

    @ParameterizedTest
    @ValueSource(ints = {204, 400, 451, 500})
    void aThreadWhoseRepliesAlwaysFailStopsNeitherTheLoadNorTheNews(int status) {
        ObjectNode broken = threads.get(6).put("count", 1);
        service.override = target -> target.equals("/of/" + broken.path("id")) ? Answer.text(status, "") : null;
        SteppedWorker worker = service.lead(FETCHED, "--backoff-cap=2h");
        pollThroughFailures(worker);
        assertThat(worker.items()).hasSize(7);

        ObjectNode reply = service.add(ofOldest);
        oldest.put("count", 1);
        broken.put("count", 2);
        pollThroughFailures(worker);
        assertThat(worker.news()).containsExactly(event("added", "replies", reply));
    }

    @Test
    void nullInPlaceOfTheRepliesRemovesThemOnlyIfTheThreadCountsNone() {
        ObjectNode reply = service.add(ofOldest);
        oldest.put("count", 1);
        SteppedWorker worker = service.load(FETCHED);
        service.override = target -> target.equals(ofOldest) ? Answer.json(200, "{\"items\": null}") : null;
        oldest.put("count", 2);
        service.readNews(worker);
        assertThat(worker.news()).isEmpty();

        oldest.put("count", 0);
        service.readNews(worker);
        assertThat(worker.news()).containsExactly(event("removed", "replies", reply));
    }

    @Test
    void aScanDoesNotUndoAnEditThatTheNewsFoundWhileTheThreadWaitedForItsReplies() {
        threads.forEach(thread -> service.list("/of/" + thread.path("id")));
        SteppedWorker worker = service.load(FETCHED.replace(", when: /count", ""));
        duringAScan(worker, "/of/" + threads.get(1).path("id"), () -> oldest.put("body", "Reworded"));

        assertThat(worker.news()).containsExactly(event("changed", "threads", oldest));
    }

    @Test
    void aScanDoesNotUndoWhatTheNewsFoundBetweenTwoPagesOfReplies() {
        ObjectNode edited = service.fill(ofOldest, 7).get(6);
        SteppedWorker worker = service.load(FETCHED);
        oldest.put("count", 7);
        duringAScan(worker, ofOldest, () -> edited.put("body", "Reworded"));

        assertThat(worker.news())
                .filteredOn(news -> news.endsWith(edited.path("id").asString()))
                .hasSize(1);
        assertThat(worker.items()).extracting(Item::text).contains("Reworded");
    }

    /** Makes a change once a scan has had that page, and has the news read before the scan goes on. */
    private void duringAScan(SteppedWorker worker, String page, Runnable change) {
        pool.clock.advance(Duration.ofMinutes(1));
        pool.redis().hset(pool.key(Key.POLL), Map.of("force_read", "1", "next_news_ms", "" + Long.MAX_VALUE / 2));
        service.takeRequests();
        worker.pollUntil(() -> service.takeRequests().contains(page));
        change.run();
        pool.redis().hset(pool.key(Key.POLL), "next_news_ms", "0");
        ListService.settle(worker);
    }

    private void pollThroughFailures(SteppedWorker worker) {
        for (int attempt = 0; attempt < 6; attempt++) {
            pool.clock.advance(Duration.ofHours(5));
            ListService.settle(worker);
        }
    }
}
