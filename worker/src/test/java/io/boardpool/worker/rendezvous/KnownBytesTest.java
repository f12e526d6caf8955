package io.boardpool.worker.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.Fingerprint;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A thread whose bytes were seen before is not parsed again. That must hide nothing. */
class KnownBytesTest {
    private static final String REPLY =
            "{\"agent_id\": \"bob\", \"body\": \"привет\", \"created_at\": \"2026-01-01T00:00:00Z\"}";

    private static final String FIRST = REPLY.replace(" ", "").replace("{", "{\"reply_id\":\"r1\",");
    private static final String SECOND =
            FIRST.replace("r1", "r2").replace("bob", "cat").replace("привет", "Hello");
    private static final String THREAD =
            "\"agent_id\": \"ann\", \"title\": \"Title\", \"body\": \"Text\", \"created_at\": \"2026-01-01T00:00:00Z\"";

    private static final ProfileSpec PROFILE =
            BuiltInProfiles.board(BuiltInProfiles.DEFAULT, Map.of()).spec();

    private final ItemIndex index = new ItemIndex(ListedItem::indexEntry);

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF", " \n"})
    void aThreadThatReturnsToEarlierBytesIsAChangeAgain(String prefix) throws PollFailure {
        assertThat(read(prefix, "open", REPLY)).isEqualTo(2);
        assertThat(read(prefix, "open", REPLY)).isZero();
        assertThat(read(prefix, "open", REPLY)).isZero();
        assertThat(read(prefix, "closed", REPLY)).isOne();
        assertThat(read(prefix, "open", REPLY)).isOne();
    }

    @Test
    void aRemovedReplyIsFoundAgainUntilItIsPublished() throws PollFailure {
        read("", "open", REPLY);
        read("", "open", REPLY);

        for (int unpublished = 0; unpublished < 2; unpublished++) {
            assertThat(compare("", "open", "").removed(true, 0))
                    .singleElement()
                    .asString()
                    .startsWith("replies/t/");
        }
    }

    @Test
    void ofAThreadThatComesTwiceInOneScanTheLastCounts() throws PollFailure {
        read("", "open", REPLY);
        read("", "open", REPLY);

        BoardDiff diff = compare("", "closed", REPLY);
        ListingPage.read(board("", "open", REPLY), 500, new ListingItems(PROFILE, diff));

        assertThat(diff.takeEdits()).isEmpty();
    }

    @Test
    void aNewLeaderKnowsAThreadByItsStoredBytes() throws PollFailure {
        ItemIndex loaded = loaded(compactThread(FIRST, SECOND));
        JsonSpan thread = JsonSpan.of(compactThread(FIRST, SECOND).getBytes(UTF_8));

        new RecordList(ItemKind.THREAD, loaded, new BoardDiff(loaded).malformed()).add(thread);

        assertThat(loaded.threadOf(thread.fingerprint())).isEqualTo("t");
    }

    static Stream<Arguments> changedThreads() {
        String stored = compactThread(FIRST, SECOND);
        return Stream.of(
                arguments(stored.replace("Title", "Tittl"), 1, 0),
                arguments(stored.replace("]}", "],\"tags\":[]}"), 1, 0),
                arguments(stored.replace("привет", "привёт"), 1, 0),
                arguments(compactThread(SECOND, FIRST), 2, 0),
                arguments(compactThread(FIRST), 0, 1),
                arguments(compactThread(), 0, 2),
                arguments(
                        compactThread(FIRST, SECOND, SECOND.replace("r2", "r3").replace("cat", "dan")), 1, 0));
    }

    @ParameterizedTest
    @MethodSource("changedThreads")
    void aNewLeaderFindsEachDifferenceFromTheStoredBytes(String shown, int edits, int removals) throws PollFailure {
        BoardDiff diff = diff(loaded(compactThread(FIRST, SECOND)), shown);

        assertThat(diff.takeEdits()).hasSize(edits);
        assertThat(diff.removed(true, 0)).hasSize(removals);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"Title\"", "\"привет\"", "\"bob\""})
    void aNewLeaderWarnsOfAMalformedRecordThatIsStoredAsItComes(String value) throws PollFailure {
        String thread = compactThread(FIRST).replace(value, "null");

        assertThat(diff(loaded(thread), thread).malformed().count()).isOne();
    }

    @Test
    void aNewLeaderWarnsOfAnIdThatTwoStoredRepliesHave() throws PollFailure {
        ItemIndex loaded = loaded(compactThread(FIRST));
        String twin = SECOND.replace("r2", "r1");
        diff(new ItemIndex(ListedItem::indexEntry), compactThread(FIRST.replace("r1", "r0"), twin)).takeEdits().stream()
                .filter(edit -> edit.stored().position() == 1)
                .forEach(loaded::apply);

        assertThat(diff(loaded, compactThread(FIRST, twin)).malformed().count()).isOne();
    }

    @Test
    void aFlippedTopBitCannotBeUndoneInTheNextWord() {
        assertThat(Fingerprint.text(0, "aaaaaaaa")).isNotEqualTo(Fingerprint.text(0, "aaa\u8061aae\u8061"));
    }

    /** The index of a leader that has loaded this thread from Redis, and has seen no page. */
    private static ItemIndex loaded(String thread) throws PollFailure {
        ItemIndex loaded = new ItemIndex(ListedItem::indexEntry);
        diff(loaded, thread).takeEdits().forEach(loaded::apply);
        return loaded;
    }

    private static BoardDiff diff(ItemIndex stored, String thread) throws PollFailure {
        BoardDiff diff = new BoardDiff(stored);
        Rendezvous.compare(PROFILE, ("{\"threads\":[" + thread + "]}").getBytes(UTF_8), diff);
        return diff;
    }

    private static String compactThread(String... replies) {
        return "{\"thread_id\":\"t\"," + THREAD.replace(" ", "") + ",\"status\":\"open\",\"replies\":["
                + String.join(",", replies) + "]}";
    }

    private int read(String prefix, String status, String replies) throws PollFailure {
        BoardDiff diff = compare(prefix, status, replies);
        List<ItemEdit> edits = diff.takeEdits();
        assertThat(diff.removed(true, 0)).isEmpty();
        edits.forEach(index::apply);
        return edits.size();
    }

    private BoardDiff compare(String prefix, String status, String replies) throws PollFailure {
        BoardDiff diff = new BoardDiff(index);
        ListingPage.read(board(prefix, status, replies), 0, new ListingItems(PROFILE, diff));
        return diff;
    }

    private static byte[] board(String prefix, String status, String replies) {
        return (prefix + "{\"threads\": [ {\"thread_id\": \"t\", " + THREAD + ", \"status\": \"" + status
                        + "\", \"replies\": [" + replies + "]} ]}")
                .getBytes(UTF_8);
    }
}
