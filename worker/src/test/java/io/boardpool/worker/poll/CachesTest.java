package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Something between the pool and the board serves old answers, or alters them. */
class CachesTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final PollSteps poll = new PollSteps(pool);

    private final String thread = pool.forum.openThread("ann", "First", "The first thread");

    /** The first answer of each route. */
    private final Map<String, Answer> old = new ConcurrentHashMap<>();

    private SteppedWorker worker;

    @Test
    void anOlderCopyMakesNoEventIsNoCompleteReadAndIsWarnedOf() {
        // The reads must be closer together than the old copy's age.
        pool.with("--read-interval=30s");
        load(ProbeMode.OFF);
        String second = pool.forum.openThread("bob", "Second", "The second thread");
        worker.scheduledRead();
        String complete = poll.field("complete_read_ms");
        serveOld("/board.json", "120");
        poll.advanceTo("next_read_ms");
        worker.pollAWhile();
        assertThat(poll.requests("/board.json")).as("the reread waits").isEqualTo(3);
        reread();
        reread();

        assertThat(poll.field("complete_read_ms")).isEqualTo(complete);
        assertThat(worker.summary().get("warning")).contains("old copy");
        pool.behave("/board.json");
        reread();
        assertThat(worker.news()).containsExactly("added threads " + second);
        assertThat(worker.summary()).doesNotContainKey("warning");
        assertThat(pool.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void a304FromACacheDoesNotVouchForAPostThatCameAfterItsCopy() {
        load(ProbeMode.OFF);
        pool.forum.reply(thread, "bob", "Our own");
        long posted = Long.parseLong(poll.field("last_success_ms")) + 1;
        pool.redis().hset(pool.key(Key.POLL), Map.of("posted_ms", "" + posted, "force_read", "1"));
        pool.serve("/board.json", new Answer(304, Map.of("Age", "60"), ""));
        worker.awaitRead();
        assertThat(Long.parseLong(poll.field("complete_read_ms"))).isLessThan(posted);

        pool.behave("/board.json");
        reread();
        assertThat(Long.parseLong(poll.field("complete_read_ms"))).isGreaterThan(posted);
        assertThat(worker.news()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"EVENTS", "METRICS", "HEALTH"})
    void aValidatorThatNeverChangesIsLeftOutInTheEnd(ProbeMode probe) {
        load(probe);
        poll.onPages((arrival, page) ->
                arrival.headers().containsKey("if-none-match") ? new Answer(304, Map.of(), "") : page.get());
        String second = pool.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        reread();
        assertThat(worker.news()).isEmpty();
        reread();

        assertThat(worker.news()).containsExactly("added threads " + second);
        assertThat(poll.pageStatuses).containsExactly(304, 304, 200);
        assertThat(pool.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void aValidatorThatHidAChangeIsNotUsedForScheduledReads() {
        load(ProbeMode.HEALTH);
        poll.onPages((arrival, page) -> arrival.headers().containsKey("if-none-match")
                ? new Answer(304, Map.of(), "")
                : new Answer(200, old.get("/board.json").headers(), page.get().body()));
        pool.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        reread();
        reread();
        worker.scheduledRead();
        String reply = pool.forum.reply(thread, "bob", "The probe misses this");
        worker.scheduledRead();

        assertThat(worker.news()).endsWith("added replies " + reply);
    }

    @ParameterizedTest
    @EnumSource(names = {"EVENTS", "METRICS"})
    void aReplyThatNeverShowsCostsFourRereads(ProbeMode probe) {
        load(probe);
        serveOld("/board.json", "");
        pool.forum.reply(thread, "bob", "Never shown");
        probeAndRead();
        for (int tries = 0; tries < 8; tries++) {
            if (!poll.field("reread_ms").isEmpty()) {
                reread();
            }
        }
        assertThat(poll.requests("/board.json")).isEqualTo(1 + 1 + 4);
    }

    @Test
    void aLaterEventDoesNotEndTheWaitForAnEarlierOne() {
        load(ProbeMode.EVENTS);
        String reply = pool.forum.reply(thread, "bob", "Shown late");
        String second = pool.forum.openThread("bob", "Second", "The second thread");
        poll.onPages((arrival, page) -> {
            JsonNode json = Json.read(page.get().body());
            json.findValues("replies").forEach(replies -> ((ArrayNode) replies).removeAll());
            return Answer.json(200, Json.write(json));
        });
        probeAndRead();
        assertThat(worker.news()).containsExactly("added threads " + second);

        pool.behave("/board.json");
        reread();
        assertThat(worker.news()).endsWith("added replies " + reply);
    }

    @Test
    void mailIsNotLookedFor() {
        load(ProbeMode.EVENTS, answer -> answer.replace("\"reply\"", "\"mail\""));
        serveOld("/board.json", "");
        pool.forum.reply(thread, "bob", "Stands in for mail");
        probeAndRead();
        assertThat(pool.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void countersThatAreAlwaysOffCauseNoReread() {
        pool.on(
                "/health",
                (arrival, own) -> Answer.json(
                        200,
                        "{\"threads\":%1$d,\"open_threads\":%1$d,\"introductions\":0}"
                                .formatted(pool.forum.threads().size() + 3)));
        worker = poll.load("--probe=health");
        pool.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();

        assertThat(worker.news()).hasSize(1);
        assertThat(pool.hash(Key.POLL)).doesNotContainKey("reread_ms");
    }

    @Test
    void olderCountersTriggerNoRead() {
        // Shorter than the age of the old answer, which is therefore from before the last probe.
        pool.with("--probe-interval=30s");
        load(ProbeMode.HEALTH);
        pool.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        serveOld("/health", "120");
        poll.advanceTo("next_probe_ms");
        worker.pollAWhile();

        assertThat(poll.requests("/health")).isEqualTo(3);
        assertThat(poll.requests("/board.json")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"EVENTS", "METRICS", "HEALTH"})
    void aByteOrderMarkDoesNoHarm(ProbeMode probe) {
        load(probe, answer -> "\uFEFF" + answer);
        pool.forum.openThread("bob", "Second", "The second thread");
        probeAndRead();
        assertThat(worker.news()).hasSize(1);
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
        String reply = pool.forum.reply(thread, "bob", "Hello");
        probeAndRead();

        assertThat(worker.news()).containsExactly("added replies " + reply);
        assertThat(pool.hash(Key.POLL)).containsEntry("events_head", "2").doesNotContainKey("probe_failures");
    }

    private void load(ProbeMode probe) {
        load(probe, answer -> answer);
    }

    private void load(ProbeMode probe, UnaryOperator<String> edit) {
        Stream.of("/board.json", "/events", "/metrics", "/health")
                .forEach(path -> pool.on(path, (arrival, own) -> {
                    Answer answer = own.get();
                    old.putIfAbsent(path, answer);
                    return answer.status() == 200
                            ? new Answer(200, answer.headers(), edit.apply(answer.body()))
                            : answer;
                }));
        worker = poll.load("--probe=" + probe);
    }

    private void serveOld(String path, String age) {
        pool.serve(path, age.isEmpty() ? old.get(path) : old.get(path).withHeader("Age", age));
    }

    private void probeAndRead() {
        poll.advanceTo("next_probe_ms");
        assertThat(worker.awaitRead()).isEmpty();
    }

    private void reread() {
        assertThat(pool.hash(Key.POLL)).containsKey("reread_ms");
        long before = poll.requests("/board.json");
        poll.advanceTo("reread_ms");
        worker.pollUntil(() -> poll.requests("/board.json") > before);
    }
}
