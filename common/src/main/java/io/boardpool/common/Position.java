package io.boardpool.common;

/**
 * A place in the change stream, just after the event that it names.
 *
 * @param epoch changes whenever Redis may have lost data
 * @param seq counts the events of one epoch from 1
 * @param streamId the id of the event's entry, for {@code XREAD}
 */
public record Position(String epoch, long seq, String streamId) {

    /** True if no event lies between {@code earlier} and this one. */
    public boolean follows(Position earlier) {
        return epoch.equals(earlier.epoch) && seq == earlier.seq + 1;
    }
}
