package io.boardpool.worker.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.util.introspection.PropertyOrFieldSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoardSearchTest {
    private static final Set<ItemKind> THREADS = Set.of(ItemKind.THREAD);

    private static Entry thread(int id, String text) {
        return new Entry(
                new Item(ItemKind.THREAD, "t" + id, "", "ann", "ann", "{}", "", "", text, "", "open"),
                "" + id % 7,
                "open");
    }

    private static BoardSnapshot board(Collection<Entry> threads) {
        return new BoardSnapshot(
                new Position("", 1, "0-0"),
                "",
                List.of(),
                threads.stream().sorted(Entry.NEWEST_FIRST).toList(),
                Map.of(),
                List.of());
    }

    private static BoardSnapshot ofSize(int count) {
        return board(IntStream.range(0, count)
                .mapToObj(n -> thread(n, "common w" + n))
                .toList());
    }

    private static List<Entry> all(BoardSearch search, String words) {
        return search.find(words, (board, entry) -> true, Integer.MAX_VALUE).entries();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void afterAnyChangesItFindsWhatAScanFinds(long seed) {
        Random random = new Random(seed);
        Map<Integer, Entry> threads = new HashMap<>();
        BoardSearch search =
                new BoardSearch(() -> board(threads.values()), THREADS, new SearchMemory(SearchMemory.STANDARD_BYTES));
        for (int step = 0; step < 100; step++) {
            for (int edits = random.nextInt(6); edits > 0; edits--) {
                threads.compute(
                        random.nextInt(30),
                        (id, old) -> random.nextInt(3) == 0
                                ? null
                                : thread(id, "w" + random.nextInt(5) + " w" + random.nextInt(5)));
            }
            String word = "w" + random.nextInt(5);
            assertThat(all(search, word))
                    .containsExactlyInAnyOrderElementsOf(threads.values().stream()
                            .filter(entry -> entry.item().text().contains(word))
                            .toList());
        }
    }

    @Test
    void aFilterThatFewPassStillFillsThePage() {
        BoardSnapshot board = ofSize(1000);
        BoardSearch search = new BoardSearch(() -> board, THREADS, new SearchMemory(SearchMemory.STANDARD_BYTES));

        assertThat(search.find("common", (any, entry) -> entry.item().id().matches("t[0-3]"), 3)
                        .entries())
                .hasSize(3);
    }

    @Test
    void aBoardThatIsTooLargeIsRefusedUntilItShrinks() {
        AtomicReference<BoardSnapshot> board = new AtomicReference<>(ofSize(20_000));
        BoardSearch search = new BoardSearch(board::get, THREADS, new SearchMemory(1 << 20));

        for (int again = 0; again < 2; again++) {
            assertThatThrownBy(() -> all(search, "w1"))
                    .isInstanceOf(BoardSearch.RefusedException.class)
                    .hasMessageContaining("more than 1 MiB");
        }
        board.set(ofSize(100));
        assertThat(all(search, "common")).hasSize(100);
    }

    @Test
    void theIndexThatWasUsedLongestAgoMakesRoomAndIsBuiltAgain() {
        SearchMemory memory = new SearchMemory(1 << 20);
        BoardSnapshot board = ofSize(10);
        List<BoardSearch> searches = Stream.generate(() -> new BoardSearch(() -> board, THREADS, memory))
                .limit(20)
                .toList();

        for (BoardSearch search : searches) {
            all(search, "w1");
            all(searches.get(0), "w1");
        }

        assertThat(searches)
                .filteredOn(BoardSearchTest::hasIndex)
                .hasSizeBetween(2, 8)
                .contains(searches.get(0), searches.get(19));
        assertThat(hasIndex(searches.get(1))).isFalse();
        assertThat(all(searches.get(1), "common")).hasSize(10);
    }

    private static boolean hasIndex(BoardSearch search) {
        return PropertyOrFieldSupport.EXTRACTION.getValueOf("index.plain", search) != null;
    }
}
