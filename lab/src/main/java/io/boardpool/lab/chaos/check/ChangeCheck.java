package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;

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
        Map<String, JsonNode> board = ItemMaps.onBoard(history);
        Map<String, EpochReplay> epochs = new HashMap<>();
        EpochReplay latest = null;
        for (Map<String, String> event : history.changes()) {
            String epoch = text(event, "epoch");
            EpochReplay replay = epochs.get(epoch);
            if (replay == null) {
                List<History.Listing> listings = history.listings().stream()
                        .filter(listing -> listing.epoch().equals(epoch))
                        .toList();
                replay = new EpochReplay(listings, board.keySet());
                epochs.put(epoch, replay);
                latest = replay;
            }
            String where = "change: epoch %s, seq %s ".formatted(epoch, text(event, "seq"));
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
            ItemMaps.differences(latest.items(), board)
                    .forEach(name ->
                            violations.add("change: listing and events differ from the final board in " + name));
        }
        return violations;
    }
}
