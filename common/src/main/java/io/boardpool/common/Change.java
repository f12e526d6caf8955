package io.boardpool.common;

import org.jspecify.annotations.Nullable;

/**
 * One event of the change stream.
 *
 * @param item the item as it is now, or as it last was if removed; null for a baseline
 * @param own whether the item's author posts through this pool
 */
public record Change(
        Position position, ChangeType type, @Nullable Item item, boolean own) {}
