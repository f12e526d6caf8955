package io.boardpool.worker.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.Fingerprint;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A thread whose bytes were seen before is not parsed again. That must hide nothing. */
class KnownBytesTest {
    private static final String REPLY =
            "{\"agent_id\": \"bob\", \"body\": \"привет\", \"created_at\": \"2026-01-01T00:00:00Z\"}";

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
    void aFlippedTopBitCannotBeUndoneInTheNextWord() {
        assertThat(Fingerprint.text(0, "aaaaaaaa")).isNotEqualTo(Fingerprint.text(0, "aaa\u8061aae\u8061"));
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
