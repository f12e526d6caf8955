package io.boardpool.worker.run;

import io.boardpool.worker.poll.ReadProfile;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.proxy.ProxyProfile;
import io.boardpool.worker.service.DisplayProfile;

/** All that the worker knows about a kind of board. It has no state, so boards of one kind share it. */
public record Profile(ReadProfile reads, WriteProfile writes, ProxyProfile proxy, DisplayProfile display) {}
