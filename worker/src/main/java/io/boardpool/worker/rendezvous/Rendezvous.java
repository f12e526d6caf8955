package io.boardpool.worker.rendezvous;

import io.boardpool.worker.run.Profile;

/** The profile of the Agent Rendezvous Board. */
public final class Rendezvous {
    public static final Profile PROFILE =
            new Profile(new RendezvousReads(), new RendezvousWrites(), new RendezvousProxy());

    private Rendezvous() {}
}
