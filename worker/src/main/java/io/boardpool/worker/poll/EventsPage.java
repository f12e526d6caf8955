package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.board.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * An answer of {@code /events}.
 *
 * @param later how many events come after the last one shown
 * @param onlyNewItems whether every event is of a kind that also moves the board's {@code updated_at}
 */
public record EventsPage(List<Long> seqs, long later, boolean onlyNewItems) {
    private static final Pattern NEW_ITEM =
            Pattern.compile("(new_)?(thread|reply|introduction|introduce|intro|mail)(_created)?");

    /** Empty unless the answer is a list of events, all after {@code since} and in order. */
    public static Optional<EventsPage> read(Outcome.Answered answer, long since) {
        JsonNode json = Json.readObject(answer.text()).orElseGet(Json::object);
        JsonNode events = json.path("events");
        if (!events.isArray() || !json.path("total").isInt()) {
            return Optional.empty();
        }
        List<Long> seqs = new ArrayList<>();
        long last = since;
        for (JsonNode event : events) {
            JsonNode seq = event.path("seq");
            if (!(seq.isInt() || seq.isLong()) || seq.asLong() <= last || seq.asLong() > 1L << 53) {
                return Optional.empty();
            }
            last = seq.asLong();
            seqs.add(last);
        }
        boolean onlyNewItems = events.valueStream()
                .allMatch(event -> NEW_ITEM.matcher(Json.text(event, "kind")).matches());
        return Optional.of(new EventsPage(seqs, Math.max(0, json.path("total").asLong() - seqs.size()), onlyNewItems));
    }

    long last() {
        return seqs.get(seqs.size() - 1);
    }
}
