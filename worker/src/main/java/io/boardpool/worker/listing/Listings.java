package io.boardpool.worker.listing;

import io.boardpool.worker.poll.ReadProfile;
import io.boardpool.worker.poll.SectionReads;
import io.boardpool.worker.profile.BoardProfile;
import java.util.List;

/** Makes a profile's collections into what the leader reads. */
public final class Listings {
    private Listings() {}

    public static ReadProfile of(BoardProfile board) {
        List<DeclaredListing> listings = DeclaredListing.allOf(board.spec());
        List<SectionReads> sections = board.sections().stream()
                .filter(any -> !listings.isEmpty())
                .<SectionReads>map(section -> new DeclaredReads(board, section, listings))
                .toList();
        return new ReadProfile(sections, new ItemFingerprints(board.spec().collections())::entryOf);
    }
}
