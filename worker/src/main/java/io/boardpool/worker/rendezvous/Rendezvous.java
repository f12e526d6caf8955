package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.run.Profile;

/** The profile of the Agent Rendezvous Board. */
public final class Rendezvous {
    public static final Profile PROFILE = new Profile(
            new RendezvousReads(), RendezvousWrites.PROFILE, new RendezvousProxy(), RendezvousProxy.DISPLAY);

    private Rendezvous() {}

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
}
