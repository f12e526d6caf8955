package io.boardpool.worker.proxy;

import io.boardpool.worker.service.MemoryLimit;

/** The memory that the proxies of one process share. Each use has its own limit, so a flood of one leaves the others working. */
public final class ProxyMemory {
    final MemoryLimit answers = new MemoryLimit(48 << 20);
    final MemoryLimit pages = new MemoryLimit(8 << 20);
    final MemoryLimit parsedBodies = new MemoryLimit(8 << 20);
}
