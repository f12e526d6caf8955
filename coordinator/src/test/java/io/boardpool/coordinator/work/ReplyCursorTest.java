package io.boardpool.coordinator.work;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyCursorTest {
    private final List<Entry> replies = new ArrayList<>();
    private String cursor = "";

    private static Entry reply(int id, int time) {
        return new Entry(new Item(ItemKind.REPLY, "r" + id, "t", "bob", "ann", "{}"), "%06d".formatted(time), "");
    }

    private List<String> page(int most) {
        List<String> page = new ArrayList<>();
        cursor = ReplyCursor.parse(cursor)
                .advance(replies, reply -> page.size() < most && page.add(reply.id()))
                .text();
        return page;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void eachReplyIsGivenOnceThoughSomeShowLateAndOthersAreRemoved(long seed) {
        Random random = new Random(seed);
        List<String> given = new ArrayList<>();
        for (int id = 0; id < 400; id++) {
            int place = Math.max(replies.size() - (random.nextInt(5) == 0 ? random.nextInt(10) : 0), 0);
            replies.add(
                    place,
                    reply(
                            id,
                            place < replies.size()
                                    ? Integer.parseInt(replies.get(place).createdAt())
                                    : id / 3));
            if (random.nextInt(3) == 0) {
                given.addAll(page(1 + random.nextInt(8)));
            }
            if (random.nextInt(10) == 0 && replies.size() > 1) {
                replies.remove(random.nextInt(replies.size()));
            }
            assertThat(cursor).hasSizeLessThan(300);
        }
        given.addAll(page(1000));

        assertThat(given)
                .doesNotHaveDuplicates()
                .containsAll(replies.stream().map(reply -> reply.item().id()).toList());
        assertThat(page(1000)).isEmpty();
    }

    @Test
    void whenAllThatItNamesAreGoneItGoesByTheTime() {
        IntStream.range(0, 50).forEach(id -> replies.add(reply(id, id)));
        page(50);

        replies.subList(10, 50).clear();
        assertThat(page(50)).isEmpty();
        replies.add(reply(50, 50));
        assertThat(page(50)).containsExactly("r50");
        assertThat(page(50)).isEmpty();
    }
}
