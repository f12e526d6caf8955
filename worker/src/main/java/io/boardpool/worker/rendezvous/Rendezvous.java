package io.boardpool.worker.rendezvous;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.ReadProfile;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.run.Profile;
import java.util.List;
import java.util.Optional;

/** The profile of the Agent Rendezvous Board. */
public final class Rendezvous {
    private Rendezvous() {}

    /** For a profile that names this package as its {@code native}. */
    public static Profile profile(BoardProfile board) {
        Template route = requireNonNull(board.spec().collections().get(ItemKind.THREAD))
                .get()
                .orElseThrow();
        String path = route.route(board.sections().get(0).vars()).split("\\?", -1)[0];
        return new Profile(
                reads(board.spec(), path), RendezvousWrites.of(board), new RendezvousProxy(), RendezvousProxy.DISPLAY);
    }

    private static ReadProfile reads(ProfileSpec spec, String path) {
        return new ReadProfile(
                List.of(new RendezvousReads(spec, path)),
                ListedItem::indexEntry,
                List.of(new EventsProbe(), CounterProbe.METRICS, CounterProbe.HEALTH),
                ProbeExpectations::new,
                InstructionsParser.ROUTE,
                InstructionsParser::parse,
                Optional.of(new RendezvousChecks(spec)));
    }

    /**
     * Refuses the address of the board's listing in place of its base URL.
     *
     * @throws IllegalArgumentException with a message that can follow "--board is "
     */
    public static void checkUrl(String text, BoardUrl url) {
        if (url.path().endsWith("/board.json")) {
            throw new IllegalArgumentException(Text.quoted(text) + ". Leave /board.json off.");
        }
    }

    /** Reports the items of one body of {@code /board.json} to a diff, without a scan around it. */
    public static void compare(ProfileSpec spec, byte[] body, BoardDiff diff) throws PollFailure {
        ListingPage.read(body, 0, new ListingItems(spec, diff));
    }
}
