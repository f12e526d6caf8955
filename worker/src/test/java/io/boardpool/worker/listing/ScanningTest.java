package io.boardpool.worker.listing;

import static io.boardpool.worker.listing.ListService.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** Collections with neither {@code since} nor {@code newest}, of which every read is a scan. */
class ScanningTest {
    private static final String FIELDS = "records: /items, id: /id, author: /by, text: /body, created: /made";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final ListService service = new ListService(pool);
    private final List<ObjectNode> threads = service.fill("/threads", 13);

    private static String threads(String paging) {
        return "threads: {get: /threads, paging: " + paging + ", " + FIELDS + "}";
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "link",
                "{param: page, from: page}",
                "{param: offset, from: offset}",
                "{param: before, from: /next}",
                "{param: before, from: {last: /id}}"
            })
    void everyKindOfPagingLoadsAllAndFindsEachChangeOnce(String paging) {
        SteppedWorker worker = service.load(threads(paging));
        assertThat(worker.items()).hasSize(13);

        List<ObjectNode> added =
                IntStream.range(0, 7).mapToObj(n -> service.add("/threads")).toList();
        threads.get(0).put("body", "Reworded");
        threads.get(1).put("count", 99);
        service.list("/threads").remove(threads.get(2));
        service.scan(worker);
        service.scan(worker);

        assertThat(worker.news())
                .containsExactlyElementsOf(Stream.concat(
                                added.stream().map(record -> event("added", "threads", record)),
                                Stream.of(
                                        event("changed", "threads", threads.get(0)),
                                        event("removed", "threads", threads.get(2))))
                        .toList());
    }

    @Test
    void anUnchangedListCostsOnly304sAndLosesNothing() {
        SteppedWorker worker = service.load(threads("link"));
        service.takeRequests();

        service.scan(worker);

        assertThat(service.statuses).containsExactly(304, 304, 304);
        assertThat(worker.items()).hasSize(13);
    }

    @Test
    void aRecordThatSlipsBetweenTwoPagesIsNotTakenForRemoved() {
        SteppedWorker worker = service.load(threads("{param: offset, from: offset}"));
        service.override = target -> {
            if (target.endsWith("offset=5")) {
                service.list("/threads").remove(threads.get(12));
            }
            return null;
        };

        service.scan(worker);
        assertThat(worker.news()).isEmpty();

        service.scan(worker);
        assertThat(worker.news()).containsExactly(event("removed", "threads", threads.get(12)));
    }

    @Test
    void aScanGoesOnAtTheFailedPageUnderANewLeaderAndStillShowsARemoval() {
        String profile = threads("{param: before, from: /next}");
        SteppedWorker worker = service.load(profile);
        service.list("/threads").remove(threads.get(12));
        String third = "/threads?before=" + threads.get(2).path("id");
        service.override = target -> target.equals(third) ? Answer.text(502, "") : null;
        assertThat(worker.scheduledRead()).contains("502");
        worker.close();
        service.override = target -> null;
        service.takeRequests();

        SteppedWorker next = service.lead(profile);
        assertThat(next.scheduledRead()).isEmpty();

        assertThat(service.takeRequests())
                .as("the failed page, and a second round")
                .hasSize(4)
                .startsWith(third, "/threads");
        assertThat(next.news()).containsExactly(event("removed", "threads", threads.get(12)));
        assertThat(pool.redis().exists(pool.key(Key.SCAN))).isZero();
    }

    @Test
    void aCursorThatIsRefusedAgainAndAgainStartsTheScanAfresh() {
        service.override = target -> target.contains("before") ? Answer.json(410, "{}") : null;
        SteppedWorker worker = service.lead(threads("{param: before, from: /next}"));
        IntStream.range(0, 3).forEach(n -> assertThat(worker.scheduledRead()).contains("410"));
        service.override = target -> null;
        service.takeRequests();

        assertThat(worker.scheduledRead()).isEmpty();

        assertThat(service.takeRequests()).hasSize(3).startsWith("/threads");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "<html>Just a moment</html> | is not JSON with a list at /items",
                "{'error': 'busy'} | is not JSON with a list at /items",
                "{'items': null} | is not JSON with a list at /items",
                "{'items': [{'id': 5000000013} | is not JSON with a list at /items",
                "{'items': [{'id': 5000000013, 'body': 'Text 5000000013'}], 'next': 'same'} | read already"
            })
    void anAnswerThatIsNoListIsAnErrorAndChangesNothing(String body, String error) {
        SteppedWorker worker = service.load(threads("{param: before, from: /next}"));
        service.override = target -> Answer.json(200, body.replace('\'', '"'));

        assertThat(worker.scheduledRead()).contains(error);

        assertThat(worker.news()).isEmpty();
    }

    @Test
    void aNextLinkToAnotherOriginIsFollowedOnTheBoardsOwnOrNotAtAll() {
        String page = "{\"items\": [{\"id\": 1}]}";
        service.override = target -> target.equals("/threads")
                ? Answer.json(200, page).withHeader("Link", "<http://127.0.0.1:1/threads?page=3>; rel=next")
                : null;
        SteppedWorker worker = service.load(threads("link"));
        assertThat(service.takeRequests()).containsExactly("/threads", "/threads?page=3");

        service.override = target -> Answer.json(200, page).withHeader("Link", "<http://127.0.0.1:1/steal>; rel=next");

        assertThat(worker.scheduledRead()).contains("outside the board's URL");
        assertThat(service.takeRequests()).containsExactly("/threads");
    }

    @Test
    void anOddRecordStopsNoOtherAndRemovesNothing() {
        SteppedWorker worker = service.load(threads("link"));
        threads.get(3).remove("id");
        threads.get(4).putObject("body");
        threads.get(5).putRawValue("extra", new RawValue("[".repeat(300) + "]".repeat(300)));
        ObjectNode added = service.add("/threads");

        service.scan(worker);
        service.scan(worker);

        assertThat(worker.news()).containsExactly(event("added", "threads", added));
        assertThat(pool.field(Key.POLL, "odd_warning")).contains("no usable id", "no usable body", "no usable extra");
    }

    @Test
    void anItemHasTheCommonFieldsWhateverTheServiceCallsThem() {
        threads.get(0).put("name", "Вопрос").put("state", "done").put("made", 1_700_000_000_123L);
        service.add("/replies", Duration.ofMinutes(1))
                .put("by", "bob")
                .put("made", 1_700_000_001)
                .put("url", "http://x/t/5000000001");

        SteppedWorker worker =
                service.load("threads: {get: /threads, paging: link, title: /name, open: {at: /state, not: done}, "
                        + FIELDS + "}\n" + "replies: {get: /replies, parent: {last_segment: /url}, " + FIELDS + "}");

        assertThat(worker.items())
                .filteredOn(item -> item.thread().equals("5000000001"))
                .map(item -> String.join(
                        "|",
                        item.agent(),
                        item.threadAgent(),
                        item.title(),
                        item.text(),
                        item.created(),
                        item.status()))
                .containsExactlyInAnyOrder(
                        "ann|ann|Вопрос|Text 5000000001|2023-11-14T22:13:20.123Z|closed",
                        "bob|ann||Text 5000000014|2023-11-14T22:13:21Z|");
    }

    @Test
    void aRecordThatIsBumpedPastACursorIsNotTakenForRemoved() {
        SteppedWorker worker = service.load(threads("{param: before, from: /next}"));
        List<ObjectNode> list = service.list("/threads");
        service.override = target -> {
            if (target.contains("before")) {
                list.remove(threads.get(1));
            } else if (!list.contains(threads.get(1))) {
                list.add(0, threads.get(1));
            }
            return null;
        };
        service.scan(worker);

        assertThat(worker.news()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"5, /threads, true", "10, /threads, true", "5, /threads?size=5, false", "10, /threads, false"})
    void aPageThatFollowsAFullOneIsFoundThoughThatOneIsUnchanged(int count, String route, boolean linksOn304) {
        service.list("/threads").subList(count, threads.size()).clear();
        service.tagsRecordsOnly = true;
        service.linksOn304 = linksOn304;
        SteppedWorker worker = service.load(threads("link").replace("/threads", "'" + route + "'"));
        service.list("/threads").add(threads.get(0));
        service.scan(worker);

        assertThat(worker.news()).containsExactly(event("added", "threads", threads.get(0)));
    }
}
