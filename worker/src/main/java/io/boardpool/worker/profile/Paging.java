package io.boardpool.worker.profile;

import tools.jackson.core.JsonPointer;

/** How the next page of a collection is asked for. */
public sealed interface Paging {
    record None() implements Paging {}

    /** By the {@code Link} header. */
    record Link() implements Paging {}

    /** Counts from the value that the route has for the parameter, or else from 1. */
    record PageNumber(String param) implements Paging {}

    record Offset(String param) implements Paging {}

    /** {@code at} points into the page. */
    record NextValue(String param, JsonPointer at) implements Paging {}

    /** {@code at} points into the page's last record. */
    record LastValue(String param, JsonPointer at) implements Paging {}
}
