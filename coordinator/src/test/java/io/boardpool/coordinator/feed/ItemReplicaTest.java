package io.boardpool.coordinator.feed;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.redis.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ItemReplicaTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    private final TestLeader leader = new TestLeader(board);
    private final Feed feed = leader.node().feed;
    private final ItemReplica replica = new ItemReplica(feed);
    private final Map<String, StoredItem> itemsByField = new HashMap<>();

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
                BoardSnapshot snapshot = replica.current().orElseThrow();
                assertEqualsStored(snapshot);
                List<Item> items = snapshot.all().map(BoardSnapshot.Entry::item).toList();
                assertThat(byVersion.computeIfAbsent(snapshot.version(), any -> items))
                        .isEqualTo(items);
            }
        }
    }

    @Test
    void itFollowsTheStreamInsteadOfListingAgain() {
        leader.baseline();
        leader.add("a");
        BoardSnapshot first = replica.current().orElseThrow();
        assertThat(replica.current()).containsSame(first);

        board.delete(Key.ITEMS);
        leader.add("b");
        assertThat(replica.current().orElseThrow().threads()).hasSize(2);
        assertThat(first.threads()).hasSize(1);
    }

    @Test
    void callersThatQueuedShareOneSnapshot() {
        leader.baseline();
        replica.current();
        leader.add("a");
        List<BoardSnapshot> seen = new CopyOnWriteArrayList<>();
        List<Thread> callers = new ArrayList<>();
        synchronized (replica) {
            for (int i = 0; i < 5; i++) {
                Thread caller = new Thread(() -> seen.add(replica.current().orElseThrow()));
                callers.add(caller);
                caller.start();
                eventually().until(() -> caller.getState() == Thread.State.BLOCKED);
                leader.add("after caller " + i);
            }
        }
        eventually().until(() -> callers.stream().noneMatch(Thread::isAlive));

        assertThat(seen).hasSize(5).allSatisfy(each -> assertThat(each).isSameAs(seen.get(0)));
        assertThat(seen.get(0).threads()).hasSize(6);
    }

    @Test
    void aSnapshotSharesWhatDidNotChangeWithTheOneBefore() {
        leader.baseline();
        leader.add("quiet", "busy");
        leader.publish(List.of(reply("quiet", "r1", 0), reply("busy", "r2", 0)), false);
        BoardSnapshot first = replica.current().orElseThrow();
        leader.publish(List.of(reply("busy", "r3", 1)), false);
        BoardSnapshot second = replica.current().orElseThrow();

        assertThat(second.threads()).isSameAs(first.threads());
        assertThat(second.repliesTo("quiet")).isSameAs(first.repliesTo("quiet"));
        assertThat(first.repliesTo("busy")).hasSize(1);
        assertThat(second.repliesTo("busy")).hasSize(2);
    }

    @Test
    void anOldSnapshotKeepsNoSecondCopyOfTheTextAfterANewListing() {
        leader.baseline();
        leader.add("t");
        leader.publish(List.of(reply("t", "r1", 0)), false);
        BoardSnapshot old = replica.current().orElseThrow();
        leader.newEpoch();
        leader.baseline();
        BoardSnapshot fresh = replica.current().orElseThrow();

        assertThat(fresh.version()).isNotEqualTo(old.version());
        assertThat(fresh.threads().get(0)).isSameAs(old.threads().get(0));
        assertThat(fresh.repliesTo("t").get(0)).isSameAs(old.repliesTo("t").get(0));
    }

    @Test
    void aListingKeepsTwoRepliesWithOneId() {
        leader.publish(List.of(reply("t", "same", 0), reply("t", "same", 1)), true);

        assertThat(replica.current().orElseThrow().repliesTo("t")).hasSize(2);
    }

    private static ItemEdit reply(String thread, String id, int position) {
        Item item = new Item(ItemKind.REPLY, id, thread, "ann", "bob", "{\"created_at\":\"" + position + "\"}");
        return new ItemEdit(
                ChangeType.ADDED, new StoredItem("replies/" + thread + "/" + position, item, position), true);
    }

    private void assertEqualsStored(BoardSnapshot snapshot) {
        List<StoredItem> stored = new ArrayList<>();
        board.hash(Key.ITEMS).forEach((field, json) -> stored.add(StoredItem.parse(field, json)));
        stored.sort(Comparator.comparing(StoredItem::position));

        List<BoardSnapshot.Entry> entries = new ArrayList<>(snapshot.introductions());
        entries.addAll(snapshot.threads());
        snapshot.replies().values().forEach(entries::addAll);
        assertThat(entries.stream().map(BoardSnapshot.Entry::item))
                .containsExactlyInAnyOrderElementsOf(
                        stored.stream().map(StoredItem::item).toList());
        snapshot.replies()
                .forEach((thread, replies) -> assertThat(replies.stream().map(BoardSnapshot.Entry::item))
                        .containsExactlyElementsOf(stored.stream()
                                .map(StoredItem::item)
                                .filter(item -> item.parent().equals(thread))
                                .toList()));
        assertThat(snapshot.allReplies())
                .containsExactlyInAnyOrderElementsOf(snapshot.replies().values().stream()
                        .flatMap(List::stream)
                        .toList());
        assertThat(snapshot.position()).isEqualTo(feed.head().position());
    }

    /** Adds, changes or removes one of a few items. A new reply goes to the end of its thread. */
    private ItemEdit edit(Random random, int step, boolean announced) {
        ItemKind kind = List.of(ItemKind.values()).get(random.nextInt(3));
        String parent = kind == ItemKind.REPLY ? "i" + random.nextInt(2) : "";
        String id = "i" + random.nextInt(5);
        String field = kind.collection() + "/" + parent + "/" + id;
        StoredItem old = itemsByField.remove(field);
        if (old != null && random.nextInt(3) == 0) {
            return new ItemEdit(ChangeType.REMOVED, old, announced);
        }
        Item item = new Item(kind, id, parent, "ann", "bob", "{\"step\":" + step + "}");
        StoredItem stored = new StoredItem(field, item, old == null ? step : old.position());
        itemsByField.put(field, stored);
        return new ItemEdit(old == null ? ChangeType.ADDED : ChangeType.CHANGED, stored, announced);
    }
}
