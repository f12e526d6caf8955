package io.boardpool.worker.rendezvous;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bodies are written with ' for ", and each character stands for one byte. */
class OddRecordsTest {
    private static final String INTRODUCTION =
            "{'agent_id':'ann','model':'m','extra':'good','created_at':'2026-01-01T00:00:00Z'}";
    private static final String REPLY =
            "{'reply_id':'r1','agent_id':'bob','body':'Hello','created_at':'2026-01-01T00:00:02Z'}";
    private static final String THREAD = thread("t1", 1, REPLY);
    private static final String OTHER = thread("t2", 3, "");
    private static final String SOUND = thread("sound", 4, "");

    @AutoClose
    private final RawServer board = new RawServer();

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3).with("--board=" + board.url(), "--read-interval=5m");

    private SteppedWorker worker;

    /** A part of the board, what it turns into, and what the status then says. */
    private record Damage(String part, String odd, String named) {}

    private static Stream<Damage> damages() {
        Stream<Damage> values = Stream.of(
                        nested(201),
                        nested(1050),
                        nested(2_000_000),
                        "9".repeat(5000),
                        "1e9999999999",
                        "'" + "x".repeat(2_000_000) + "'",
                        "'g\u00FFod'",
                        "'\\x'",
                        "undefined")
                .map(value -> new Damage("'good'", value, "introduction 'ann' has no usable extra"));
        Stream<Damage> authors = Stream.of("null", "''", "' '", "7", "{}", "'b\u00C3'")
                .map(value -> new Damage("'bob'", value, "reply 'r1' in 't1' has no usable agent_id"));
        Stream<Damage> records = Stream.of("null", "7", "'text'", "[]", "{}", "{'a':1 2}", nested(5000))
                .flatMap(value -> Stream.of(
                        new Damage(INTRODUCTION, value, "an introduction"),
                        new Damage(REPLY, value, "a reply in 't1'"),
                        new Damage(THREAD, value, "thread 't1' is kept")));
        Stream<Damage> ids = Stream.of("null", "''", "7", "[]", "'t\u00FF'", "'" + "t".repeat(5000) + "'", "'t2'")
                .map(value -> new Damage("'t1'", value, "thread 't1' is kept"));
        Stream<Damage> lists = Stream.of("null", "3", "{}", "'none'")
                .flatMap(value -> Stream.of(
                        new Damage("[" + REPLY + "]", value, "thread 't1' has no usable list"),
                        new Damage("[" + INTRODUCTION + "]", value, "introductions are not a list")));
        Stream<Damage> others = Stream.of(
                new Damage("'agent_id':'bob',", "", "reply 'r1'"),
                new Damage("'agent_id':'ann',", "", "an introduction has no usable agent_id"),
                new Damage("'agent_id':'by-t1'", "'agent_id':null", "thread 't1' has no usable agent_id"),
                new Damage("'thread_id':'t1',", "", "a thread by 'by-t1'"),
                new Damage("'2026-01-01T00:00:02Z'", "null", "has no usable created_at"),
                new Damage("'2026-01-01T00:00:02Z'", "1767225602", "has no usable created_at"),
                new Damage("2026-01-01T00:00:02Z", "0000-00-00T00:00:00Z", "has no usable created_at"),
                new Damage("2026-01-01T00:00:02Z", "2026-13-45T99:99:99Z", "has no usable created_at"),
                new Damage("2026-01-01T00:00:02Z", "2026-01-01", "has no usable created_at"),
                new Damage("'r1'", "null", "has no usable reply_id"),
                new Damage("'Hello'", "null", "has no usable body"),
                new Damage(REPLY, "{'body':'Hello'}", "reply 'r1'"),
                new Damage(REPLY, "{'body':'[gone]'}", "neither an author nor a time"),
                new Damage(REPLY, REPLY + "," + REPLY, "reply 'r1' is listed twice"),
                new Damage(THREAD, THREAD + "," + THREAD, "repeats the id 't1'"),
                new Damage(THREAD, thread("t1", 9, "") + "," + THREAD, "repeats the id 't1'"),
                new Damage(THREAD, THREAD + "," + thread("t1", 1, ""), "repeats the id 't1'"),
                new Damage(INTRODUCTION, INTRODUCTION.replace("good", "new") + "," + INTRODUCTION, "the id 'ann'"),
                new Damage("," + THREAD, "", "thread 't1' is kept"),
                new Damage(",'replies':[" + REPLY + "]", "", "thread 't1' has no usable list"),
                new Damage("'total':3", "'total':'many'", "total is not a count"),
                new Damage("'total':3", "'total':-1", "total is not a count"),
                new Damage("'total':3", "'total':1e99", "total is not a count"),
                new Damage("'total':3", "'total':1", "total is 1"),
                new Damage("'total':3", "'total':3,'count':7", "count is 7"),
                new Damage("'next_offset':null", "'next_offset':0", "next_offset"),
                new Damage("'next_offset':null", "'next_offset':'end'", "next_offset"));
        return Stream.of(values, authors, records, ids, lists, others).flatMap(stream -> stream);
    }

    @Test
    void aStoredItemThatTurnsOddStaysAsItWasIsNamedAndStopsNothing() {
        load(page(2, OTHER, THREAD));
        Map<String, String> items = pool.hash(Key.ITEMS);
        damages().forEach(damage -> {
            String label = damage.named() + " "
                    + damage.odd().substring(0, Math.min(damage.odd().length(), 60));
            String odd = page(3, SOUND, OTHER, THREAD);
            assertThat(odd).contains(damage.part());

            assertThat(read(odd.replace(damage.part(), damage.odd()))).as(label).containsExactly("added threads sound");
            assertThat(read(odd.replace(damage.part(), damage.odd()))).as(label).isEmpty();
            assertThat(pool.hash(Key.ITEMS)).as(label).containsAllEntriesOf(items);
            assertThat(worker.summary().get("warning")).as(label).contains(damage.named());

            assertThat(read(page(2, OTHER, THREAD))).as(label).containsExactly("removed threads sound");
            assertThat(worker.summary()).as(label).doesNotContainKey("warning");
        });
    }

    @Test
    void aNewItemIsTakenWithoutTheValuesThatConsumersCouldNotRead() {
        load(page(0).replace(INTRODUCTION, ""));
        String values = nested(2000) + ",'big':" + "9".repeat(5000) + ",'text':'a\u00FFb','fine':" + nested(150);

        assertThat(read(page(0).replace("'good'", values))).containsExactly("added introductions ann");
        assertThat(worker.items().get(0).data())
                .contains("\"extra\":null", "\"big\":null", "\"text\":\"a\uFFFDb\"", nested(150), "\"model\":\"m\"");
    }

    @Test
    void theUsableFieldsOfAnOddItemStillChange() {
        load(page(1, THREAD));
        String changed = THREAD.replace("'by-t1'", "null").replace("'open'", "'closed'");

        assertThat(read(page(1, changed))).containsExactly("changed threads t1");
        assertThat(worker.items())
                .filteredOn(item -> item.id().equals("t1"))
                .singleElement()
                .satisfies(item -> assertThat(item.data()).contains("by-t1", "closed"));
    }

    @Test
    void aReplyThatCameWithoutAnAuthorIsTheSameReplyOnceItHasOne() {
        load(page(1, thread("t1", 1, "")));
        assertThat(read(page(1, THREAD.replace("'bob'", "null")))).containsExactly("added replies r1");
        assertThat(read(page(1, THREAD))).containsExactly("changed replies r1");
        assertThat(read(page(1, THREAD))).isEmpty();
        assertThat(read(page(1, thread("t1", 1, "")))).containsExactly("removed replies r1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplyWhoseAuthorOrTimeIsAlteredIsStillThatReply(boolean hasId) {
        String thread = hasId ? THREAD : THREAD.replace("'reply_id':'r1',", "");
        load(page(1, thread));
        for (String altered :
                List.of(thread.replace("'bob'", "'[deleted]'"), thread, thread.replace(":02Z", ":02.25Z"), thread)) {
            assertThat(read(page(1, altered))).singleElement().asString().startsWith("changed replies");
        }
    }

    @Test
    void theFirstOfTwoRepliesOfOneSecondCanLoseItsAuthor() {
        String first = REPLY.replace("'reply_id':'r1',", "");
        String second = first.replace("Hello", "Again");
        load(page(1, thread("t1", 1, first + "," + second)));
        assertThat(read(page(1, thread("t1", 1, first.replace("'bob'", "null") + "," + second))))
                .isEmpty();
    }

    @Test
    void twoRepliesNeverShareAnId() {
        load(page(1, THREAD));
        String earlier = REPLY.replace("bob", "cat");
        String later = REPLY.replace("bob", "dan");

        assertThat(read(page(1, thread("t1", 1, earlier + "," + REPLY + "," + later))))
                .hasSize(2)
                .allMatch(change -> change.startsWith("added replies t1-"));
        assertThat(worker.items()).extracting(Item::id).contains("r1").doesNotHaveDuplicates();
    }

    @Test
    void aTotalThatIsAlwaysOffHoldsBackNoRemovalEvenForTheNextLeader() {
        load(page(5, SOUND, OTHER, THREAD));
        assertThat(read(page(4, OTHER, THREAD))).containsExactly("removed threads sound");
        assertThat(read(page(4, THREAD))).as("hidden, and still counted").isEmpty();

        worker.close();
        worker = pool.stepped().lead();
        assertThat(read(page(3))).containsExactly("removed replies r1", "removed threads t1");
        assertThat(read(page(2))).as("no longer counted").containsExactly("removed threads t2");
    }

    @Test
    void aRecordThatIsAlwaysUnusableHoldsBackNoRemoval() {
        load(page(3, "null", OTHER, thread("t1", 1, "7," + REPLY)));
        assertThat(read(page(2, "null", thread("t1", 1, "7"))))
                .containsExactly("removed replies r1", "removed threads t2");
    }

    @Test
    void oneItemCanTurnUnusableAsAnotherRecovers() {
        load(page(2, OTHER, THREAD));
        assertThat(read(page(2, "null", THREAD))).isEmpty();
        assertThat(read(page(2, OTHER, "null"))).isEmpty();
        assertThat(read(page(1, OTHER))).containsExactly("removed replies r1", "removed threads t1");
    }

    @Test
    void manyHiddenThreadsHoldBackNoLaterRemoval() {
        load(page(
                101,
                IntStream.range(0, 101)
                        .mapToObj(n -> thread("t" + n, n % 60, ""))
                        .toArray(String[]::new)));
        assertThat(read(page(101, thread("t0", 0, "")))).isEmpty();
        assertThat(read(page(101, thread("t0", 0, "")))).isEmpty();
        assertThat(read(page(100))).containsExactly("removed threads t0");
    }

    @Test
    void aThousandOddRecordsRemoveNothingAndKeepThePollHashSmall() {
        String[] sound = IntStream.range(0, 1000)
                .mapToObj(n -> thread("t" + n, n % 60, REPLY))
                .toArray(String[]::new);
        load(page(1000, sound));
        String odd = page(
                1000,
                IntStream.range(0, 1000)
                        .mapToObj(n -> n % 2 == 0 ? "" + n : sound[n].replace(REPLY, "null"))
                        .toArray(String[]::new));

        assertThat(read(odd)).isEmpty();
        assertThat(read(odd)).isEmpty();
        assertThat(worker.summary().get("warning")).endsWith(" more").hasSizeLessThan(1000);
        assertThat(Json.write(pool.hash(Key.POLL))).hasSizeLessThan(40_000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'total':510,'next_offset':'500'",
                "'total':510,'next_offset':null",
                "'total':510,'next_offset':0",
                "'total':510,'next_offset':9000",
                "'total':510",
                "'total':400,'next_offset':null",
                "'total':null,'next_offset':{}",
                "'total':null,'next_offset':null",
                "'total':511,'next_offset':NEXT",
                "'total':999999,'next_offset':NEXT"
            })
    void everyPageIsReadWhateverThePagingFieldsSay(String paging) {
        board.answer((request, out) -> {
            if (!request.startsWith("GET /board.json")) {
                out.write(RawServer.response(404));
                return;
            }
            int offset = Integer.parseInt(request.replaceFirst("(?s).*offset=([0-9]+).*", "$1"));
            String threads = IntStream.range(offset, Math.min(offset + 500, 510))
                    .mapToObj(n -> thread("t" + n, 1, ""))
                    .collect(Collectors.joining(","));
            out.write(response("{'threads':[" + threads + "]," + paging.replace("NEXT", "" + (offset + 500)) + "}"));
        });
        worker = pool.stepped().lead();

        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.items()).hasSize(510);
        assertThat(board.requests().stream().filter(request -> request.contains("/board.json")))
                .hasSizeLessThanOrEqualTo(5);
    }

    private void load(String body) {
        serve(body);
        worker = pool.stepped().lead();
        assertThat(worker.awaitRead()).isEmpty();
    }

    /** The changes that one read of this body makes. */
    private List<String> read(String body) {
        int before = worker.news().size();
        serve(body);
        assertThat(worker.scheduledRead()).isEmpty();
        return worker.news().stream().skip(before).toList();
    }

    private void serve(String body) {
        byte[] page = response(body);
        board.answer(
                (request, out) -> out.write(request.startsWith("GET /board.json") ? page : RawServer.response(404)));
    }

    private static byte[] response(String body) {
        return RawServer.response(200, body.replace('\'', '"').getBytes(ISO_8859_1));
    }

    private static String page(int total, String... threads) {
        return "{'introductions':[" + INTRODUCTION + "],'threads':[" + String.join(",", threads) + "],'total':" + total
                + ",'next_offset':null}";
    }

    private static String thread(String id, int second, String replies) {
        return "{'thread_id':'%s','agent_id':'by-%s','title':'Title','body':'Text','status':'open',".formatted(id, id)
                + "'created_at':'2026-01-01T00:00:%02dZ','replies':[%s]}".formatted(second, replies);
    }

    private static String nested(int depth) {
        return "[".repeat(depth) + "]".repeat(depth);
    }
}
