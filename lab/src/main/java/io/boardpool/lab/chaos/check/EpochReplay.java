package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.number;
import static io.boardpool.lab.chaos.check.History.text;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Follows one epoch as a consumer would. Until its first listing it knows only the items that events have named. */
final class EpochReplay {
    private final List<BoardHistory.Listing> listings;
    private final Set<String> onFinalBoard;
    private final Map<String, JsonNode> items = new HashMap<>();
    private final Set<String> removed = new HashSet<>();
    private boolean listed;
    private long seq;
    private long fence;

    EpochReplay(List<BoardHistory.Listing> listings, Set<String> onFinalBoard) {
        this.listings = listings;
        this.onFinalBoard = onFinalBoard;
    }

    long seq() {
        return seq;
    }

    boolean isListed() {
        return listed;
    }

    Map<String, JsonNode> items() {
        return items;
    }

    /** Begins with the items that another epoch ended with. */
    void continueFrom(EpochReplay earlier) {
        items.putAll(earlier.items);
        removed.addAll(earlier.removed);
        listed = earlier.listed;
    }

    /** Applies an event, and returns what is wrong with it. */
    List<String> follow(Map<String, String> event) {
        List<String> problems = new ArrayList<>();
        if (number(event, "seq") != seq + 1) {
            problems.add("follows seq " + seq);
        }
        if (number(event, "fence") < fence) {
            problems.add("has fence " + text(event, "fence") + " after fence " + fence);
        }
        boolean baseline = text(event, "type").equals("baseline");
        if (baseline != (seq == 0)) {
            problems.add(baseline ? "is a second baseline" : "comes before the baseline");
        }
        seq = number(event, "seq");
        fence = Math.max(fence, number(event, "fence"));
        if (!baseline) {
            apply(event).ifPresent(problems::add);
        }
        for (BoardHistory.Listing listing : listings) {
            if (listing.seq() == seq) {
                adopt(ItemMaps.of(listing)).forEach(name -> problems.add("differs from the listing in " + name));
            }
        }
        return problems;
    }

    // The board never uses a name twice, so what it removed stays away.
    private Optional<String> apply(Map<String, String> event) {
        JsonNode data = ItemMaps.content(History.JSON.readTree(text(event, "data")));
        String type = text(event, "type");
        String name = ItemMaps.name(text(event, "collection"), event.getOrDefault("parent", ""), data);
        JsonNode before = items.get(name);
        String problem = switch (type) {
            case "added" -> {
                if (before != null || removed.contains(name)) {
                    yield "a second time";
                }
                boolean orphan = text(event, "collection").equals("replies")
                        && isAbsent("threads/" + event.getOrDefault("parent", ""));
                yield orphan ? "without its thread" : null;
            }
            case "changed" -> {
                if (before == null) {
                    yield isAbsent(name) ? "though it is not there" : null;
                }
                if (before.equals(data)) {
                    yield "to what it was";
                }
                yield ItemMaps.madeAt(data).isBefore(ItemMaps.madeAt(before)) ? "to an older version" : null;
            }
            case "removed" -> {
                if (isAbsent(name)) {
                    yield "though it is not there";
                }
                yield onFinalBoard.contains(name) ? "though the board still has it" : null;
            }
            default -> "which is no type of event";
        };
        if (type.equals("removed")) {
            items.remove(name);
            removed.add(name);
        } else {
            items.put(name, data);
        }
        return Optional.ofNullable(problem).map(what -> type + " " + name + " " + what);
    }

    private boolean isAbsent(String name) {
        return !items.containsKey(name) && (listed || removed.contains(name));
    }

    /** Returns the names on which the listing contradicts the events. */
    private List<String> adopt(Map<String, JsonNode> listing) {
        List<String> differences = ItemMaps.differences(items, listing).stream()
                .filter(name -> items.containsKey(name) || isAbsent(name))
                .toList();
        items.clear();
        items.putAll(listing);
        listed = true;
        return differences;
    }
}
