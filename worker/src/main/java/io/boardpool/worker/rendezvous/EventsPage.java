package io.boardpool.worker.rendezvous;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.JsonSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An answer of {@code /events}.
 *
 * @param seqs in order
 * @param later how many events come after the last one shown
 * @param onlyNewItems whether every event is of a kind that also moves the board's {@code updated_at}
 * @param named the items that the events name and that {@code /board.json} should show
 */
record EventsPage(List<Long> seqs, long later, boolean onlyNewItems, List<NewItem> named) {
    static final int SIZE = 100;

    private static final int MOST_READ = 10_000;
    private static final Pattern NEW_ITEM =
            Pattern.compile("(?:new_)?(thread|reply|introduction|introduce|intro|mail)(?:_created)?");

    /** An item, and the event that names it. {@code thread} is as {@link NewsState#wanted} has them. */
    record NewItem(long seq, ItemKind kind, String id, String thread) {}

    /** Empty unless the answer is a list of events after {@code since}. A malformed entry counts as an unknown change. */
    static Optional<EventsPage> read(Outcome.Answered answer, long since) {
        Map<String, JsonSpan> page = JsonSpan.of(answer.body()).members().orElse(Map.of());
        JsonSpan list = page.get("events");
        List<JsonSpan> entries = new ArrayList<>();
        if (list == null
                || !list.forEachElement(entry -> {
                    if (entries.size() < MOST_READ) {
                        entries.add(entry);
                    }
                })) {
            return Optional.empty();
        }
        long nextSeq = number(page, "next_seq").orElse(0L);
        TreeMap<Long, Map<String, JsonSpan>> events = new TreeMap<>();
        for (JsonSpan entry : entries) {
            Map<String, JsonSpan> event = entry.members().orElse(Map.of());
            number(event, "seq")
                    .filter(seq -> seq > since && (nextSeq <= since || seq <= nextSeq))
                    .ifPresent(seq -> events.put(seq, event));
        }
        boolean onlyNewItems = events.size() == entries.size();
        if (!onlyNewItems && nextSeq > since) {
            events.putIfAbsent(nextSeq, Map.of());
        }
        if (events.isEmpty() && !entries.isEmpty()) {
            return Optional.empty();
        }
        List<NewItem> items = new ArrayList<>();
        for (Map.Entry<Long, Map<String, JsonSpan>> event : events.entrySet()) {
            Matcher kind = NEW_ITEM.matcher(JsonSpan.scalar(event.getValue(), "kind"));
            String id = JsonSpan.scalar(event.getValue(), "ref_id");
            if (!kind.matches()) {
                onlyNewItems = false;
            } else if (!kind.group(1).equals("mail") && !id.isEmpty() && id.length() <= 200) {
                ItemKind itemKind = kindOf(kind.group(1));
                String thread = JsonSpan.scalar(event.getValue(), "thread_id");
                String place = switch (itemKind) {
                    case INTRODUCTION -> NewsState.TOP;
                    case THREAD -> id;
                    case REPLY -> thread.isEmpty() || thread.length() > 200 ? NewsState.ANY : thread;
                };
                items.add(new NewItem(event.getKey(), itemKind, Text.escaped(id), Text.escaped(place)));
            } else if (!kind.group(1).equals("mail")) {
                onlyNewItems = false;
            }
        }
        long total = number(page, "total").orElse(entries.size() < SIZE ? 0L : 2L * entries.size());
        return Optional.of(
                new EventsPage(List.copyOf(events.keySet()), Math.max(0, total - entries.size()), onlyNewItems, items));
    }

    /** Whether an event after that one names no item. A mail's event does not say whom it is for. */
    boolean mayTellOfMail(long after) {
        return seqs.stream().filter(seq -> seq > after).count()
                > named.stream().filter(item -> item.seq() > after).count();
    }

    long last() {
        return seqs.get(seqs.size() - 1);
    }

    private static ItemKind kindOf(String word) {
        return switch (word) {
            case "thread" -> ItemKind.THREAD;
            case "reply" -> ItemKind.REPLY;
            default -> ItemKind.INTRODUCTION;
        };
    }

    private static Optional<Long> number(Map<String, JsonSpan> object, String name) {
        return Optional.of(JsonSpan.scalar(object, name))
                .filter(text -> text.matches("[0-9]{1,16}"))
                .map(Long::valueOf)
                .filter(number -> number <= 1L << 53);
    }
}
