package io.boardpool.coordinator.feed;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.Position;
import io.boardpool.common.internal.Forms;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Link;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Reply;
import io.boardpool.coordinator.redis.Script;
import io.lettuce.core.KeyValue;
import io.lettuce.core.MapScanCursor;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XReadArgs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads the items and the changes. */
public final class Feed {
    private static final Script AFTER = Script.load("feed/after");
    private static final Script NOTES = Script.load("feed/notes");
    private static final int STEP = 500;

    private final Redis redis;

    public Feed(Redis redis) {
        this.redis = redis;
    }

    public Head head() {
        return head(new Fields(redis.call(commands -> commands.hgetall(redis.key(Key.FEED)))));
    }

    /**
     * Hands over, in short steps, each item whose field starts with {@code prefix}. An item that changes
     * meanwhile may come in either state, or twice: take the {@link #head} first, and follow from there.
     */
    public void forEachItem(String prefix, Consumer<StoredItem> each) {
        ScanArgs matching = ScanArgs.Builder.limit(STEP).match(prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*");
        ScanCursor cursor = ScanCursor.INITIAL;
        do {
            ScanCursor from = cursor;
            MapScanCursor<String, String> step =
                    redis.call(commands -> commands.hscan(redis.key(Key.ITEMS), from, matching));
            step.getMap().forEach((field, json) -> each.accept(StoredItem.parse(field, json)));
            cursor = step;
        } while (!cursor.isFinished());
    }

    /** The items under these fields; a missing one is left out. */
    public List<StoredItem> items(List<String> fields) {
        List<StoredItem> found = new ArrayList<>();
        for (int from = 0; from < fields.size(); from += STEP) {
            String[] step =
                    fields.subList(from, Math.min(from + STEP, fields.size())).toArray(String[]::new);
            for (KeyValue<String, String> entry : redis.call(commands -> commands.hmget(redis.key(Key.ITEMS), step))) {
                entry.ifHasValue(json -> found.add(StoredItem.parse(entry.getKey(), json)));
            }
        }
        return found;
    }

    /** The last {@code count} events, oldest first. */
    public List<Change> latest(int count) {
        List<Change> latest = new ArrayList<>(changes(redis.call(commands -> commands.xrevrange(
                redis.key(Key.CHANGES), io.lettuce.core.Range.unbounded(), io.lettuce.core.Limit.from(count)))));
        Collections.reverse(latest);
        return latest;
    }

    /** Some of the events that follow a position. Empty, as opposed to an empty list, if the next one is gone. */
    public Optional<List<Change>> after(Position position) {
        Reply reply = redis.run(
                AFTER,
                new Args()
                        .with("from_epoch", position.epoch())
                        .with("seq", position.seq())
                        .with("id", position.streamId())
                        .with("count", 200));
        return reply.is("gap")
                ? Optional.empty()
                : Optional.of(reply.rows().stream()
                        .map(row -> change(row.text("entry"), row))
                        .toList());
    }

    /** The leader's notes, the {@code poll} hash, with Redis's clock as {@code now}. */
    public Fields notes() {
        return redis.run(NOTES, new Args()).fields();
    }

    /** The events after an entry, waiting up to a second for the first. The link must be the caller's own. */
    @SuppressWarnings("unchecked") // Lettuce takes its offsets as generic varargs.
    public List<Change> awaitAfter(Link link, String streamId) {
        return changes(link.call(commands -> commands.xread(
                XReadArgs.Builder.block(1000).count(STEP),
                XReadArgs.StreamOffset.from(redis.key(Key.CHANGES), streamId))));
    }

    static Head head(Fields feed) {
        String lastId = feed.has("last_id") ? feed.text("last_id") : "0-0";
        return new Head(
                new Position(feed.text("epoch"), feed.number("seq"), lastId),
                feed.number("revision"),
                feed.number("silent_revision"));
    }

    private static List<Change> changes(List<StreamMessage<String, String>> entries) {
        return entries.stream()
                .map(entry -> change(entry.getId(), new Fields(entry.getBody())))
                .toList();
    }

    /** Reads an entry of the stream. */
    public static Change change(String entryId, Fields event) {
        ChangeType type = Forms.type(event.text("type"));
        Item item = type == ChangeType.BASELINE
                ? null
                : new Item(
                        Forms.kind(event.text("collection")),
                        event.text("id"),
                        event.text("parent"),
                        event.text("agent"),
                        event.text("thread_agent"),
                        event.text("data"));
        Position position = new Position(event.text("epoch"), event.number("seq"), entryId);
        return new Change(position, type, item, event.text("own").equals("true"));
    }
}
