package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.TestWorker;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Something between the pool and the board serves old answers, or alters them. */
class CachesTest {
    @TempDir
    private Path state;

    @AutoClose
    private final WatchedBoard board = new WatchedBoard(Generation.V0_3);

    private final String thread = board.forum.openThread("ann", "First", "The first thread");

    /** The first answer of each route. */
    private final Map<String, Answer> old = new ConcurrentHashMap<>();

    @AutoClose
    private TestWorker worker;

    @Test
    void anOlderCopyMakesNoEventIsNoCompleteReadAndIsWarnedOf() {
        load(ProbeMode.OFF);
        String second = board.forum.openThread("bob", "Second", "The second thread");
        worker.scheduledRead();
        String complete = worker.note("complete_read_ms");
        serveOld("/board.json", "120");
        worker.fallDue("next_read_ms");
        worker.pollAWhile();
        assertThat(board.requests("/board.json")).as("the reread waits").isEqualTo(3);
        reread();
        reread();

        assertThat(worker.note("complete_read_ms")).isEqualTo(complete);
        assertThat(worker.summary().get("warning")).contains("old copy");
        board.restore("/board.json");
        reread();
        assertThat(WatchedBoard.news(worker)).containsExactly("added threads " + second);
        assertThat(worker.summary()).doesNotContainKey("warning");
        assertThat(worker.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void a304FromACacheDoesNotVouchForAPostThatCameAfterItsCopy() {
        load(ProbeMode.OFF);
        board.forum.reply(thread, "bob", "Our own");
        long posted = Long.parseLong(worker.note("last_success_ms")) + 1;
        worker.commands().hset(worker.redis.key(Key.POLL), Map.of("posted_ms", "" + posted, "force_read", "1"));
        board.serve("/board.json", new Answer(304, Map.of("Age", "60"), ""));
        worker.awaitRead();
        assertThat(Long.parseLong(worker.note("complete_read_ms"))).isLessThan(posted);

        board.restore("/board.json");
        reread();
        assertThat(Long.parseLong(worker.note("complete_read_ms"))).isGreaterThan(posted);
        assertThat(WatchedBoard.news(worker)).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"EVENTS", "METRICS", "HEALTH"})
    void aValidatorThatNeverChangesIsLeftOutInTheEnd(ProbeMode probe) {
        load(probe);
        board.onPages((arrival, page) ->
                arrival.headers().containsKey("if-none-match") ? new Answer(304, Map.of(), "") : page.get());
        String second = board.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        reread();
        assertThat(WatchedBoard.news(worker)).isEmpty();
        reread();

        assertThat(WatchedBoard.news(worker)).containsExactly("added threads " + second);
        assertThat(board.pageStatuses).containsExactly(304, 304, 200);
        assertThat(worker.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void aValidatorThatHidAChangeIsNotUsedForScheduledReads() {
        load(ProbeMode.HEALTH);
        board.onPages((arrival, page) -> arrival.headers().containsKey("if-none-match")
                ? new Answer(304, Map.of(), "")
                : new Answer(200, old.get("/board.json").headers(), page.get().body()));
        board.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        reread();
        reread();
        worker.scheduledRead();
        String reply = board.forum.reply(thread, "bob", "The probe misses this");
        worker.scheduledRead();

        assertThat(WatchedBoard.news(worker)).endsWith("added replies " + reply);
    }

    @ParameterizedTest
    @EnumSource(names = {"EVENTS", "METRICS"})
    void aReplyThatNeverShowsCostsFourRereads(ProbeMode probe) {
        load(probe);
        serveOld("/board.json", "");
        board.forum.reply(thread, "bob", "Never shown");
        probeAndRead();
        for (int tries = 0; tries < 8; tries++) {
            if (!worker.note("reread_ms").isEmpty()) {
                reread();
            }
        }
        assertThat(board.requests("/board.json")).isEqualTo(1 + 1 + 4);
    }

    @Test
    void aLaterEventDoesNotEndTheWaitForAnEarlierOne() {
        load(ProbeMode.EVENTS);
        String reply = board.forum.reply(thread, "bob", "Shown late");
        String second = board.forum.openThread("bob", "Second", "The second thread");
        board.onPages((arrival, page) -> {
            JsonNode json = Json.read(page.get().body());
            json.findValues("replies").forEach(replies -> ((ArrayNode) replies).removeAll());
            return Answer.json(200, Json.write(json));
        });
        probeAndRead();
        assertThat(WatchedBoard.news(worker)).containsExactly("added threads " + second);

        board.restore("/board.json");
        reread();
        assertThat(WatchedBoard.news(worker)).endsWith("added replies " + reply);
    }

    @Test
    void mailIsNotLookedFor() {
        load(ProbeMode.EVENTS, answer -> answer.replace("\"reply\"", "\"mail\""));
        serveOld("/board.json", "");
        board.forum.reply(thread, "bob", "Stands in for mail");
        probeAndRead();
        assertThat(worker.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void countersThatAreAlwaysOffCauseNoReread() {
        board.on(
                "/health",
                (arrival, own) -> Answer.json(
                        200,
                        "{\"threads\":%1$d,\"open_threads\":%1$d,\"introductions\":0}"
                                .formatted(board.forum.threads().size() + 3)));
        worker = TestWorker.start(board.url(), state, setup -> setup.probe = ProbeMode.HEALTH)
                .lead();
        worker.awaitRead();
        board.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();

        assertThat(WatchedBoard.news(worker)).hasSize(1);
        assertThat(worker.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void olderCountersTriggerNoRead() {
        load(ProbeMode.HEALTH);
        board.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        serveOld("/health", "120");
        worker.fallDue("next_probe_ms");
        worker.pollAWhile();

        assertThat(board.requests("/health")).isEqualTo(3);
        assertThat(board.requests("/board.json")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"EVENTS", "METRICS", "HEALTH"})
    void aByteOrderMarkDoesNoHarm(ProbeMode probe) {
        load(probe, answer -> "\uFEFF" + answer);
        board.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        assertThat(WatchedBoard.news(worker)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'events':\\[ => 'events':[null,7,{},{'seq':'x'},{'seq':1},{'seq':9000000},",
                "'seq':2 => 'seq':null",
                "'kind':'reply' => 'kind':DEEP",
                "'total':[0-9]+ => 'total':'some'",
                "'total':1 => 'total':2"
            })
    void anOddEventStopsNoProbe(String rule) {
        String[] parts = rule.replace('\'', '"')
                .replace("DEEP", "[".repeat(3000) + "]".repeat(3000))
                .split(" => ", -1);
        load(ProbeMode.EVENTS, answer -> answer.contains("next_seq") ? answer.replaceAll(parts[0], parts[1]) : answer);
        String reply = board.forum.reply(thread, "bob", "Hello");
        probeAndRead();

        assertThat(WatchedBoard.news(worker)).containsExactly("added replies " + reply);
        assertThat(worker.hash(Key.POLL)).containsEntry("events_head", "2").doesNotContainKey("probe_failures");
    }

    private void load(ProbeMode probe) {
        load(probe, answer -> answer);
    }

    private void load(ProbeMode probe, UnaryOperator<String> edit) {
        Stream.of("/board.json", "/events", "/metrics", "/health")
                .forEach(path -> board.on(path, (arrival, own) -> {
                    Answer answer = own.get();
                    old.putIfAbsent(path, answer);
                    return answer.status() == 200
                            ? new Answer(200, answer.headers(), edit.apply(answer.body()))
                            : answer;
                }));
        worker = TestWorker.start(board.url(), state, setup -> setup.probe = probe)
                .lead();
        assertThat(worker.awaitRead()).isEmpty();
    }

    private void serveOld(String path, String age) {
        board.serve(path, age.isEmpty() ? old.get(path) : old.get(path).withHeader("Age", age));
    }

    private void probeAndRead() {
        worker.fallDue("next_probe_ms");
        assertThat(worker.awaitRead()).isEmpty();
    }

    private void reread() {
        assertThat(worker.hash(Key.POLL)).containsKey("reread_ms");
        long before = board.requests("/board.json");
        worker.fallDue("reread_ms");
        worker.pollUntil(() -> board.requests("/board.json") > before);
    }
}
