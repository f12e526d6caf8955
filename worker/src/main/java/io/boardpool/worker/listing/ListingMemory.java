package io.boardpool.worker.listing;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.worker.poll.KnownPage;
import io.boardpool.worker.poll.Validator;
import io.boardpool.worker.profile.TimeForm;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the {@code poll} hash holds of one listing. Anything that is missing or damaged counts as unknown.
 *
 * @param floorMs what was created before this and is not stored may have been forgotten
 * @param form how the server writes its times, once a record has shown it
 * @param pages by target, those of the last read of the news
 */
record ListingMemory(
        Optional<SinceMark> mark, Optional<Long> floorMs, Optional<TimeForm> form, Map<String, KnownPage> pages) {
    private static final int MOST_PAGES = 20;

    private record StoredPage(String target, String etag, String lastModified, String next, int records) {
        boolean isComplete() {
            return Stream.of(target, etag, lastModified, next).allMatch(Objects::nonNull);
        }
    }

    static ListingMemory of(DeclaredListing listing, Fields poll) {
        Map<String, KnownPage> pages = new HashMap<>();
        Json.readList(poll.textOr(listing.field("pages"), ""), StoredPage.class, StoredPage::isComplete)
                .forEach(page -> pages.put(
                        page.target(),
                        new KnownPage(
                                new Validator(page.etag(), page.lastModified()),
                                page.next(),
                                page.records(),
                                List.of())));
        return new ListingMemory(
                poll.optionalNumber(listing.field("since"))
                        .map(ms -> new SinceMark(ms, poll.numberOr(listing.field("next"), 0))),
                poll.optionalNumber(listing.field("floor")),
                Stream.of(TimeForm.values())
                        .filter(form -> form.name().equals(poll.textOr(listing.field("form"), "")))
                        .findFirst(),
                pages);
    }

    static PollUpdate setMark(DeclaredListing listing, SinceMark mark) {
        return new PollUpdate()
                .set(listing.field("since"), mark.ms())
                .set(listing.field("next"), mark.nextMs() == 0 ? "" : mark.nextMs());
    }

    /** It never moves back. */
    PollUpdate raiseFloor(DeclaredListing listing, long ms) {
        return new PollUpdate().set(listing.field("floor"), Math.max(ms, floorMs.orElse(ms)));
    }

    static PollUpdate setForm(DeclaredListing listing, TimeForm form) {
        return new PollUpdate().set(listing.field("form"), form.name());
    }

    static PollUpdate setPages(DeclaredListing listing, Map<String, KnownPage> known) {
        List<StoredPage> stored = known.entrySet().stream()
                .limit(MOST_PAGES)
                .map(page -> new StoredPage(
                        page.getKey(),
                        page.getValue().validator().etag(),
                        page.getValue().validator().lastModified(),
                        page.getValue().next(),
                        page.getValue().records()))
                .toList();
        return new PollUpdate().set(listing.field("pages"), stored.isEmpty() ? "" : Json.write(stored));
    }
}
