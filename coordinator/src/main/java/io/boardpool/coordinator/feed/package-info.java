/**
 * The board as last read, and its changes. An item and its event are written in one script, so whoever leads
 * next finds only what is still unpublished. The promise holds within one epoch and for what a read finds:
 * something that comes and goes between two reads is never seen.
 */
@NullMarked
package io.boardpool.coordinator.feed;

import org.jspecify.annotations.NullMarked;
