package io.boardpool.worker.run;

import io.boardpool.worker.listing.Listings;
import io.boardpool.worker.poll.ReadProfile;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.proxy.ProxyProfile;
import io.boardpool.worker.service.DisplayProfile;

/** All that the worker knows about one board's shape. It has no state. */
public record Profile(ReadProfile reads, WriteProfile writes, ProxyProfile proxy, DisplayProfile display) {
    /** For a profile without native Java. */
    public static Profile of(BoardProfile board) {
        return new Profile(
                Listings.of(board), WriteProfile.of(board), ProxyProfile.of(board), DisplayProfile.COMMON_FIELDS);
    }
}
