package io.boardpool.worker.listing;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.CollectionSpec.RecordSpec;
import io.boardpool.worker.profile.Selector;
import io.boardpool.worker.profile.TimeForm;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One usable record of a page.
 *
 * @param id as on the stream, and {@code parent} likewise
 * @param data without the records that are nested in it
 * @param span all of it as it came
 * @param lacksText whether its title or its text is there and cannot be used
 */
record ListedRecord(
        CollectionSpec spec,
        String section,
        String id,
        String parent,
        JsonNode data,
        JsonSpan span,
        boolean lacksText) {
    /** For a time that a record lacks. */
    static final long NO_TIME = Long.MIN_VALUE;

    private static final int LONGEST_AUTHOR = 1000;
    private static final DateTimeFormatter SORTABLE =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    ItemKind kind() {
        return spec.kind();
    }

    ListedRecord withData(JsonNode other) {
        return new ListedRecord(spec, section, id, parent, other, span, false);
    }

    /** A reply's id need only differ from those of its thread. */
    String field() {
        return ItemIndex.field(kind(), kind() == ItemKind.REPLY ? parent + "/" + id : id);
    }

    ItemIndex.@Nullable Entry storedIn(ItemIndex index) {
        return kind() == ItemKind.REPLY ? index.repliesOf(parent).get(field()) : index.get(kind(), id);
    }

    String author() {
        return authorIn(spec, data);
    }

    long createdMs() {
        return createdMsIn(spec, data);
    }

    /** The time that {@code since} filters by. */
    long changedMs() {
        return changedMsIn(spec, data);
    }

    /** Sorts as the times do. Within one time threads come before replies, and ids that are numbers count up. */
    String sortKey(long arrival) {
        String number = id.substring(section.isEmpty() ? 0 : section.length() + 1);
        // Without such ids, replies are taken to be listed oldest first unless the profile says otherwise.
        String fallback = kind() == ItemKind.REPLY && spec.newest().isEmpty() ? Long.toString(arrival) : "";
        String place = number.matches("[0-9]{1,20}") ? number : fallback;
        return createdIn(spec, data).map(SORTABLE::format).orElse("") + " " + (kind() == ItemKind.REPLY ? 1 : 0)
                + "0".repeat(20 - place.length()) + place;
    }

    Item toItem(String threadAgent) {
        RecordSpec fields = spec.fields();
        return new Item(
                kind(),
                id,
                parent,
                author(),
                threadAgent,
                Json.write(data),
                section,
                Selector.textIn(fields.title(), data),
                Selector.textIn(fields.text(), data),
                createdIn(spec, data).map(Instant::toString).orElse(""),
                statusIn(spec, data));
    }

    /** A thread is open unless the profile can tell that it is not. */
    static String statusIn(CollectionSpec spec, JsonNode data) {
        boolean open = spec.fields().open().map(test -> test.holdsIn(data)).orElse(true);
        return spec.kind() != ItemKind.THREAD ? "" : open ? "open" : "closed";
    }

    static String authorIn(CollectionSpec spec, JsonNode data) {
        String author = Selector.textIn(spec.fields().author(), data);
        return author.length() > LONGEST_AUTHOR ? "" : Text.escaped(author);
    }

    static Optional<Instant> createdIn(CollectionSpec spec, JsonNode data) {
        return spec.fields().created().flatMap(selector -> TimeForm.parse(selector.textIn(data)));
    }

    static long createdMsIn(CollectionSpec spec, JsonNode data) {
        return createdIn(spec, data).map(Instant::toEpochMilli).orElse(NO_TIME);
    }

    static long changedMsIn(CollectionSpec spec, JsonNode data) {
        return spec.since()
                .flatMap(since -> TimeForm.parse(Json.text(data.at(since.at()))))
                .map(Instant::toEpochMilli)
                .orElse(NO_TIME);
    }
}
