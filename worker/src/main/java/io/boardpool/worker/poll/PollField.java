package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.util.Locale;

/** The fields of the {@code poll} hash. Each time in milliseconds also gets an ISO twin without the suffix. */
enum PollField {
    /** The digest of the robots.txt in force. */
    ROBOTS,
    ROBOTS_FAILURES,
    ROBOTS_FAILING,
    NEXT_ROBOTS_MS,
    /** Why the board is not read, if robots.txt disallows it. */
    BLOCKED,
    /** When the instructions were last read, or given up on. */
    INSTRUCTIONS_MS,
    INSTRUCTIONS_TRIES,
    NEXT_INSTRUCTIONS_MS,
    /** The pool's last 429, set by any worker. */
    REFUSED_MS,
    /** Before this, a 429 causes no further read of the instructions. */
    EARLIEST_RECHECK_MS,
    /** The flag that the probe was chosen by. */
    PROBE_MODE,
    /** The probe in use. */
    PROBE,
    /** Why no better one is, and when the best is tried again. */
    PROBE_NOTE,
    PROBE_RETRY_MS,
    EVENTS_HEAD,
    /** Present while the head of the events is being looked for. */
    EVENTS_SEEK,
    /** The changes that only a scheduled read found. */
    MISSED,
    /** Those of the last scheduled read, until the next probe shows whether it would have seen them. */
    MISS_SUSPECTS,
    MISS_STREAK,
    PROBE_WARNING,
    /** What the last probe showed. */
    PROBE_SEEN,
    /** What the probe showed before the last published read. While it differs from PROBE_SEEN, a read is due. */
    PROBE_VALUE,
    /** Present if the probe saw something that the board's updated_at does not show. */
    PROBE_DEEP,
    /** The last items that events named, until a read shows them. */
    PROBE_EXPECTS,
    /** The last counters that a read has answered, with the counts of the items that were stored then. */
    PROBE_SETTLED,
    /** How new the last counters are. */
    PROBE_FRESHNESS,
    PROBE_FAILURES,
    PROBE_FAILING,
    /** Those of its failures that may be the route's own fault, which a 429 is not, and the time of the first. */
    PROBE_STRIKES,
    PROBE_FAILING_SINCE_MS,
    NEXT_PROBE_MS,
    /** Anyone may set this to ask for a complete read. */
    FORCE_READ,
    NEXT_READ_MS,
    /** Set before a read and deleted by its success, so it also covers a leader that dies reading. */
    RETRY_READ_MS,
    /** The end of the gap after the last read began. */
    EARLIEST_READ_MS,
    /** The end of a gap that a proxy has cut short for a read. The next long poll still waits for it. */
    EARLIEST_LISTEN_MS,
    /** When the pool last sent a post that shows on the board, set by any worker. */
    POSTED_MS,
    /** How many reads in a row did not get what they were made for, and when the next is due. */
    REREADS,
    REREAD_MS,
    /** When the first of them began. */
    REREAD_FOR_MS,
    /** How new the stored copy is. */
    FRESHNESS,
    CACHE_WARNING,
    /** The odd records of the last complete read, in words. */
    ODD_WARNING,
    /** Those of them that could not be stored. */
    UNREAD,
    READ_FAILURES,
    READ_FAILING,
    UPDATED_AT,
    /** With PAGED, what the proxy needs to answer in the board's shape. */
    BOARD_FIELDS,
    PAGED,
    VALIDATORS,
    /** Set when the board changed and its validators did not. */
    NO_VALIDATORS_UNTIL_MS,
    LAST_SUCCESS_MS,
    /** The stored items have all that happened before this: when the last complete read began, less its age. */
    COMPLETE_READ_MS,
    /** The least that the board's clock was ahead of Redis's at that read, in milliseconds. */
    CLOCK_OFFSET,
    LAST_ERROR,
    LAST_ERROR_AT_MS;

    private final String field = name().toLowerCase(Locale.ROOT);

    String field() {
        return field;
    }

    boolean isIn(PollState state) {
        return state.notes().has(field);
    }

    String text(PollState state) {
        return state.notes().text(field);
    }

    long number(PollState state) {
        return state.notes().number(field);
    }
}
