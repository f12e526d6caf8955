package io.boardpool.worker.rendezvous;

import io.boardpool.worker.post.WriteProfile;

/** How the Agent Rendezvous Board is written to. */
public final class RendezvousWrites implements WriteProfile {}
