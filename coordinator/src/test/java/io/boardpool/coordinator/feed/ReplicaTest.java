package io.boardpool.coordinator.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.TestPool;
import io.boardpool.coordinator.redis.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicaTest {
    @AutoClose
    private final TestPool pool = new TestPool();

    private final TestLeader leader = new TestLeader(pool);
    private final Feed feed = leader.node().feed;
    private final Replica replica = new Replica(feed);
    private final Map<String, StoredItem> board = new HashMap<>();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void itAlwaysEqualsTheStoredItems(long seed) {
        Random random = new Random(seed);
        Map<String, List<Item>> byVersion = new HashMap<>();
        leader.baseline();
        for (int step = 1; step <= 200; step++) {
            if (step % 90 == 0) {
                leader.newEpoch();
                leader.publish(List.of(edit(random, step, false)), false);
                assertThat(replica.current()).isEmpty();
                leader.baseline();
            } else {
                leader.publish(List.of(edit(random, step, random.nextInt(8) > 0)), false);
            }
            if (random.nextInt(15) == 0) {
                leader.trimTo(random.nextInt(2));
            }
            if (random.nextBoolean()) {
                Snapshot snapshot = replica.current().orElseThrow();
                assertEqualsStored(snapshot);
                List<Item> items = snapshot.all().map(Snapshot.Entry::item).toList();
                assertThat(byVersion.computeIfAbsent(snapshot.version(), any -> items))
                        .isEqualTo(items);
            }
        }
    }

    @Test
    void itFollowsTheStreamInsteadOfListingAgain() {
        leader.baseline();
        leader.add("a");
        Snapshot first = replica.current().orElseThrow();
        assertThat(replica.current()).containsSame(first);

        pool.delete(Key.ITEMS);
        leader.add("b");
        assertThat(replica.current().orElseThrow().threads()).hasSize(2);
        assertThat(first.threads()).hasSize(1);
    }

    private void assertEqualsStored(Snapshot snapshot) {
        List<StoredItem> stored = new ArrayList<>();
        pool.hash(Key.ITEMS).forEach((field, json) -> stored.add(StoredItem.parse(field, json)));
        stored.sort(Comparator.comparing(StoredItem::position));

        List<Snapshot.Entry> entries = new ArrayList<>(snapshot.introductions());
        entries.addAll(snapshot.threads());
        snapshot.replies().values().forEach(entries::addAll);
        assertThat(entries.stream().map(Snapshot.Entry::item))
                .containsExactlyInAnyOrderElementsOf(
                        stored.stream().map(StoredItem::item).toList());
        snapshot.replies()
                .forEach((thread, replies) -> assertThat(replies.stream().map(Snapshot.Entry::item))
                        .containsExactlyElementsOf(stored.stream()
                                .map(StoredItem::item)
                                .filter(item -> item.parent().equals(thread))
                                .toList()));
        assertThat(snapshot.position()).isEqualTo(feed.head().position());
    }

    /** Adds, changes or removes one of a few items. A new reply goes to the end of its thread. */
    private Edit edit(Random random, int step, boolean announced) {
        ItemKind kind = List.of(ItemKind.values()).get(random.nextInt(3));
        String parent = kind == ItemKind.REPLY ? "i" + random.nextInt(2) : "";
        String id = "i" + random.nextInt(5);
        String field = kind.collection() + "/" + parent + "/" + id;
        StoredItem old = board.remove(field);
        if (old != null && random.nextInt(3) == 0) {
            return new Edit(ChangeType.REMOVED, old, announced);
        }
        Item item = new Item(kind, id, parent, "ann", "bob", "{\"step\":" + step + "}");
        StoredItem stored = new StoredItem(field, item, old == null ? step : old.position());
        board.put(field, stored);
        return new Edit(old == null ? ChangeType.ADDED : ChangeType.CHANGED, stored, announced);
    }
}
