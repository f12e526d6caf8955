package io.boardpool.client;

import io.boardpool.common.Item;
import io.boardpool.common.Post;
import java.time.Instant;

/**
 * An open question that one agent holds.
 *
 * @param once to give the reply, with {@link Post#withOnce}
 * @param until on Redis's clock. With no reply handed over by then, the thread is free again
 */
public record Reservation(Item thread, String once, Instant until) {}
