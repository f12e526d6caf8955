package io.boardpool.worker.listing;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.worker.poll.ReadProfile;
import io.boardpool.worker.poll.SectionReads;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.ProfileSpec;
import java.time.Instant;
import java.util.List;

/** Makes a profile's collections into what the leader reads. */
public final class Listings {
    private Listings() {}

    /** Whether a {@code newest} window has had all that was made since a time, by its section's fields of {@code poll}. */
    public static boolean reachesBackTo(Instant time, ProfileSpec profile, ItemKind kind, Fields poll) {
        return DeclaredListing.allOf(profile).stream()
                .filter(listing -> listing.kinds().contains(kind))
                .flatMap(listing -> ListingMemory.of(listing, poll).floorMs().stream())
                .allMatch(floorMs -> floorMs != ListedRecord.NO_TIME && floorMs < time.toEpochMilli());
    }

    public static ReadProfile of(BoardProfile board) {
        List<DeclaredListing> listings = DeclaredListing.allOf(board.spec());
        List<SectionReads> sections = board.sections().stream()
                .filter(any -> !listings.isEmpty())
                .<SectionReads>map(section -> new DeclaredReads(board, section, listings))
                .toList();
        return new ReadProfile(sections, new ItemFingerprints(board.spec().collections())::entryOf);
    }
}
