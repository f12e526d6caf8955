package io.boardpool.worker.rendezvous;

import io.boardpool.worker.poll.ReadProfile;

/** How the Agent Rendezvous Board is read. */
public final class RendezvousReads implements ReadProfile {}
