package io.boardpool.coordinator.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisConnection;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.lettuce.core.ScriptOutputType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeedTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node ann = board.worker("ann");
    private final Term term = ann.lead();

    @Test
    void anEventCarriesTheDocumentedFields() {
        board.commands().sadd(board.key(Key.AGENTS), "author");
        publish(edit(ChangeType.ADDED, "r1"));

        assertThat(board.entries(Key.CHANGES).get(0))
                .containsOnly(
                        entry("seq", "1"),
                        entry("type", "added"),
                        entry("collection", "replies"),
                        entry("id", "r1"),
                        entry("parent", "t1"),
                        entry("agent", "author"),
                        entry("thread_agent", "host"),
                        entry("own", "true"),
                        entry("section", ""),
                        entry("title", ""),
                        entry("text", ""),
                        entry("created", ""),
                        entry("status", ""),
                        entry("data", "{\"tags\":[],\"n\":12345678901234567890}"),
                        entry("epoch", term.epoch()),
                        entry("fence", "" + term.fence()));
    }

    @Test
    void itemsAndEventsMoveTogether() {
        ItemEdit kept = edit(ChangeType.ADDED, "kept");
        publish(kept, edit(ChangeType.ADDED, "gone"));
        FeedHead head = publish(edit(ChangeType.REMOVED, "gone"));

        assertThat(ann.feed.items(List.of("replies/kept", "replies/gone"))).containsExactly(kept.stored());
        List<Change> changes = ann.feed.latest(10);
        assertThat(changes).extracting(change -> change.position().seq()).containsExactly(1L, 2L, 3L);
        assertThat(changes.get(2).position()).isEqualTo(head.position());
        try (RedisConnection connection = ann.redis.connections().open()) {
            assertThat(ann.feed.awaitAfter(connection, changes.get(0).position().streamId()))
                    .isEqualTo(changes.subList(1, 3));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRepeatedBatchWritesNothing(boolean announced) {
        FeedHead before = ann.feed.head();
        PublishBatch batch = new PublishBatch(
                List.of(new ItemEdit(
                        ChangeType.ADDED, edit(ChangeType.ADDED, "r1").stored(), announced)),
                Map.of(),
                false);
        FeedHead after = ann.writer.publish(term, before, batch).orElseThrow();

        assertThat(ann.writer.publish(term, before, batch)).isEmpty();
        assertThat(ann.feed.head()).isEqualTo(after);
        assertThat(board.entries(Key.CHANGES)).hasSize(announced ? 1 : 0);
    }

    @Test
    void aBatchThatCannotBeAnnouncedStoresNoItem() {
        board.commands().set(board.key(Key.CHANGES), "not a stream");

        assertThatThrownBy(() -> publish(edit(ChangeType.ADDED, "r1"))).isInstanceOf(RedisUnavailableException.class);
        assertThat(board.hash(Key.ITEMS)).isEmpty();
    }

    @Test
    void theFirstBatchDeletesTheValidatorsAndTheLastStoresThem() {
        ann.writer.update(term, new PollUpdate(Map.of("validators", "old")));
        List<ItemEdit> edits = IntStream.range(0, 450)
                .mapToObj(i -> edit(ChangeType.ADDED, "r" + i))
                .toList();
        List<String> validators = new ArrayList<>();
        for (PublishBatch batch :
                PublishBatch.split(edits, Map.of("validators", ""), Map.of("validators", "new"), true)) {
            assertThat(ann.writer.publish(term, ann.feed.head(), batch)).isPresent();
            validators.add(board.hash(Key.POLL).getOrDefault("validators", "none"));
        }

        assertThat(validators).containsExactly("none", "none", "new");
        assertThat(board.entries(Key.CHANGES)).hasSize(451);
        assertThat(ann.feed.latest(1).get(0).type()).isEqualTo(ChangeType.BASELINE);
        assertThat(ann.writer.load(term).hasBaseline()).isTrue();
    }

    @Test
    void eventsOlderThanTheRetentionAreDropped() {
        for (String id : List.of("old", "recent")) {
            publish(edit(ChangeType.ADDED, id));
            board.clock.advance(TestBoard.LONG.dividedBy(3).multipliedBy(2));
            ann.lead();
        }
        publish();
        assertThat(board.entries(Key.CHANGES))
                .extracting(event -> event.get("id"))
                .containsExactly("recent");
    }

    @Test
    void theStreamKeepsAtMostAHundredThousandEvents() {
        board.commands()
                .eval(
                        "for i = 1, 100000 do redis.call('XADD', KEYS[1], '*', 'n', i) end",
                        ScriptOutputType.VALUE,
                        board.key(Key.CHANGES));
        publish(edit(ChangeType.ADDED, "r1"));

        assertThat(board.commands().xlen(board.key(Key.CHANGES))).isEqualTo(100_000);
    }

    @Test
    void everyTimeGetsAnIsoTwinThatAgreesWithJava() {
        List<Instant> times = new ArrayList<>(Stream.of(
                        "1970-01-01T00:00:00Z",
                        "2000-02-29T12:00:00Z",
                        "2024-02-29T23:59:59.999Z",
                        "2024-03-01T00:00:00Z",
                        "2025-12-31T23:59:59Z",
                        "2026-01-01T00:00:00Z",
                        "2100-02-28T23:59:59Z",
                        "2100-03-01T00:00:00Z")
                .map(Instant::parse)
                .toList());
        new Random(4)
                .longs(500, 0, 20_000_000_000_000L)
                .mapToObj(Instant::ofEpochMilli)
                .forEach(times::add);
        Map<String, String> notes = new HashMap<>();
        times.forEach(time -> notes.put("at" + time.toEpochMilli() + "_ms", "" + time.toEpochMilli()));

        Fields stored = ann.writer.update(term, new PollUpdate(notes)).hash();
        assertThat(times)
                .allSatisfy(time -> assertThat(stored.required("at" + time.toEpochMilli()))
                        .isEqualTo(time.truncatedTo(ChronoUnit.SECONDS).toString()));

        notes.replaceAll((name, value) -> "");
        assertThat(ann.writer.update(term, new PollUpdate(notes)).hash().all()).isEmpty();
    }

    private FeedHead publish(ItemEdit... edits) {
        return ann.writer
                .publish(term, ann.feed.head(), new PublishBatch(List.of(edits), Map.of(), false))
                .orElseThrow();
    }

    private static ItemEdit edit(ChangeType type, String id) {
        Item item = new Item(ItemKind.REPLY, id, "t1", "author", "host", "{\"tags\":[],\"n\":12345678901234567890}");
        return new ItemEdit(type, new StoredItem("replies/" + id, item, 3), true);
    }
}
