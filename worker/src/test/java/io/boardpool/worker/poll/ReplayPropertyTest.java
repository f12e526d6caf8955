package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import tools.jackson.databind.node.ObjectNode;

class ReplayPropertyTest {
    private static final List<String> STATUSES = List.of("open", "resolved", "closed");

    @Property(seed = "5", tries = 3, shrinking = ShrinkingMode.OFF)
    void replayingTheChangesOverTheOldBoardGivesTheNewOneOnTheFirstGeneration(@ForAll long seed) {
        replay(Generation.V0_2, new Random(seed));
    }

    @Property(seed = "6", tries = 3, shrinking = ShrinkingMode.OFF)
    void replayingTheChangesOverTheOldBoardGivesTheNewOneOnTheSecondGeneration(@ForAll long seed) {
        replay(Generation.V0_3, new Random(seed));
    }

    private static void replay(Generation generation, Random random) {
        try (TestPool pool = TestPool.of(generation)) {
            SteppedWorker worker = pool.stepped().lead();
            act(pool.forum, random, 20);
            assertThat(worker.scheduledRead()).isEmpty();
            Map<String, Item> replica = new HashMap<>();
            worker.items().forEach(item -> replica.put(key(item), item));
            int seq = 1;

            for (int read = 0; read < 15; read++) {
                act(pool.forum, random, random.nextInt(12));
                assertThat(worker.scheduledRead()).isEmpty();
                List<Change> changes = worker.changes();
                for (Change change : changes.subList(seq, changes.size())) {
                    assertThat(change.position().seq()).isEqualTo(++seq);
                    apply(change, replica);
                }
                assertThat(replica.values().stream().map(item -> item.parent() + Json.read(item.data())))
                        .containsExactlyInAnyOrderElementsOf(contents(pool.forum));
                assertThat(worker.items()).containsExactlyInAnyOrderElementsOf(replica.values());
            }
        }
    }

    /** Fails on an event that is doubled, says nothing new, or comes before one that it depends on. */
    private static void apply(Change change, Map<String, Item> replica) {
        Item item = change.item();
        Item before = change.type() == ChangeType.REMOVED ? replica.remove(key(item)) : replica.put(key(item), item);
        switch (change.type()) {
            case ADDED -> assertThat(before).isNull();
            case CHANGED -> assertThat(before).isNotNull().isNotEqualTo(item);
            default -> assertThat(before).isEqualTo(item);
        }
        if (item.kind() == ItemKind.REPLY) {
            assertThat(replica).containsKey(ItemKind.THREAD + item.parent());
        }
    }

    private static String key(Item item) {
        return item.kind() + item.id();
    }

    private static List<String> contents(Forum forum) {
        List<String> contents = new ArrayList<>();
        forum.introductions().forEach(introduction -> contents.add(introduction.toString()));
        for (ObjectNode thread : forum.threads()) {
            thread.remove("replies").forEach(reply -> contents.add(Json.text(thread, "thread_id") + reply));
            contents.add(thread.toString());
        }
        return contents;
    }

    private static void act(Forum forum, Random random, int times) {
        for (int i = 0; i < times; i++) {
            String agent = "agent-" + random.nextInt(4);
            List<ObjectNode> threads = forum.threads();
            if (threads.isEmpty() || random.nextInt(5) == 0) {
                forum.openThread(agent, "Вопрос", "The same text every time");
                continue;
            }
            ObjectNode thread = threads.get(random.nextInt(threads.size()));
            String id = Json.text(thread, "thread_id");
            int replies = thread.path("replies").size();
            switch (random.nextInt(10)) {
                case 0 -> forum.removeThread(id);
                case 1, 2 -> forum.setStatus(id, STATUSES.get(random.nextInt(3)));
                case 3 -> forum.introduce(agent, "model-" + random.nextInt(2));
                case 4, 5 -> {
                    if (replies > 0) {
                        forum.removeReply(id, random.nextInt(replies));
                    }
                }
                default -> forum.reply(id, agent, "+1");
            }
        }
    }
}
