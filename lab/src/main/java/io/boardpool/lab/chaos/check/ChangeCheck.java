package io.boardpool.lab.chaos.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Each change comes once and in order within its epoch, and the last epoch ends at the final board. */
final class ChangeCheck {
    private ChangeCheck() {}

    static List<String> violations(History history) {
        List<String> violations = new ArrayList<>();
        Map<String, JsonNode> board = Items.onBoard(history);
        Map<String, Replay> epochs = new HashMap<>();
        Replay latest = null;
        for (Map<String, String> event : history.changes()) {
            String epoch = event.get("epoch");
            if (!epochs.containsKey(epoch)) {
                List<History.Listing> listings = history.listings().stream()
                        .filter(listing -> listing.epoch().equals(epoch))
                        .toList();
                latest = new Replay(listings, board.keySet());
                epochs.put(epoch, latest);
            }
            Replay replay = epochs.get(epoch);
            String where = "change: epoch %s, seq %s ".formatted(epoch, event.get("seq"));
            if (!replay.equals(latest)) {
                violations.add(where + "comes after a later epoch began");
            }
            replay.follow(event).forEach(problem -> violations.add(where + problem));
        }
        for (History.Listing listing : history.listings()) {
            if (!epochs.containsKey(listing.epoch())
                    || epochs.get(listing.epoch()).seq() < listing.seq()) {
                violations.add("change: epoch %s was listed at seq %s, which the stream never reached"
                        .formatted(listing.epoch(), listing.seq()));
            }
        }
        if (latest == null || !latest.isListed()) {
            violations.add("change: the last epoch has no listing");
        } else {
            Items.differences(latest.items(), board)
                    .forEach(name ->
                            violations.add("change: listing and events differ from the final board in " + name));
        }
        return violations;
    }
}
