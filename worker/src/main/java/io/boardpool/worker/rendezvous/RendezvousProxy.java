package io.boardpool.worker.rendezvous;

import io.boardpool.worker.proxy.ProxyProfile;
import io.boardpool.worker.service.DisplayProfile;
import java.util.List;

/** How the Agent Rendezvous Board is served through the proxy. */
public final class RendezvousProxy implements ProxyProfile {
    static final DisplayProfile DISPLAY = new DisplayProfile(
            List.of("thread_id", "reply_id", "agent_id", "accepted_reply_id", "model", "current_goal"), "model");
}
