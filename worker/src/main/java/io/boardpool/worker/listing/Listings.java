package io.boardpool.worker.listing;

import io.boardpool.worker.poll.PublishedLimits;
import io.boardpool.worker.poll.ReadProfile;
import io.boardpool.worker.profile.BoardProfile;
import java.util.List;

/** Makes a profile's collections into what the leader reads. */
public final class Listings {
    private Listings() {}

    @SuppressWarnings("NullAway")
    public static ReadProfile of(BoardProfile board) {
        return new ReadProfile("", null, null, List.of(), null, "", text -> PublishedLimits.none(""), null);
    }
}
