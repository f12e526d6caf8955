package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;
import static io.boardpool.lab.chaos.check.History.timeOf;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Each change comes once and in order within its epoch, and the last epoch ends at the final board. Only a break ends an
 * epoch, and if Redis forgot nothing in it, the next epoch begins with the items that the last one ended with.
 */
final class ChangeCheck {
    private ChangeCheck() {}

    static List<String> violations(BoardHistory board) {
        List<String> violations = new ArrayList<>();
        Map<String, JsonNode> content = ItemMaps.onBoard(board);
        Map<String, EpochReplay> epochs = new HashMap<>();
        EpochReplay latest = null;
        long latestBeganMs = 0;
        for (Map<String, String> event : board.changes()) {
            String epoch = text(event, "epoch");
            String where = "change: epoch %s, seq %s ".formatted(epoch, text(event, "seq"));
            EpochReplay replay = epochs.get(epoch);
            if (replay == null) {
                replay = new EpochReplay(
                        board.listings().stream()
                                .filter(listing -> listing.epoch().equals(epoch))
                                .toList(),
                        content.keySet());
                List<BoardHistory.Break> breaks = board.breaksBetween(latestBeganMs, timeOf(event));
                if (latest != null && breaks.isEmpty()) {
                    violations.add(where + "begins an epoch, though Redis was not replaced by one that may forget");
                }
                if (latest != null && breaks.stream().noneMatch(BoardHistory.Break::forgot)) {
                    replay.continueFrom(latest);
                }
                epochs.put(epoch, replay);
                latest = replay;
                latestBeganMs = timeOf(event);
            }
            if (!replay.equals(latest)) {
                violations.add(where + "comes after a later epoch began");
            }
            replay.follow(event).forEach(problem -> violations.add(where + problem));
        }
        for (BoardHistory.Listing listing : board.listings()) {
            if (!epochs.containsKey(listing.epoch())
                    || epochs.get(listing.epoch()).seq() < listing.seq()) {
                violations.add("change: epoch %s was listed at seq %s, which the stream never reached"
                        .formatted(listing.epoch(), listing.seq()));
            }
        }
        if (latest == null || !latest.isListed()) {
            violations.add("change: the last epoch has no listing");
        } else {
            ItemMaps.differences(latest.items(), content)
                    .forEach(name ->
                            violations.add("change: listing and events differ from the final board in " + name));
        }
        return violations;
    }
}
