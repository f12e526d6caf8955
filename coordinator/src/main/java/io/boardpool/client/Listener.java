package io.boardpool.client;

import io.boardpool.common.Change;

/** One member's work. Its methods are called one at a time, on the thread that called {@link BoardPool#follow}. */
public interface Listener {

    /**
     * Handles an item that was added, changed or removed; a baseline goes to {@link #onGap} instead. It may take as
     * long as it needs. The same change can come again, so give any post that it causes a {@code key}.
     *
     * @throws Exception to have the change again after 1, 2, 4 and 8 seconds, and then set aside. A {@link
     *     PoolUnavailableException} does not count as an attempt.
     */
    void onChange(Change change) throws Exception;

    /**
     * Catches up, usually with {@link BoardPool#list}. One member is told, and no member gets a later change until this
     * returns. The group then goes on with the changes that are left, some of which the list may already include.
     *
     * @throws Exception to be told again a second later, for as long as it fails
     */
    void onGap(Gap gap) throws Exception;

    /**
     * Learns that the group gave up on a change after five attempts, each of which threw or lost its member. The change
     * is logged, and kept with the last reason in the stream {@code boardpool:{NAME}:aside:GROUP}, which holds the last
     * 1,000. An exception from here is logged and ignored.
     */
    default void onSetAside(Change change) {}
}
