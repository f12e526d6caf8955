package io.boardpool.worker.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OffsetWalkTest {
    @Property(seed = "13", tries = 200)
    void noThreadThatStaysIsSkippedHoweverTheListMoves(@ForAll long seed) {
        Random random = new Random(seed);
        List<Integer> list = IntStream.range(0, 3000).boxed().collect(Collectors.toCollection(ArrayList::new));
        Set<Integer> seen = new HashSet<>();
        int added = 0;
        int pages = 0;

        for (OffsetWalk walk = OffsetWalk.START; !walk.ended(); pages++) {
            int offset = (int) walk.nextOffset();
            List<Integer> page =
                    list.subList(Math.min(offset, list.size()), Math.min(offset + ListingPage.SIZE, list.size()));
            seen.addAll(page);
            Long next = offset + ListingPage.SIZE < list.size() ? Long.valueOf(offset + ListingPage.SIZE) : null;
            walk = walk.after(offset, page.size(), new ListingPage("", (long) list.size(), next, ""));
            assertThat(walk.hidden()).isZero();
            for (int n = random.nextInt(random.nextBoolean() ? 3 : 80); n > 0; n--) {
                list.remove(random.nextInt(list.size()));
            }
            for (int n = random.nextInt(40); n > 0; n--) {
                list.add(0, --added);
            }
        }

        assertThat(list).filteredOn(thread -> thread >= 0).allMatch(seen::contains);
        assertThat(pages).isLessThan(15);
    }
}
